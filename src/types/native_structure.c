/* Where the fields of a structure lie for C. */
#include "base/table.h"
#include "base/vector.h"
#include "types/assembly.h"
#include "types/core.h"
#include "types/layout.h"
#include "types/names.h"
#include "types/native_form.h"

#include <pthread.h>
#include <sys/param.h>

enum { TYPE_ATTRIBUTE_UNICODE = 0x10000, TYPE_ATTRIBUTE_STRING_FORMAT_MASK = 0x30000 };

/* A class with layout lies inside its holder, so it can contain itself without end. */
enum { MOST_DEPTH = 64 };

/* A leaf lock. */
static pthread_mutex_t structures_lock = PTHREAD_MUTEX_INITIALIZER;
static Table structures;

typedef struct {
    VECTOR(NativeMember) members;
    uint64_t size;
    uint32_t alignment, depth;
    bool is_blittable;
} Layout;

/* Such a struct is the same to C, even in its bools and chars. */
static bool is_extended(const Type *type)
{
    return type_layout_reason(type).rule >= LAYOUT_C_STRUCT;
}

static bool form_of_field(Field *field, uint32_t depth, NativeForm *form, Error *error)
{
    const Type *owner = field->owner;
    FormRules rules = {.is_wide = (owner->attributes & TYPE_ATTRIBUTE_STRING_FORMAT_MASK) == TYPE_ATTRIBUTE_UNICODE,
                       .is_field = true,
                       .is_raw = is_extended(owner),
                       .depth = depth + 1};
    Type *type = field_type(field, error);
    Error reason = {0};
    if (!type || native_form_of(type, native_descriptor(owner->assembly, field->token), rules, form, &reason))
        return type;
    char *name = type_name(owner);
    if (reason.kind == ERROR_MARSHAL_DIRECTIVE)
        error_set(error, ERROR_TYPE_LOAD, "Cannot marshal field '%s' of type '%s': %s", field->name, name,
                  reason.message);
    error_copy(error, &reason);
    error_clear(&reason);
    free(name);
    return false;
}

/* A blittable inline array needs no member beyond the first, since it is copied whole. */
static uint32_t count_copies(const Field *field, const NativeForm *form)
{
    return form->is_blittable ? 1 : MAX(type_layout_reason(field->owner).inline_length, 1);
}

static bool place_field(Layout *layout, Field *field, uint64_t start, uint32_t packing, Error *error)
{
    NativeForm form;
    if (!form_of_field(field, layout->depth, &form, error))
        return false;
    const Image *image = field->owner->assembly->image;
    uint32_t alignment = packing ? MIN(packing, form.alignment) : form.alignment;
    uint64_t offset = align_up(layout->size, alignment);
    if (is_extended(field->owner))
        offset = field->offset;
    else if (type_layout_reason(field->owner).rule == LAYOUT_EXPLICIT)
        offset = start + image_number(image, image_find(image, FIELD_LAYOUT_FIELD, field->token), FIELD_LAYOUT_OFFSET);
    for (uint32_t copy = 0, count = count_copies(field, &form); copy < count; copy++, offset += form.size)
        VECTOR_PUSH(&layout->members,
                    (NativeMember){field, field->offset + copy * field->type->size, (uint32_t)offset, form});
    layout->size = MAX(layout->size, offset);
    layout->alignment = MAX(layout->alignment, alignment);
    layout->is_blittable &= form.is_blittable;
    return true;
}

static bool place_members(Layout *layout, Type *type, Error *error)
{
    if (!(type->attributes & TYPE_ATTRIBUTE_LAYOUT_MASK) || !type->parent || layout->depth == MOST_DEPTH)
        return error_set(error, ERROR_MARSHAL_DIRECTIVE,
                         layout->depth == MOST_DEPTH
                             ? "A structure cannot contain itself."
                             : "Structures marked with [StructLayout(LayoutKind.Auto)] cannot be marshaled.");
    if (!type->is_value_type && type->parent != core.object && !place_members(layout, type->parent, error))
        return false;
    const Image *image = type->assembly->image;
    Token row = image_find(image, CLASS_LAYOUT_PARENT, type->token);
    uint64_t start = layout->size, declared = image_number(image, row, CLASS_LAYOUT_SIZE);
    FieldList fields = type_fields(type);
    for (Field *field = fields.items; field < fields.items + fields.count; field++)
        if (field->home == FIELD_INSTANCE &&
            !place_field(layout, field, start, image_number(image, row, CLASS_LAYOUT_PACK), error))
            return false;
    layout->size = declared ? MAX(layout->size, start + declared) : align_up(layout->size, layout->alignment);
    return layout->size <= INT32_MAX || error_set(error, ERROR_MARSHAL_DIRECTIVE, "The structure is too large.");
}

static NativeForm *make_structure(Type *type, uint32_t depth, Error *error)
{
    Layout layout = {.alignment = 1, .depth = depth, .is_blittable = true};
    if (!type_load(type, error) || !place_members(&layout, type, error)) {
        VECTOR_FREE(&layout.members);
        return NULL;
    }
    /* The loader alone knows of inline arrays, and the alignment of vectors and Int128. */
    bool is_same = layout.is_blittable && type->is_value_type;
    NativeForm *form = near_allocate(sizeof(NativeForm));
    *form = (NativeForm){.kind = is_same ? FORM_SAME : FORM_STRUCTURE,
                         .type = type,
                         .size = is_same ? type->size : (uint32_t)MAX(layout.size, 1),
                         .alignment = is_same ? type->alignment : layout.alignment,
                         .is_blittable = layout.is_blittable,
                         .count_parameter = -1,
                         .members = layout.members.items,
                         .member_count = (uint32_t)layout.members.count};
    return form;
}

static bool is_structure_of(const void *form, const void *type)
{
    return ((const NativeForm *)form)->type == type;
}

/* Gives the type's form, after storing `made` if there is none yet. */
static const NativeForm *remember(const Type *type, NativeForm *made_or_null)
{
    uint32_t hash = hash_mix(0, (uintptr_t)type);
    pthread_mutex_lock(&structures_lock);
    const NativeForm *known = table_find(&structures, hash, is_structure_of, type);
    if (!known && made_or_null)
        table_insert(&structures, hash, made_or_null);
    pthread_mutex_unlock(&structures_lock);
    return known ? known : made_or_null;
}

const NativeForm *native_structure_at_depth(Type *type, uint32_t depth, Error *error)
{
    const NativeForm *known = remember(type, NULL);
    if (known)
        return known;
    NativeForm *made = make_structure(type, depth, error);
    return made ? remember(type, made) : NULL;
}

const NativeForm *native_structure_of(Type *type, Error *error)
{
    return native_structure_at_depth(type, 0, error);
}
