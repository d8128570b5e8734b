#include "inspect/recording/shapes.h"

#include "base/table.h"
#include "base/text.h"
#include "inspect/flow/known.h"
#include "inspect/names/generated_names.h"
#include "inspect/names/spelling.h"
#include "types/core.h"
#include "types/layout.h"
#include "types/object.h"

#include <string.h>

enum { MOST_INLINE_ELEMENTS = 1024 };

typedef enum { USE_VALUE, USE_OBJECT, USE_STATICS, USE_THREAD_STATICS } Use;

typedef struct {
    Type *type;
    Use use;
    const Shape *shape;
} Entry;

Shapes shapes;
static Table entries;

const char *shape_kind_name(ShapeKind kind)
{
#define SHAPE_AS_NAME(name, text) text,
    static const char *const names[] = {SHAPE_KINDS(SHAPE_AS_NAME)};
    return names[kind];
}

Shape *shape_new(ShapeKind kind, Type *type, const char *name)
{
    Shape *shape = memory_allocate(sizeof(Shape));
    *shape = (Shape){.kind = kind, .number = (uint32_t)shapes.count, .type = type, .name = name};
    VECTOR_PUSH(&shapes, shape);
    if (shape_is_leaf(shape))
        VECTOR_PUSH(&shape->leaves, (Leaf){.shape = shape});
    return shape;
}

void shape_add(Shape *shape, const char *name, const Shape *part, uint32_t offset, bool is_hidden)
{
    VECTOR_PUSH(&shape->members, (Member){name, part, offset, (uint32_t)shape->leaves.count, is_hidden});
    VECTOR_EACH (leaf, &part->leaves)
        VECTOR_PUSH(&shape->leaves, (Leaf){leaf->shape, offset + leaf->offset, leaf->is_span});
}

static bool is_core(const Type *type, const char *name)
{
    return type->assembly == core.assembly && strcmp(type->name, name) == 0;
}

char *shown_field_name(Field *field)
{
    if (is_core(field->owner, "Continuation") && field->token)
        return strcmp(field->name, "Next") ? NULL : text_printf("(next)");
    const Type *type = known_field_type(field);
    const char *role = type && type_is_closure(type)              ? "(closure)"
                       : !strcmp(field->name, STATE_FIELD_NAME)   ? "(state)"
                       : !strcmp(field->name, CURRENT_FIELD_NAME) ? "(current)"
                                                                  : NULL;
    return role ? text_printf("%s", role) : spell_field(field);
}

static const Shape *shape_of_field(Field *field)
{
    Type *type = known_field_type(field);
    if (!type || !is_core(field->owner, "Delegate") || strncmp(field->name, "_methodPtr", strlen("_methodPtr")) != 0)
        return type ? shape_of_value(type) : NULL;
    Shape *code = shape_new(SHAPE_CODE, type, "nint");
    code->size = type->size;
    return code;
}

static void add_fields(Shape *shape, const Type *type, FieldHome home)
{
    if (type->parent && home == FIELD_INSTANCE)
        add_fields(shape, type->parent, home);
    FieldList fields = type_fields(type);
    for (Field *field = fields.items; field < fields.items + fields.count; field++) {
        const Shape *part = field->home == home ? shape_of_field(field) : NULL;
        char *name = part ? shown_field_name(field) : NULL;
        if (part)
            shape_add(shape, name ? name : field->name, part, field->offset, !name);
    }
}

/* An inline array or a fixed buffer declares only its first element. */
static void repeat_element(Shape *shape)
{
    const Type *type = shape->type;
    if (!type->has_opaque_bytes || shape->members.count != 1 || layout_may_overlap(type_layout_reason(type).rule))
        return;
    const Shape *element = shape->members.items[0].shape;
    for (uint32_t index = 1; index < type->size / element->size && index < MOST_INLINE_ELEMENTS; index++) {
        shape->members.items[0].name = "[0]";
        shape_add(shape, text_printf("[%u]", index), element, index * element->size, false);
    }
}

