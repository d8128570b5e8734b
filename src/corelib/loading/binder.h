/* corelib/loading/binder.h: finding an assembly by its name, in CoreCLR's order. It asks the program's load contexts
 * and handlers, so it collects. */
#pragma once

#include "gc/handle.h"
#include "types/assembly.h"

#define LOAD_CONTEXT "System.Runtime.Loader.AssemblyLoadContext"

/* For VmHost. */
extern const LoaderHost binder_host;

/* `handle` is the GCHandle of AssemblyLoadContext.Default, which has just been made. */
void binder_know_default_context(uintptr_t handle);

/* `requester` holds a RuntimeAssembly, or null. Gives NULL with no error only if the assembly is not found and need not
 * exist. */
Assembly *binder_search(const AssemblyIdentity *wanted, Handle requester, uintptr_t context, bool must_exist,
                        Error *error);
