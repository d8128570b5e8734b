/* types/dynamic.h: what Reflection.Emit makes: assemblies whose image grows (metadata/builder.h), and loose methods. */
#pragma once

#include "metadata/builder.h"
#include "types/assembly.h"
#include "types/method.h"

/* It cannot be found by name, and several may share one. */
Assembly *dynamic_assembly_new(const AssemblyIdentity *identity, uint32_t hash_algorithm, uintptr_t context,
                               bool is_collectible);

/* `name` includes the namespace. `enclosing` may be 0. */
Token dynamic_define_type(Assembly *assembly, const char *name, uint32_t attributes, Token enclosing);
/* Loads it too. <Module> may be finished again with more members. */
Type *dynamic_finish_type(Assembly *assembly, Token token, Error *error);

/* A TypeRef to a type of `home`, or to one nested in the TypeRef `enclosing`. */
Token dynamic_refer_to_type(Assembly *assembly, Assembly *home, const char *name, Token enclosing);
/* A MemberRef, on `parent`, to a MethodDef or Field of `home`. 0 on failure. */
Token dynamic_refer_to_member(Assembly *assembly, Token parent, Assembly *home, Token member, Error *error);

/* Fills in a zeroed, near Method. It gets its WrittenBody later. */
bool dynamic_method_describe(Method *method, Assembly *assembly, const char *name, Blob signature, Error *error);
