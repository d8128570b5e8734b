/* corelib/reflection/runtime_method_handle.c: the native methods of System.RuntimeMethodHandle that describe methods.
 */
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "gc/immortal.h"
#include "metadata/attribute.h"
#include "metadata/schema.h"
#include "types/assembly.h"
#include "types/async.h"
#include "types/generics.h"
#include "types/names.h"
#include "vm/entry_points.h"
#include "vm/method_state.h"
#include "vm/thread.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static uint32_t get_attributes(const Method *method)
{
    return method->attributes;
}

static uint32_t get_implementation_attributes(const Object *info)
{
    return method_of_info(info)->implementation;
}

static Token get_token(const Method *method)
{
    return method->token ? method->token : token_make(TABLE_METHOD_DEF, 0);
}

static const char *get_utf8_name(const Method *method)
{
    return method->name;
}

static Type *get_owner(const Method *method)
{
    return method->owner;
}

static bool is_constructor(const Method *method)
{
    return strcmp(method->name, ".ctor") == 0 || strcmp(method->name, ".cctor") == 0;
}

static bool is_collectible(const Method *method)
{
    bool is_found = type_is_collectible(method->owner);
    for (uint32_t index = 0; index < method->arguments.count; index++)
        is_found |= type_is_collectible(method->arguments.items[index]);
    return is_found;
}

static bool is_generic(const Method *method)
{
    return method->arguments.count > 0;
}

static bool is_generic_definition(const Method *method)
{
    return is_generic(method) && method->definition == method;
}

static uint32_t get_generic_parameter_count(const Method *method)
{
    return method->arguments.count;
}

static void get_instantiation(const Method *method, Handle result, Bool32 as_runtime_types)
{
    return_arguments(result, method->arguments, as_runtime_types);
}

static void construct_instantiation(const Method *method, uint32_t format, Handle result)
{
    Text text = {0};
    text_append(&text, "[");
    for (uint32_t i = 0; i < method->arguments.count; i++) {
        text_append(&text, i > 0 ? "," : "");
        type_append_name(&text, method->arguments.items[i], format);
    }
    text_append(&text, "]");
    return_text(result, &text);
}

static bool is_typical_definition(const Object *info)
{
    const Method *method = method_of_info(info);
    return method->definition == method && method->owner->definition == method->owner;
}

static void get_typical_definition(Method *method, Handle result)
{
    Method *typical = method_typical_definition(method, thread_error());
    if (typical)
        handle_set(result, method_stub_new(typical, thread_error()));
}

static void strip_instantiation(Method *method, Handle result)
{
    if (method->definition != method)
        handle_set(result, method_stub_new(method->definition, thread_error()));
}

/* The method's counterpart on another instantiation of its owner, without type arguments. */
static Method *get_on_instantiation(Method *method, const Object *owner_object)
{
    Type *owner = type_of_type_object(owner_object);
    return owner == method->owner ? method->definition : type_method_of_token(owner, method->token);
}

/* CoreCLR shares code between instantiations and needs stubs to tell them apart. A Method is already exact. */
static Method *get_exact(Method *method)
{
    return method;
}

static Method *instantiate(Method *method, uintptr_t owner, Handle arguments)
{
    (void)owner;
    const Array *objects = handle_get(arguments);
    if (!objects || objects->length == 0)
        return method;
    Type **types = memory_allocate(objects->length * sizeof(Type *));
    for (uint32_t i = 0; i < objects->length; i++)
        types[i] = type_of_type_object(vector_get(objects, i));
    Method *instantiation = method_instantiate(method->definition, (TypeList){types, objects->length});
    free(types);
    return method_check_constraints(instantiation, thread_error()) ? instantiation : NULL;
}

/* Events name a method by it. As on CoreCLR, one that has not run has none. */
static Code get_native_code(Method *method)
{
    const CompiledCode *code = state_of(method)->code;
    return code ? code->start : NULL;
}

static Code get_function_pointer(Method *method)
{
    if (method_is_open(method)) {
        error_set(thread_error(), ERROR_INVALID_OPERATION,
                  "Could not execute the method because either the method itself or the containing type is not fully "
                  "instantiated.");
        return NULL;
    }
    return method_is_virtual(method) && !method_is_static(method) ? method_boxed_address(method)
                                                                  : method_address(method);
}

