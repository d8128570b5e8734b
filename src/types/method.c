#include "types/method.h"

#include "base/table.h"
#include "metadata/attribute.h"
#include "types/core.h"
#include "types/loader.h"

#include <string.h>

enum { ARRAY_ACCESSOR_COUNT = 3 };

static Table instantiations;
static Arena signatures;

static SignatureHeader header_of(const Image *image, Token token)
{
    Cursor cursor = cursor_of(image_blob(image, token, METHOD_DEF_SIGNATURE));
    return signature_read_header(&cursor);
}

/* A vector has a constructor for each level of vectors that it nests. Any other array has one that takes lengths, and
 * one that takes lower bounds too. */
static uint32_t array_constructor_count(const Type *array)
{
    uint32_t count = 0;
    for (; array->kind == ELEMENT_VECTOR; array = array->element)
        count++;
    return count ? count : 2;
}

uint32_t type_method_count(const Type *type)
{
    if (type_is_array(type))
        return ARRAY_ACCESSOR_COUNT + array_constructor_count(type);
    return range_count(type->details->method_rows);
}

static void describe_array_method(Method *method, uint32_t index)
{
    static const char *const names[] = {"Get", "Set", "Address", ".ctor"};
    Type *array = method->owner;
    uint32_t form = index < ARRAY_ACCESSOR_COUNT ? index : ARRAY_ACCESSOR_COUNT;
    method->kind = (MethodKind)(METHOD_ARRAY_GET + form);
    method->name = names[form];
    method->attributes = METHOD_ATTRIBUTE_PUBLIC | (form < ARRAY_ACCESSOR_COUNT ? 0 : METHOD_ATTRIBUTE_CONSTRUCTOR);

    uint32_t count = array->rank * (index - form + 1);
    Type **parameters = ARENA_ARRAY(&signatures, Type *, count + 1);
    for (uint32_t parameter = 0; parameter < count; parameter++)
        parameters[parameter] = core.int32;
    if (method->kind == METHOD_ARRAY_SET)
        parameters[count++] = array->element;
    Type *result = method->kind == METHOD_ARRAY_GET       ? array->element
                   : method->kind == METHOD_ARRAY_ADDRESS ? type_byref_to(array->element)
                                                          : core.void_type;
    Signature signature = {.has_this = true, .result = result, .parameters = {parameters, count}};
    method->signature = loader_keep(&signature, sizeof signature);
}

static void describe_defined_method(Method *method, Token token)
{
    const Image *image = method->owner->assembly->image;
    method->token = token = image_true_row(image, token);
    method->name = image_string(image, token, METHOD_DEF_NAME);
    method->rva = image_number(image, token, METHOD_DEF_RVA);
    method->attributes = (uint16_t)image_number(image, token, METHOD_DEF_FLAGS);
    method->implementation = (uint16_t)image_number(image, token, METHOD_DEF_IMPLEMENTATION);
    if (header_of(image, token).generic_count)
        method->arguments = type_variables_of(method->owner->assembly, token);
}

static Method *make_method(Type *type, uint32_t index)
{
    Method *method = near_allocate(sizeof(Method));
    method->owner = type;
    method->definition = method;
    method->stable_hash = type->stable_hash + index;
    if (type_is_array(type))
        describe_array_method(method, index);
    else
        describe_defined_method(method, type->details->method_rows.first + index);
    return method;
}

Method *type_method_at(Type *type, uint32_t index)
{
    TypeDetails *details = type->details;
    if (!details->methods || !details->methods[index]) {
        loader_lock();
        if (!details->methods)
            details->methods = near_allocate(type_method_count(type) * sizeof(uint32_t));
        if (!details->methods[index])
            details->methods[index] = near_address(make_method(type, index));
        loader_unlock();
    }
    return (Method *)(uintptr_t)details->methods[index];
}

Method *type_method_of_token(Type *type, Token token)
{
    TokenRange rows = type->details->method_rows;
    uint32_t index = image_index_in(type->assembly->image, rows, token);
    return index < range_count(rows) ? type_method_at(type, index) : NULL;
}

Method *method_next(const Method *method)
{
    Type *owner = method->owner;
    uint32_t index =
        method->token ? image_index_in(owner->assembly->image, owner->details->method_rows, method->token) : 0;
    while (type_method_at(owner, index) != method->definition)
        index++;
    return index + 1 < type_method_count(owner) ? type_method_at(owner, index + 1) : NULL;
}

