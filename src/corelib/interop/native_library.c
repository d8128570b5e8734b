/* corelib/interop/native_library.c: System.Runtime.InteropServices.NativeLibrary, and the libraries of P/Invokes. A
 * library's handle is dlopen()'s. */
#include "corelib/interop/native_library.h"

#include "base/text.h"
#include "corelib/internal_calls.h"
#include "corelib/interop/library_search.h"
#include "corelib/loading/assembly.h"
#include "corelib/loading/binder.h"
#include "corelib/support.h"
#include "metadata/attribute.h"
#include "types/dispatch.h"
#include "vm/icu.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <dlfcn.h>
#include <string.h>

#define NATIVE_LIBRARY "System.Runtime.InteropServices.NativeLibrary"

/* What the program's own code is asked. Each gives NULL if it has no answer, or if the Error is set. */

typedef struct {
    Handle name, assembly;
} Question;

static bool make_question(const LibraryRequest *request, Question *question, Error *error)
{
    if (error_is_set(error) || request->importer == core.assembly)
        return false;
    question->name = handle_new(string_from_utf8(request->name, error));
    question->assembly = handle_new(assembly_object(request->importer, error));
    return !error_is_set(error);
}

/* Most programs set none, and need not pay for compiling the way to them. */
static bool has_resolvers(Error *error)
{
    Object *const *map = core_static_slot(CORE_CACHED(core_field(NATIVE_LIBRARY, "s_nativeDllResolveMap")), error);
    return map && *map;
}

static void *ask_resolver(const LibraryRequest *request, Error *error)
{
    Question question;
    void *library = NULL;
    if (has_resolvers(error) && make_question(request, &question, error))
        invoke(core_method(NATIVE_LIBRARY, "LoadLibraryCallbackStub", 4),
               (void *[]){question.name.slot, question.assembly.slot, (void *)&request->has_flags,
                          (void *)&request->flags},
               &library, error);
    return library;
}

static Object *context_of(Question question, Error *error)
{
    Object *context = NULL;
    invoke(core_method(LOAD_CONTEXT, "GetLoadContext", 1), (void *[]){question.assembly.slot}, &context, error);
    return context;
}

static void *ask_context(const LibraryRequest *request, Error *error)
{
    Question question;
    if (request->importer->context == DEFAULT_CONTEXT || !make_question(request, &question, error))
        return NULL;
    Object *context = context_of(question, error);
    Method *load =
        context ? dispatch_resolve(context->type, core_method(LOAD_CONTEXT, "LoadUnmanagedDll", 1), error) : NULL;
    void *library = NULL;
    if (load)
        invoke(load, (void *[]){&context, question.name.slot}, &library, error);
    return library;
}

static void *ask_handlers(const LibraryRequest *request, Error *error)
{
    Question question;
    Object *context = make_question(request, &question, error) ? context_of(question, error) : NULL;
    void *library = NULL;
    if (context)
        invoke(core_method(LOAD_CONTEXT, "GetResolvedUnmanagedDll", 2),
               (void *[]){&context, question.assembly.slot, question.name.slot}, &library, error);
    return library;
}

/* In CoreCLR's order. A library's constructors can take any time, so the thread is native meanwhile. */
static void *load(const LibraryRequest *request, bool must_load, Error *error)
{
    void *library = ask_context(request, error);
    if (library || error_is_set(error))
        return library;
    Error not_found = {0};
    thread_turn_native();
    library = library_search(request, &not_found);
    thread_turn_running();
    if (!library)
        library = ask_handlers(request, error);
    if (!library && must_load)
        error_copy(error, &not_found);
    error_clear(&not_found);
    return library;
}

/* `parent` is a method or the assembly. */
static void take_default_flags(LibraryRequest *request, Token parent)
{
    const Image *image = request->importer->image;
    Token row = request->has_flags ? 0
                                   : attribute_find(image, parent, "System.Runtime.InteropServices",
                                                    "DefaultDllImportSearchPathsAttribute");
    Blob arguments = row ? attribute_arguments(image, row) : (Blob){0};
    if (arguments.size < sizeof(request->flags))
        return;
    memcpy(&request->flags, arguments.bytes, sizeof(request->flags));
    request->has_flags = true;
}

/* Libraries that P/Invokes use are never closed. */
void *native_library_find_function(Method *pinvoke, Error *error)
{
    NativeImport import;
    if (!method_native_import(pinvoke, &import)) {
        image_malformed(pinvoke->owner->assembly->image, "a P/Invoke names no library", error);
        return NULL;
    }
    LibraryRequest request = {.name = import.library, .importer = pinvoke->owner->assembly};
    take_default_flags(&request, pinvoke->token);
    take_default_flags(&request, token_make(TABLE_ASSEMBLY, 1));
    Object **scope = handle_top;
    void *library = ask_resolver(&request, error);
    if (!library)
        library = load(&request, true, error);
    handle_top = scope;
    void *function = library ? dlsym(library, import.entry) : NULL;
    if (library && !function)
        error_set(error, ERROR_ENTRY_POINT_NOT_FOUND,
                  "Unable to find an entry point named '%s' in shared library '%s'.", import.entry, import.library);
    bool loads_icu = function && pinvoke->owner->assembly == core.assembly && strcmp(import.entry, ICU_LOADER) == 0;
    return loads_icu ? (void *)icu_load : function;
}

static void *load_by_name(const uint16_t *name_units, Assembly *importer, Bool32 has_flags, uint32_t flags,
                          Bool32 must_load)
{
    char *name = text_from_terminated_utf16(name_units);
    LibraryRequest request = {name, importer, has_flags, flags};
    take_default_flags(&request, token_make(TABLE_ASSEMBLY, 1));
    void *library = load(&request, must_load, thread_error());
    free(name);
    return library;
}

const InternalCall native_library_calls[] = {
    RUNTIME_CALL("NativeLibrary_LoadByName", load_by_name),
    END_OF_CALLS,
};