/* Whether an attribute of `assembly` names `other`, with or without a key. */
static bool names_assembly(const Assembly *assembly, const char *attribute, const Assembly *other)
{
    const Image *image = assembly->image;
    size_t length = strlen(other->name);
    TokenRange rows = image_find_all(image, CUSTOM_ATTRIBUTE_PARENT, token_make(TABLE_ASSEMBLY, 1));
    for (Token row = rows.first; row < rows.end; row++) {
        Cursor cursor = cursor_of(attribute_arguments(image, row));
        Blob name = cursor_counted_bytes(&cursor);
        if (name.size >= length && !strncasecmp((const char *)name.bytes, other->name, length) &&
            (name.size == length || name.bytes[length] == ',' || name.bytes[length] == ' ') &&
            attribute_is_of_type(image, image_token(image, row, CUSTOM_ATTRIBUTE_CONSTRUCTOR),
                                 "System.Runtime.CompilerServices", attribute))
            return true;
    }
    return false;
}

/* Reflection omits an attribute whose class is hidden from the assembly that it is applied in. */
static Bool32 is_attribute_visible(uintptr_t attribute, const Method *constructor, uintptr_t decorated,
                                   const Assembly *user)
{
    (void)constructor, (void)decorated;
    const Type *type = type_from_handle(attribute);
    bool is_hidden = false;
    for (const Type *level = type; level && type->assembly != user; level = type_enclosing(level)) {
        Visibility visibility = type_visibility(level);
        is_hidden |= visibility == VISIBILITY_NOT_PUBLIC || visibility == VISIBILITY_NESTED_PRIVATE ||
                     visibility == VISIBILITY_NESTED_ASSEMBLY || visibility == VISIBILITY_NESTED_FAMILY_AND_ASSEMBLY;
    }
    return !is_hidden || names_assembly(type->assembly, "InternalsVisibleToAttribute", user) ||
           names_assembly(user, "IgnoresAccessChecksToAttribute", type->assembly);
}

const InternalCall runtime_method_handle_calls[] = {
    LEAF_CALL("System.RuntimeMethodHandle::GetAttributes", get_attributes),
    RUNTIME_CALL("System.RuntimeMethodHandle::GetImplAttributes", get_implementation_attributes),
    LEAF_CALL("System.RuntimeMethodHandle::GetMethodDef", get_token),
    LEAF_CALL("System.RuntimeMethodHandle::GetUtf8NameInternal", get_utf8_name),
    LEAF_CALL("System.RuntimeMethodHandle::GetMethodTable", get_owner),
    LEAF_CALL("System.RuntimeMethodHandle::IsConstructor", is_constructor),
    LEAF_CALL("System.RuntimeMethodHandle::IsCollectible", is_collectible),
    LEAF_CALL("System.RuntimeMethodHandle::IsAsyncMethod", method_is_async_helper),
    LEAF_CALL("System.RuntimeMethodHandle::HasMethodInstantiation", is_generic),
    LEAF_CALL("System.RuntimeMethodHandle::IsGenericMethodDefinition", is_generic_definition),
    LEAF_CALL("System.RuntimeMethodHandle::GetGenericParameterCount", get_generic_parameter_count),
    RUNTIME_CALL("RuntimeMethodHandle_GetMethodInstantiation", get_instantiation),
    RUNTIME_CALL("RuntimeMethodHandle_ConstructInstantiation", construct_instantiation),
    RUNTIME_CALL("System.RuntimeMethodHandle::IsTypicalMethodDefinition", is_typical_definition),
    RUNTIME_CALL("RuntimeMethodHandle_GetTypicalMethodDefinition", get_typical_definition),
    RUNTIME_CALL("RuntimeMethodHandle_StripMethodInstantiation", strip_instantiation),
    RUNTIME_CALL("System.RuntimeMethodHandle::GetMethodFromCanonical", get_on_instantiation),
    LEAF_CALL("System.RuntimeMethodHandle::GetStubIfNeededInternal", get_exact),
    RUNTIME_CALL("RuntimeMethodHandle_GetStubIfNeededSlow", instantiate),
    RUNTIME_CALL("RuntimeMethodHandle_GetNativeCode", get_native_code),
    RUNTIME_CALL("RuntimeMethodHandle_GetFunctionPointer", get_function_pointer),
    /* No assembly has an allocator to keep alive. */
    EMPTY_CALL("System.RuntimeMethodHandle::GetLoaderAllocatorInternal"),
    EMPTY_CALL("System.RuntimeFieldHandle::GetLoaderAllocatorInternal"),
    RUNTIME_CALL("RuntimeMethodHandle_IsCAVisibleFromDecoratedType", is_attribute_visible),
    END_OF_CALLS,
};
