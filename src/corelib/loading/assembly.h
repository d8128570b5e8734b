/* corelib/loading/assembly.h: the managed objects that stand for an assembly and its module. Each is made once. */
#pragma once

#include "types/assembly.h"
#include "types/object.h"

/* Both can collect. */
Object *assembly_object(Assembly *assembly, Error *error); /* A RuntimeAssembly. */
Object *module_object(Assembly *assembly, Error *error);   /* A RuntimeModule. */

/* The Assembly behind a RuntimeAssembly or a RuntimeModule. */
Assembly *assembly_of_object(const Object *runtime_assembly);
Assembly *assembly_of_module_object(const Object *runtime_module);

/* The mark is a StackCrawlMark: how many callers to go up from the method that made it. */
Assembly *assembly_of_caller(int32_t mark);

/* CoreLib's NativeAssemblyNameParts. */
typedef struct {
    const uint16_t *name;
    uint16_t version[4];
    const uint16_t *culture;
    const uint8_t *key;
    int32_t key_size;
    uint32_t flags;
} AssemblyNameParts;

Object *assembly_name_new(const AssemblyIdentity *identity, Error *error); /* An AssemblyName. */

/* The types that an assembly defines, less <Module>, as a RuntimeType[], or only the public ones as a Type[]. */
Array *assembly_public_types(Assembly *assembly, Error *error);
