#include "inspect/type_layout.h"

#include "inspect/names/generated_names.h"
#include "types/assembly.h"
#include "types/core.h"
#include "types/object.h"

#include <string.h>

static const TypeLayout *layout_of(LayoutSet *set, Type *type);

static uint32_t size_of_variable(const Type *type_or_null)
{
    return type_or_null && type_or_null->is_value_type ? type_or_null->size : sizeof(void *);
}

static Type *type_of_field(Field *field, Gaps *gaps)
{
    Error error = {0};
    Type *type = field_type(field, &error);
    if (!type)
        gaps_note(gaps, &error);
    return type;
}

/* The compiler makes a fixed buffer a struct of a declared size, whose one field is the first element. */
static void describe_fixed_buffer(LayoutSet *set, LayoutPart *part)
{
    FieldList fields = type_fields(part->type);
    Type *element = fields.count == 1 ? type_of_field(fields.items, &set->gaps) : NULL;
    if (element && element->is_value_type) {
        part->type = element;
        part->count = part->size / element->size;
    }
}

static LayoutPart part_of_field(LayoutSet *set, const TypeLayout *layout, Field *field)
{
    Type *type = type_of_field(field, &set->gaps);
    LayoutPart part = {
        field, field->name, type, field->offset, size_of_variable(type), .is_inherited = field->owner != layout->type};
    if (layout->reason.inline_length) {
        part.count = layout->reason.inline_length;
        part.size = layout->size;
    } else if (type && type->is_value_type && generated_name_parse(type->name).letter == GENERATED_FIXED_BUFFER) {
        describe_fixed_buffer(set, &part);
    }
    if (part.type && part.type->storage == STORAGE_STRUCT)
        part.nested = layout_of(set, part.type);
    return part;
}

static void add_fields(LayoutSet *set, TypeLayout *layout, const Type *owner)
{
    if (!owner->is_value_type && owner->parent)
        add_fields(set, layout, owner->parent);
    FieldList fields = type_fields(owner);
    for (Field *field = fields.items; field < fields.items + fields.count; field++)
        if (field->home == FIELD_INSTANCE)
            VECTOR_PUSH_IN(&set->arena, &layout->parts, part_of_field(set, layout, field));
}

static void add_array_parts(LayoutSet *set, TypeLayout *layout)
{
    const Type *array = layout->type;
    uint32_t bounds = offsetof(Array, bounds) - sizeof(Object), size = array->rank * sizeof(int32_t);
    VECTOR_PUSH_IN(&set->arena, &layout->parts, (LayoutPart){.name = "Length", core.int32, 0, sizeof(int32_t)});
    if (array->kind == ELEMENT_VECTOR)
        return;
    VECTOR_PUSH_IN(&set->arena, &layout->parts, (LayoutPart){.name = "lengths", core.int32, bounds, size, array->rank});
    VECTOR_PUSH_IN(&set->arena, &layout->parts,
                   (LayoutPart){.name = "lower bounds", core.int32, bounds + size, size, array->rank});
}

static int compare_parts(const void *left, const void *right)
{
    const LayoutPart *one = left, *other = right;
    if (one->offset != other->offset)
        return one->offset < other->offset ? -1 : 1;
    return (one->field > other->field) - (one->field < other->field);
}

static void add_padding(LayoutSet *set, TypeLayout *layout, uint32_t start, uint32_t end)
{
    if (start >= end)
        return;
    layout->padding += end - start;
    VECTOR_PUSH_IN(&set->arena, &layout->parts, (LayoutPart){.offset = start, .size = end - start});
}

/* Where fields overlap, one's padding may be another's value, so none of theirs counts. */
static void account_for_bytes(LayoutSet *set, TypeLayout *layout, uint32_t field_bytes)
{
    VECTOR_SORT(&layout->parts, compare_parts);
    size_t count = layout->parts.count;
    uint32_t end = 0;
    for (size_t index = 0; index < count; index++) {
        LayoutPart *part = &layout->parts.items[index];
        uint32_t start = end, offset = part->offset, part_end = offset + part->size;
        part->overlaps = offset < end || (index + 1 < count && part[1].offset < part_end);
        if (part->nested && !part->overlaps)
            layout->nested_padding += layout_waste(part->nested) * (part->count ? part->count : 1);
        end = part_end > end ? part_end : end;
        add_padding(set, layout, start, offset);
    }
    add_padding(set, layout, end, field_bytes);
    VECTOR_SORT(&layout->parts, compare_parts);
}

/* A better order */

static uint32_t alignment_of(const Field *field)
{
    const Type *type = field->type;
    return type && type->is_value_type ? type->alignment : sizeof(void *);
}

