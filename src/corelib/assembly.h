/* corelib/assembly.h: the managed objects that stand for an assembly and its module. Each is made once. */
#pragma once

#include "types/assembly.h"

/* Both can collect. */
Object *assembly_object(Assembly *assembly, Error *error); /* A RuntimeAssembly. */
Object *module_object(Assembly *assembly, Error *error);   /* A RuntimeModule. */

/* The Assembly behind a RuntimeAssembly or a RuntimeModule. */
Assembly *assembly_of_object(const Object *runtime_assembly);
Assembly *assembly_of_module_object(const Object *runtime_module);
