#include "corelib/reflection.h"

#include "corelib/assembly.h"
#include "gc/immortal.h"
#include "types/core.h"
#include "types/dispatch.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <stdlib.h>
#include <string.h>
#include <unicase.h>
#include <unistr.h>

void return_text(Handle result, Text *text)
{
    char *bytes = text_take(text);
    handle_set(result, string_from_utf8(bytes, thread_error()));
    free(bytes);
}

void return_type(Handle result, Type *type)
{
    handle_set(result, type_object(type, thread_error()));
}

void return_arguments(Handle result, TypeList arguments, bool as_runtime_types)
{
    if (arguments.count > 0)
        handle_set(result, (as_runtime_types ? runtime_type_array_new : type_array_new)(arguments, thread_error()));
}

Type *type_instantiate_handles(Type *definition, const uintptr_t *handles, uint32_t count)
{
    Type **arguments = memory_allocate(count * sizeof(Type *));
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = type_from_handle(handles[i]);
    Type *type = type_instantiate(definition, (TypeList){arguments, count});
    free(arguments);
    return type;
}

Method *type_default_constructor(Type *type)
{
    return type_find_method(type, ".ctor", 0);
}

bool class_initialize_for_instance(Type *type, Error *error)
{
    for (; type; type = type->parent) {
        if (!(type->attributes & TYPE_ATTRIBUTE_BEFORE_FIELD_INIT) && !class_initialize(type, error))
            return false;
    }
    return true;
}

bool method_is_open(const Method *method)
{
    bool is_open = method->owner->is_open;
    for (uint32_t i = 0; i < method->arguments.count; i++)
        is_open |= method->arguments.items[i]->is_open;
    return is_open;
}

Method *method_typical_definition(Method *method, Error *error)
{
    Type *owner = method->owner->definition;
    if (owner == method->owner)
        return method->definition;
    return type_load(owner, error) ? type_method_of_token(owner, method->token) : NULL;
}

Object *box_for_reflection(Type *type, uint8_t *const *base, size_t offset, Error *error)
{
    if (type->kind != ELEMENT_POINTER)
        return box_relative(type, base, offset, error);
    void *address = *(void **)(*base + offset);
    Object *pointer_type = type_object(type, error);
    Object *box = NULL;
    if (pointer_type)
        invoke(CORE_CACHED(core_method("System.Reflection.Pointer", "Box", 2)), (void *[]){&address, &pointer_type},
               &box, error);
    return box;
}

static ucs4_t next_upper_case(Blob *text)
{
    ucs4_t character;
    size_t length = (size_t)u8_mbtouc(&character, text->bytes, text->size);
    *text = (Blob){text->bytes + length, text->size - length};
    return uc_toupper(character);
}

bool names_equal_ignoring_case(Blob left, Blob right)
{
    while (left.size > 0 && right.size > 0) {
        if (next_upper_case(&left) != next_upper_case(&right))
            return false;
    }
    return left.size == right.size;
}

Type *type_by_name(const char *name, Assembly *assembly, Method *accessor_or_null, Error *error)
{
    Method *resolve = NULL;
    Type *resolver = CORE_CACHED(core_type("System.Reflection.TypeNameResolver"));
    for (uint32_t index = 0; !resolve; index++) {
        Method *method = type_method_at(resolver, index);
        const Signature *signature = strcmp(method->name, "GetTypeHelper") ? NULL : method_signature(method, error);
        if (signature && signature->parameters.items[0]->kind == ELEMENT_POINTER)
            resolve = method;
    }
    uint16_t *units = text_to_utf16(name, strlen(name), NULL);
    Object *requester = assembly_object(assembly, error), *type = NULL;
    if (requester)
        invoke(resolve, (void *[]){&units, &requester, &(bool){true}, &(bool){false}, &accessor_or_null}, &type, error);
    free(units);
    return type ? type_of_type_object(type) : NULL;
}