static Method *find_array_method(Type *array, const char *name, int parameter_count)
{
    for (uint32_t index = 0; index < type_method_count(array); index++) {
        Method *method = type_method_at(array, index);
        const Signature *signature = method->signature;
        if (!strcmp(method->name, name) &&
            (parameter_count < 0 || signature->parameters.count == (uint32_t)parameter_count))
            return method;
    }
    return NULL;
}

Method *type_find_method(Type *type, const char *name, int parameter_count)
{
    if (type_is_array(type))
        return find_array_method(type, name, parameter_count);
    const Image *image = type->assembly->image;
    TokenRange rows = type->details->method_rows;
    for (Token row = rows.first; row < rows.end; row++)
        if (!strcmp(image_string(image, row, METHOD_DEF_NAME), name) &&
            (parameter_count < 0 || header_of(image, row).parameter_count == (uint32_t)parameter_count))
            return type_method_of_token(type, row);
    return NULL;
}

Method *type_class_constructor(Type *type)
{
    return type_method_of_token(type, type_method_summary(type)->class_constructor);
}

static bool is_same_instantiation(const void *item, const void *key)
{
    const Method *method = item, *wanted = key;
    return method->definition == wanted->definition && type_lists_equal(method->arguments, wanted->arguments);
}

Method *method_instantiate(Method *definition, TypeList arguments)
{
    if (type_lists_equal(arguments, definition->arguments))
        return definition;
    definition = definition->definition;
    Method wanted = {.owner = definition->owner,
                     .name = definition->name,
                     .token = definition->token,
                     .rva = definition->rva,
                     .attributes = definition->attributes,
                     .implementation = definition->implementation,
                     .stable_hash = definition->stable_hash,
                     .definition = definition,
                     .arguments = arguments};
    for (uint32_t index = 0; index < arguments.count; index++)
        wanted.stable_hash = hash_mix(wanted.stable_hash, arguments.items[index]->stable_hash);
    loader_lock();
    Method *method = table_find(&instantiations, wanted.stable_hash, is_same_instantiation, &wanted);
    if (!method) {
        wanted.arguments = type_list_keep(arguments);
        method = loader_keep(&wanted, sizeof wanted);
        table_insert(&instantiations, wanted.stable_hash, method);
    }
    loader_unlock();
    return method;
}

static const Signature *read_signature(const Method *method, Error *error)
{
    Scope scope = scope_of_member(method);
    Blob blob = image_blob(scope.assembly->image, method->token, METHOD_DEF_SIGNATURE);
    const Signature *signature = resolve_signature(&scope, blob, &signatures, error);
    if (signature &&
        (signature->has_this == method_is_static(method) || signature->generic_count != method->arguments.count))
        return loader_bad_token(scope.assembly, method->token, error);
    return signature;
}

static const void *read_signature_once(void *subject, Error *error)
{
    Method *method = subject;
    return method->signature ? method->signature : (method->signature = read_signature(method, error));
}

const Signature *method_signature(Method *method, Error *error)
{
    return method->signature ? method->signature : loader_run(read_signature_once, method, error);
}

bool method_has_attribute(const Method *method, const char *namespace, const char *name)
{
    return method->token && attribute_find(method->owner->assembly->image, method->token, namespace, name);
}

bool method_native_import(const Method *method, NativeImport *import)
{
    if (!(method->attributes & METHOD_ATTRIBUTE_PINVOKE))
        return false;
    const Image *image = method->owner->assembly->image;
    Token row = image_find(image, IMPL_MAP_MEMBER, method->token);
    const char *entry = image_string(image, row, IMPL_MAP_NAME);
    *import = (NativeImport){.library = image_string(image, image_token(image, row, IMPL_MAP_SCOPE), MODULE_REF_NAME),
                             .entry = *entry ? entry : method->name,
                             .flags = (uint16_t)image_number(image, row, IMPL_MAP_FLAGS)};
    return row != 0;
}

bool method_read_body(const Method *method, Arena *arena, MethodBody *body, Error *error)
{
    if (method->written) {
        *body = method->written->body;
        return true;
    }
    if (!method->rva)
        return error_set(error, ERROR_BAD_IMAGE, "Bad IL format.");
    return body_read(method->owner->assembly->image, method->rva, arena, body, error);
}