static int compare_alignments(const void *left, const void *right, void *direction)
{
    const Field *one = *(const Field *const *)left, *other = *(const Field *const *)right;
    int difference = (int)alignment_of(other) - (int)alignment_of(one);
    return difference ? difference * *(int *)direction : (one > other) - (one < other);
}

static uint32_t size_with(const Type *type, const Field *const *fields, size_t count)
{
    uint32_t bytes = type_field_bytes_with(type, fields, (uint32_t)count);
    return type->is_value_type ? bytes : OBJECT_OVERHEAD_SIZE + (uint32_t)align_up(bytes ? bytes : 1, sizeof(void *));
}

/* The most strictly aligned first is best, unless a base class or an odd size leaves a gap for the least to fill. */
static void find_better_order(LayoutSet *set, TypeLayout *layout)
{
    layout->better_size = layout->size;
    bool is_generated = *written_type_name(layout->type->name) == '<';
    if (!layout->padding || is_generated || layout_may_overlap(layout->reason.rule) || layout->reason.inline_length ||
        layout->element_size)
        return;
    for (int direction = 1; direction >= -1; direction -= 2) {
        __typeof__(layout->better_order) order = {0};
        VECTOR_EACH (part, &layout->parts)
            if (part->field && !part->is_inherited)
                VECTOR_PUSH_IN(&set->arena, &order, part->field);
        if (order.count < 2)
            return;
        qsort_r(order.items, order.count, sizeof(Field *), compare_alignments, &direction);
        uint32_t size = size_with(layout->type, order.items, order.count);
        if (size < layout->better_size) {
            layout->better_size = size;
            layout->better_order = order;
        }
    }
}

/* Sets */

static bool is_layout_of(const void *layout, const void *type)
{
    return ((const TypeLayout *)layout)->type == type;
}

static const TypeLayout *layout_of(LayoutSet *set, Type *type)
{
    TypeLayout *layout = table_find(&set->known, type->stable_hash, is_layout_of, type);
    if (layout)
        return layout;
    layout = ARENA_NEW(&set->arena, TypeLayout);
    *layout = (TypeLayout){type, .element_size = type_component_size(type)};
    table_insert(&set->known, type->stable_hash, layout);
    if (type_is_interface(type))
        return layout;
    layout->size = type->is_value_type ? type->size : type->base_size;
    if (type_is_array(type)) {
        add_array_parts(set, layout);
    } else {
        layout->reason = type_layout_reason(type);
        add_fields(set, layout, type);
    }
    account_for_bytes(set, layout, layout->size - (type->is_value_type ? 0 : OBJECT_OVERHEAD_SIZE));
    find_better_order(set, layout);
    return layout;
}

void layouts_add(LayoutSet *set, Type *type)
{
    const TypeLayout *layout = layout_of(set, type);
    VECTOR_PUSH_IN(&set->arena, &set->listed, layout);
}

void layouts_add_assembly(LayoutSet *set, Assembly *assembly)
{
    TokenRange rows = image_rows(assembly->image, TABLE_TYPE_DEF);
    for (Token row = rows.first + 1; row < rows.end; row++) { /* The first is <Module>. */
        Error error = {0};
        Type *type = type_definition(assembly, row, &error);
        if (type && type->is_open)
            continue;
        if (type && type_load(type, &error)) {
            layouts_add(set, type);
        } else {
            set->gaps.types++;
            gaps_note(&set->gaps, &error);
        }
    }
}

static int compare_waste(const void *left, const void *right)
{
    const TypeLayout *one = *(const TypeLayout *const *)left, *other = *(const TypeLayout *const *)right;
    int64_t order = (int64_t)layout_waste(other) - layout_waste(one);
    if (!order)
        order = (int64_t)(other->size - other->better_size) - (one->size - one->better_size);
    if (!order)
        order = (int64_t)one->type->token - other->type->token;
    return (order > 0) - (order < 0);
}

void layouts_rank(LayoutSet *set)
{
    VECTOR_SORT(&set->listed, compare_waste);
}

void layouts_free(LayoutSet *set)
{
    gaps_free(&set->gaps);
    table_free(&set->known);
    arena_free(&set->arena);
}

/* The compiler's holders of constant data and of fixed buffers have one field at most, and a declared size. */
bool layout_is_worth_ranking(const TypeLayout *layout)
{
    bool has_fields = false;
    VECTOR_EACH (part, &layout->parts)
        has_fields |= part->field && !part->is_inherited;
    return has_fields && !layout->type->is_enum &&
           generated_name_parse(layout->type->name).letter != GENERATED_FIXED_BUFFER;
}

uint32_t layout_boxed_size(const TypeLayout *layout)
{
    const Type *type = layout->type, *underlying = type_nullable_underlying(type);
    if (!type->is_value_type || type_is_byref_like(type) || type == core.void_type)
        return 0;
    return (underlying ? underlying : type)->base_size;
}