static ShapeKind kind_of_value(const Type *type)
{
    if (type->storage == STORAGE_REFERENCE)
        return SHAPE_REFERENCE;
    if (type->kind == ELEMENT_BYREF || type->kind == ELEMENT_POINTER)
        return SHAPE_POINTER;
    if (type->kind == ELEMENT_FUNCTION_POINTER)
        return SHAPE_CODE;
    if (type->storage == STORAGE_STRUCT)
        return is_core(type, "Decimal") ? SHAPE_DECIMAL : SHAPE_STRUCT;
    bool is_float = type->storage == STORAGE_F32 || type->storage == STORAGE_F64;
    return is_float || type->is_enum || type == core.boolean || type == core.character ? SHAPE_SCALAR : SHAPE_INTEGER;
}

static const Shape *make_value(Type *type)
{
    bool is_sized = type->is_value_type && known_loaded(type);
    Shape *shape = shape_new(kind_of_value(type), type, spell_type(type));
    shape->size = is_sized ? type->size : sizeof(void *);
    if (shape->kind != SHAPE_STRUCT || !is_sized)
        return shape;
    add_fields(shape, type, FIELD_INSTANCE);
    repeat_element(shape);
    if (is_core(type, "Span`1") || is_core(type, "ReadOnlySpan`1"))
        VECTOR_EACH (leaf, &shape->leaves)
            leaf->is_span = leaf->offset == 0;
    return shape;
}

static const Shape *make_object(Type *type)
{
    ShapeKind kind = type == core.string   ? SHAPE_STRING
                     : type_is_array(type) ? SHAPE_ARRAY
                     : type->is_value_type ? SHAPE_BOX
                                           : SHAPE_OBJECT;
    Shape *shape = shape_new(kind, type, spell_type(type));
    shape->size =
        kind == SHAPE_ARRAY ? type_component_size(type) : type->base_size - sizeof(ObjectHeader) - sizeof(Object);
    if (kind == SHAPE_OBJECT)
        add_fields(shape, type, FIELD_INSTANCE);
    else if (kind == SHAPE_STRING)
        shape_add(shape, "value", shape_new(SHAPE_CHARACTERS, type, shape->name), 0, false);
    else
        shape_add(shape, "value", shape_of_value(kind == SHAPE_BOX ? type : type->element), 0, false);
    return shape;
}

static const Shape *make_statics(Type *type, FieldHome home)
{
    const StaticsLayout *layout = IGNORING_FAILURE(type_statics_layout(type, home, &ignored));
    Shape *shape = shape_new(SHAPE_STATICS, type, spell_type(type));
    if (layout) {
        shape->size = layout->size;
        add_fields(shape, type, home);
    }
    return shape;
}

static bool is_entry(const void *item, const void *key)
{
    const Entry *entry = item, *wanted = key;
    return entry->type == wanted->type && entry->use == wanted->use;
}

static const Shape *shape_for(Type *type, Use use)
{
    Entry wanted = {.type = type, .use = use};
    uint32_t hash = hash_mix(use, (uintptr_t)type);
    const Entry *found = table_find(&entries, hash, is_entry, &wanted);
    if (found)
        return found->shape;
    wanted.shape = use == USE_VALUE    ? make_value(type)
                   : use == USE_OBJECT ? make_object(type)
                                       : make_statics(type, use == USE_STATICS ? FIELD_STATIC : FIELD_THREAD_STATIC);
    table_insert(&entries, hash, memory_duplicate(&wanted, sizeof wanted));
    return wanted.shape;
}

const Shape *shape_of_value(Type *type)
{
    return shape_for(type, USE_VALUE);
}

const Shape *shape_of_object(Type *type)
{
    return shape_for(type, USE_OBJECT);
}

const Shape *shape_of_statics(Type *type, FieldHome home)
{
    return shape_for(type, home == FIELD_STATIC ? USE_STATICS : USE_THREAD_STATICS);
}
