/* types/load.c: loading a type: its base, its layout, and the flags and sizes that follow from them. */
#include "metadata/attribute.h"
#include "types/core.h"
#include "types/loader.h"
#include "types/names.h"
#include "types/object.h"

#include <stdlib.h>
#include <string.h>

enum {
    OBJECT_OVERHEAD = sizeof(ObjectHeader) + sizeof(Object),
    SMALLEST_OBJECT = sizeof(ObjectHeader) + sizeof(Array),
    STRING_BASE_SIZE = sizeof(ObjectHeader) + offsetof(String, characters) + sizeof(uint16_t),
    ARRAY_HIGHEST_RANK = 32,
};

static int layout_depth, step_depth;

/* The base class of a type from metadata, or NULL for none, without loading either. */
static bool find_base(Type *type, Type **base, Error *error)
{
    if ((*base = type->details->base))
        return true;
    Token token = image_token(type->assembly->image, type->token, TYPE_DEF_EXTENDS);
    if (!token)
        return true;
    Scope scope = scope_of_type(type);
    return (type->details->base = *base = resolve_type(&scope, token, error)) != NULL;
}

TypeList type_arguments_seen_from(Type *derived, const Type *ancestor)
{
    if (!ancestor->arguments.count)
        return ancestor->arguments;
    Type *type = derived->definition;
    Error ignored = {0}; /* The same rows resolved when `derived` was loaded. */
    while (type && type->definition != ancestor->definition)
        find_base(type, &type, &ignored);
    error_clear(&ignored);
    return type ? type->arguments : ancestor->arguments;
}

static void inherit(Type *type, Type *parent)
{
    type->parent = parent;
    if (parent) {
        type->depth = parent->depth + 1;
        type->flags |= parent->flags & TYPE_HAS_FINALIZER;
        type->details->slot_count = parent->details->slot_count;
        memcpy(type->display, parent->display, sizeof type->display);
    }
    if (type->depth < TYPE_DISPLAY_SIZE)
        type->display[type->depth] = near_address(type);
}

/* Why `base` cannot be the base of `type`, or NULL. */
static const char *fault_of_base(const Type *type, const Type *base)
{
    if (!base)
        return type == core.object || type_is_interface(type) || token_row(type->token) == 1
                   ? NULL
                   : " because the parent does not exist";
    if (type_is_interface(base))
        return " because the parent type is an interface";
    if (base->kind != ELEMENT_CLASS || base->attributes & TYPE_ATTRIBUTE_SEALED)
        return " because the parent type is sealed";
    bool should_be_value = base == core.enumeration || (base == core.value_type && type != core.enumeration);
    if (type->is_value_type != should_be_value || type->is_enum != (base == core.enumeration))
        return " because the format is invalid";
    return NULL;
}

static bool load_base(Type *type, Error *error)
{
    Type *base;
    if (!find_base(type, &base, error))
        return false;
    if (type_is_interface(type) && (base || !(type->attributes & TYPE_ATTRIBUTE_ABSTRACT)))
        return !base || base == core.object
                   ? error_set_default(error, ERROR_TYPE_LOAD)
                   : loader_refuse(
                         type, "",
                         "Could not load interface '%1$s' from assembly '%2$s' because it must extend from Object.",
                         error);
    const char *fault = fault_of_base(type, base);
    if (fault)
        return loader_bad_type(type, fault, error);
    if (base && !type_load(base, error))
        return false;
    inherit(type, base);
    return true;
}

static uint32_t category_of(const Type *type)
{
    if (!type->is_value_type)
        return type_is_interface(type) ? TYPE_CATEGORY_INTERFACE : 0;
    if (type->kind != ELEMENT_VALUE_TYPE)
        return TYPE_CATEGORY_PRIMITIVE;
    return type->is_enum                    ? TYPE_CATEGORY_ENUM
           : type_nullable_underlying(type) ? TYPE_CATEGORY_NULLABLE
                                            : TYPE_CATEGORY_STRUCT;
}

