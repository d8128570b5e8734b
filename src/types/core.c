#include "types/core.h"

#include "base/check.h"
#include "types/loader.h"

#include <string.h>

Core core;

static const struct {
    Type **type;
    Storage storage; /* Unused for String and Object, which stay classes. */
} elements[] = {
    [ELEMENT_VOID] = {&core.void_type, STORAGE_VOID},
    [ELEMENT_BOOLEAN] = {&core.boolean, STORAGE_U8},
    [ELEMENT_CHAR] = {&core.character, STORAGE_U16},
    [ELEMENT_I1] = {&core.int8, STORAGE_I8},
    [ELEMENT_U1] = {&core.uint8, STORAGE_U8},
    [ELEMENT_I2] = {&core.int16, STORAGE_I16},
    [ELEMENT_U2] = {&core.uint16, STORAGE_U16},
    [ELEMENT_I4] = {&core.int32, STORAGE_I32},
    [ELEMENT_U4] = {&core.uint32, STORAGE_I32},
    [ELEMENT_I8] = {&core.int64, STORAGE_I64},
    [ELEMENT_U8] = {&core.uint64, STORAGE_I64},
    [ELEMENT_R4] = {&core.float32, STORAGE_F32},
    [ELEMENT_R8] = {&core.float64, STORAGE_F64},
    [ELEMENT_STRING] = {&core.string, STORAGE_REFERENCE},
    [ELEMENT_TYPED_REFERENCE] = {&core.typed_reference, STORAGE_STRUCT},
    [ELEMENT_NATIVE_INT] = {&core.native_int, STORAGE_I64},
    [ELEMENT_NATIVE_UINT] = {&core.native_uint, STORAGE_I64},
    [ELEMENT_OBJECT] = {&core.object, STORAGE_REFERENCE},
};

#define CORE_AS_ENTRY(member, name) {&core.member, name},
static const struct {
    Type **type;
    const char *name;
} known_types[] = {CORE_TYPES(CORE_AS_ENTRY)};

Type *type_of_element(ElementType element)
{
    return element < COUNT_OF(elements) && elements[element].type ? *elements[element].type : NULL;
}

static void mark_primitives(void)
{
    for (size_t element = 0; element < COUNT_OF(elements); element++) {
        Type *type = type_of_element((ElementType)element);
        if (type && type->is_value_type) {
            type->kind = (ElementType)element;
            type->storage = elements[element].storage;
        }
    }
}

/* Layout needs to know the primitives, so all are found before any is loaded. */
bool core_start(Assembly *assembly, Error *error)
{
    core.assembly = assembly;
    for (size_t index = 0; index < COUNT_OF(known_types); index++)
        if (!(*known_types[index].type =
                  assembly_find_member_type(assembly, NULL, known_types[index].name, false, error)))
            return false;
    mark_primitives();
    for (size_t index = 0; index < COUNT_OF(known_types); index++)
        if (!type_load(*known_types[index].type, error))
            return false;
    return true;
}

Type *core_type(const char *name)
{
    Error error = {0};
    Type *type = assembly_find_type(core.assembly, name, &error);
    if (!type)
        fatal("this CoreLib is not supported: %s", error.message);
    return type;
}

Method *core_method(const char *type_name, const char *name, int parameter_count)
{
    Method *method = type_find_method(core_type(type_name), name, parameter_count);
    if (!method)
        fatal("this CoreLib is not supported: it lacks the method %s::%s", type_name, name);
    return method;
}

Method *core_overload(const char *type_name, const char *name, const Type *first_parameter)
{
    for (Method *method = core_method(type_name, name, -1); method; method = method_next(method)) {
        Error ignored = {0};
        const Signature *signature = strcmp(method->name, name) == 0 ? method_signature(method, &ignored) : NULL;
        error_clear(&ignored);
        if (signature && signature->parameters.count > 0 && signature->parameters.items[0] == first_parameter)
            return method;
    }
    fatal("this CoreLib is not supported: it lacks an overload of %s::%s", type_name, name);
}

Field *core_field(const char *type_name, const char *name)
{
    Field *field = type_find_field(core_type(type_name), name);
    if (!field)
        fatal("this CoreLib is not supported: it lacks the field %s::%s", type_name, name);
    return field;
}

bool signature_has_parameters(const Signature *signature, TypeList parameters)
{
    return type_lists_equal(signature->parameters, parameters);
}

Method *core_constructor(Type *type, TypeList parameters, Error *error)
{
    for (uint32_t index = 0; index < type_method_count(type); index++) {
        Method *method = type_method_at(type, index);
        if (strcmp(method->name, ".ctor") != 0)
            continue;
        const Signature *signature = method_signature(method, error);
        if (!signature)
            return NULL;
        if (signature_has_parameters(signature, parameters))
            return method;
    }
    fatal("this CoreLib's %s lacks a constructor that the runtime needs", type->name);
}
