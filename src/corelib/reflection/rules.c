#include "corelib/reflection/rules.h"

#include "corelib/loading/assembly.h"
#include "gc/immortal.h"
#include "types/core.h"
#include "types/names.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <stdlib.h>
#include <string.h>
#include <unicase.h>
#include <unistr.h>

void return_text(Handle result, Text *text)
{
    char *bytes = text_take(text);
    return_string(result, bytes);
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

bool type_check_rank(const Type *element, int32_t rank, Error *error)
{
    enum { MOST_DIMENSIONS = 32, MOST_NAMED_DIMENSIONS = 256 };
    if (rank <= MOST_DIMENSIONS)
        return true;
    Text name = {0};
    type_append_name(&name, element, NAME_NAMESPACE);
    for (int32_t dimension = 0; dimension < rank && dimension < MOST_NAMED_DIMENSIONS; dimension++)
        text_append(&name, dimension ? "," : "[");
    error_set(error, ERROR_TYPE_LOAD, "'%s]' from assembly '%s' has too many dimensions.", name.bytes,
              assembly_full_name(element->assembly));
    free(name.bytes);
    return false;
}

bool type_is_public(const Type *definition)
{
    while (definition && type_visibility(definition) == VISIBILITY_NESTED_PUBLIC)
        definition = type_enclosing(definition);
    return definition && type_visibility(definition) == VISIBILITY_PUBLIC;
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
    Method *resolve = CORE_CACHED(
        core_overload("System.Reflection.TypeNameResolver", "GetTypeHelper", type_pointer_to(core.character)));
    uint16_t *units = text_to_utf16(name, strlen(name), NULL);
    Handle requester = handle_new(assembly_object(assembly, error)), type = handle_new(NULL);
    if (handle_get(requester))
        invoke_catching(
            resolve, (void *[]){&units, &requester.slot, &(bool){true}, &(bool){false}, &accessor_or_null, &type.slot},
            NULL, error);
    free(units);
    return handle_get(type) ? type_of_type_object(handle_get(type)) : NULL;
}