static void set_flags(Type *type)
{
    const MethodSummary *summary = type_method_summary(type);
    type->details->slot_count += summary->virtual_count;
    type->flags |= category_of(type);
    if (summary->overrides_finalize && !type->is_value_type)
        type->flags |= TYPE_HAS_FINALIZER;
    if (summary->has_default_constructor)
        type->flags |= TYPE_HAS_DEFAULT_CONSTRUCTOR;
    if (type->arguments.count)
        type->flags |= type->definition == type ? TYPE_GENERIC_DEFINITION : TYPE_GENERIC_INSTANTIATION;
    if (type->storage == STORAGE_STRUCT &&
        attribute_find(type->assembly->image, type->token, "System.Runtime.CompilerServices", "IsByRefLikeAttribute"))
        type->flags |= TYPE_BYREF_LIKE;
}

static void mirror_nullable(Type *type)
{
    const Field *value = type_find_field(type, "value");
    type->nullable_arguments = &type->arguments.items;
    type->nullable_value_offset = value->offset;
    type->nullable_value_size = type->arguments.items[0]->is_value_type ? type->arguments.items[0]->size : 8;
}

static void set_base_size(Type *type)
{
    uint32_t size = align_up(OBJECT_OVERHEAD + type->field_bytes, 8);
    type->base_size = size < SMALLEST_OBJECT ? SMALLEST_OBJECT : size;
}

static bool load_named(Type *type, Error *error)
{
    if (!load_base(type, error))
        return false;
    set_flags(type);
    fields_create(type);
    if (!layout_instance(type, error))
        return false;
    set_base_size(type);
    if (type == core.string) {
        type->base_size = STRING_BASE_SIZE;
        type->flags = TYPE_HAS_COMPONENTS | sizeof(uint16_t);
    }
    if (type_nullable_underlying(type))
        mirror_nullable(type);
    return true;
}

/* `format` has a %s for the type's name and one for its assembly's. */
static bool fail_about(const Type *named, const char *format, Error *error)
{
    char *name = type_name(named);
    error_set(error, ERROR_TYPE_LOAD, format, name, assembly_full_name(named->assembly));
    free(name);
    return false;
}

static bool check_array(const Type *array, Error *error)
{
    const Type *element = array->element;
    if (element->kind == ELEMENT_BYREF)
        return fail_about(
            array, "Could not create array type '%s' from assembly '%s' because the element type is ByRef.", error);
    if (type_is_byref_like(element))
        return fail_about(array,
                          "Could not create array type '%s' from assembly '%s' because the element type is ByRef-like.",
                          error);
    if (element == core.void_type)
        return fail_about(
            array, "Could not create array type '%s' from assembly '%s' because the element type is System.Void.",
            error);
    if (element->size > UINT16_MAX)
        return fail_about(
            element, "Array of type '%s' from assembly '%s' cannot be created because base value type is too large.",
            error);
    if (array->rank > ARRAY_HIGHEST_RANK)
        return fail_about(array, "'%s' from assembly '%s' has too many dimensions.", error);
    return true;
}

static bool load_array(Type *array, Error *error)
{
    static const uint32_t whole_element[] = {0};
    Type *element = array->element;
    if (!type_load(element, error) || !check_array(array, error))
        return false;
    inherit(array, core.array);
    bool is_vector = array->kind == ELEMENT_VECTOR;
    array->flags = TYPE_HAS_COMPONENTS | (is_vector ? TYPE_CATEGORY_VECTOR : TYPE_CATEGORY_ARRAY) | element->size;
    array->base_size = SMALLEST_OBJECT + (is_vector ? 0 : 2 * sizeof(int32_t) * array->rank);
    array->element_handle = type_handle(element);
    if (element->storage == STORAGE_REFERENCE)
        array->references = (OffsetList){whole_element, 1};
    else if (element->storage == STORAGE_STRUCT)
        array->references = element->references;
    return true;
}

static bool load_descriptor(Type *type, Error *error)
{
    if (type->element && type->element->kind == ELEMENT_BYREF)
        return fail_about(type->element,
                          type->kind == ELEMENT_BYREF
                              ? "Could not create a ByRef of a ByRef. Type: '%s'. Assembly: '%s'."
                              : "Could not create a pointer to a ByRef. Type: '%s'. Assembly: '%s'.",
                          error);
    return !type->element || type_load(type->element, error);
}

static void summarize_references(Type *type)
{
    enum { TOO_FAR = 63 };
    OffsetList references = type->references;
    if (!references.count)
        return;
    type->flags |= TYPE_CONTAINS_REFERENCES;
    if (references.offsets[references.count - 1] / 8 >= TOO_FAR)
        type->reference_bits = UINT64_C(1) << TOO_FAR;
    else
        for (uint32_t index = 0; index < references.count; index++)
            type->reference_bits |= UINT64_C(1) << references.offsets[index] / 8;
}

void type_finish_class(Type *type, Type *base)
{
    type->size = type->alignment = sizeof(void *);
    inherit(type, base);
    set_base_size(type);
    summarize_references(type);
    type->details->state = TYPE_LOADED;
}

static bool load(Type *type, Error *error)
{
    if (type->details->nesting > LOADER_DEEPEST_NESTING)
        return error_set(error, ERROR_TYPE_LOAD,
                         "Could not load a type that nests more than %d generic or array types.",
                         LOADER_DEEPEST_NESTING);
    type->size = type->alignment = sizeof(void *);
    if (!(type_is_array(type) ? load_array : type_is_descriptor(type) ? load_descriptor : load_named)(type, error))
        return false;
    summarize_references(type);
    if (type->is_open)
        type->flags |= TYPE_CONTAINS_VARIABLES;
    if (type_is_collectible(type))
        type->flags |= TYPE_COLLECTIBLE;
    return true;
}

/* The program may yet supply what was missing. */
static bool is_lasting(const Error *failure)
{
    return !loader_is_waiting() && (failure->kind == ERROR_TYPE_LOAD || failure->kind == ERROR_BAD_IMAGE);
}

static bool lay_out(Type *type, Error *error)
{
    type->details->slot_count = 0;
    layout_depth++;
    bool is_laid_out = load(type, error);
    layout_depth--;
    return is_laid_out;
}

static bool validate_with_parts(Type *type, Error *error)
{
    if ((type->parent && !type_load(type->parent, error)) ||
        (type->element && !type->is_enum && !type_load(type->element, error)))
        return false;
    FieldList fields = type_fields(type);
    for (uint32_t index = 0; index < fields.count; index++) {
        Type *part = fields.items[index].type;
        if (part && part->is_value_type && fields.items[index].home == FIELD_INSTANCE && !type_load(part, error))
            return false;
    }
    return type_validate(type, error);
}

/* Takes the type two states on, through the one that says that this step is under way. */
static void advance(Type *type, bool step(Type *, Error *), Error *error)
{
    TypeDetails *details = type->details;
    LoadState start = details->state;
    Error failure = {0};
    details->state = start + 1;
    step_depth++;
    bool is_done = step(type, &failure);
    step_depth--;
    if (is_done) {
        details->state = start + 2;
    } else if (is_lasting(&failure)) {
        details->failure = loader_keep(&failure, sizeof failure);
        details->state = TYPE_FAILED;
    } else {
        details->state = start;
        error_copy(error, &failure);
        error_clear(&failure);
    }
}

/* Validation may lead back to any type, so it waits until no layout is under way. */
static const void *load_once(void *subject, Error *error)
{
    Type *type = subject;
    TypeDetails *details = type->details;
    if (details->state == TYPE_LAYING_OUT || step_depth > LOADER_DEEPEST)
        return loader_bad_type(type, "", error); /* It contains or extends itself, or ever larger types. */
    if (details->state == TYPE_MADE)
        advance(type, lay_out, error);
    if (details->state == TYPE_LAID_OUT && !layout_depth)
        advance(type, validate_with_parts, error);
    if (details->failure)
        error_copy(error, details->failure);
    return !details->failure && details->state >= (layout_depth ? TYPE_LAID_OUT : TYPE_VALIDATING) ? type : NULL;
}

bool type_load(Type *type, Error *error)
{
    return type->details->state == TYPE_LOADED || loader_run(load_once, type, error);
}
