/* types/layout.c: where each field lies, by CoreCLR's rules. docs/types.md states them. */
#include "types/layout.h"

#include "base/check.h"
#include "base/cpu.h"
#include "base/text.h"
#include "base/vector.h"
#include "metadata/attribute.h"
#include "types/core.h"
#include "types/loader.h"

#include <string.h>

enum { TYPE_ATTRIBUTE_EXTENDED = TYPE_ATTRIBUTE_LAYOUT_MASK };
enum { WORD = 8, LARGEST_TYPE = (1 << 27) - WORD, LARGEST_PACK = 128, MOST_POINTERS = 1 << 20 };

/* A field that is being placed. */
typedef struct {
    Field *field;
    const Type *type; /* From field_storage_type(). */
    uint32_t size, alignment;
    bool is_placed;
} Member;

typedef struct {
    Type *type;
    Member *members;
    uint32_t count;
    uint64_t end; /* Of what has been placed. */
    uint32_t alignment;
    LayoutReason reason;
    bool has_references, has_automatic_part;
} Layout;

typedef VECTOR(uint32_t) Offsets;

#define EACH_MEMBER(member, layout) \
    for (Member *member = (layout)->members; member < (layout)->members + (layout)->count; member++)

static const uint8_t scalar_sizes[] = {
    [STORAGE_VOID] = 1, [STORAGE_I8] = 1,        [STORAGE_U8] = 1,    [STORAGE_I16] = 2,
    [STORAGE_U16] = 2,  [STORAGE_I32] = 4,       [STORAGE_I64] = 8,   [STORAGE_F32] = 4,
    [STORAGE_F64] = 8,  [STORAGE_REFERENCE] = 8, [STORAGE_BYREF] = 8,
};

/* CoreLib's structs that are aligned more strictly than their fields. */
static const struct {
    const char *name;
    uint32_t alignment;
} special_alignments[] = {{"Int128", 16},      {"UInt128", 16},     {"Decimal128", 16},
                          {"Vector128`1", 16}, {"Vector256`1", 32}, {"Vector512`1", 64}};

static uint64_t larger(uint64_t left, uint64_t right)
{
    return left > right ? left : right;
}

static bool is_struct(const Member *member)
{
    return member->type->storage == STORAGE_STRUCT;
}

/* Of a variable of this type. */
static OffsetList pointers_in(const Type *type, Storage kind)
{
    static const uint32_t whole[] = {0};
    if (type->storage == STORAGE_STRUCT)
        return kind == STORAGE_REFERENCE ? type->references : type->byrefs;
    return (OffsetList){whole, type->storage == kind};
}

static bool holds_references(const Member *member)
{
    return pointers_in(member->type, STORAGE_REFERENCE).count != 0;
}

static bool add_member(Layout *layout, Field *field, Error *error)
{
    const Type *type = field_storage_type(field, error);
    if (!type)
        return false;
    if (type->storage == STORAGE_VOID)
        return loader_refuse(layout->type, "", FAULT_OF_FIELD_TYPE, error);
    if ((type->storage == STORAGE_BYREF || (type->storage == STORAGE_STRUCT && type_is_byref_like(type))) &&
        (field->home != FIELD_INSTANCE || !type_is_byref_like(layout->type)))
        return error_set(error, ERROR_TYPE_LOAD, "A ByRef or ByRef-like type cannot be used as the type for %s.",
                         field->home == FIELD_INSTANCE ? "an instance field in a non-ByRef-like type"
                                                       : "a static field");
    Member *member = &layout->members[layout->count++];
    *member = (Member){.field = field, .type = type};
    member->size = is_struct(member) ? type->size : scalar_sizes[type->storage];
    member->alignment = is_struct(member) ? type->alignment : member->size;
    layout->has_references |= holds_references(member);
    layout->has_automatic_part |= is_struct(member) && type->details->has_automatic_part;
    return true;
}

/* The caller frees `members`, whatever the result. */
static bool gather_members(Layout *layout, FieldHome home, Error *error)
{
    FieldList fields = layout->type->details->fields;
    layout->members = memory_allocate((fields.count + 1) * sizeof(Member));
    for (uint32_t index = 0; index < fields.count; index++)
        if (fields.items[index].home == home && !add_member(layout, &fields.items[index], error))
            return false;
    return true;
}

static void place_at(Layout *layout, Member *member, uint64_t offset, uint32_t alignment)
{
    member->field->offset = (uint32_t)offset;
    member->is_placed = true;
    layout->end = larger(layout->end, offset + member->size);
    layout->alignment = larger(layout->alignment, alignment);
}

static void place_next(Layout *layout, Member *member, uint32_t alignment)
{
    place_at(layout, member, align_up(layout->end, alignment), alignment);
}

/* Automatic layout */

/* The first of the widest scalars still to place that are no wider than `limit`, or NULL. */
static Member *widest_scalar(const Layout *layout, uint32_t limit)
{
    Member *widest = NULL;
    EACH_MEMBER (member, layout)
        if (!member->is_placed && !is_struct(member) && member->size <= limit &&
            (!widest || member->size > widest->size))
            widest = member;
    return widest;
}

/* Small fields go into the gap after the base class, for as long as a wider one would leave it empty. */
static void fill_gap(Layout *layout)
{
    while (layout->end % WORD) {
        uint32_t room = (uint32_t)(layout->end & -layout->end);
        Member *filler = widest_scalar(layout, room);
        if (!filler || widest_scalar(layout, WORD)->size <= room)
            return;
        place_next(layout, filler, filler->size);
    }
}

/* In a struct of more than a word, any scalar counts as aligned to a word. */
static void place_automatically(Layout *layout)
{
    fill_gap(layout);
    EACH_MEMBER (member, layout)
        if (member->type->storage == STORAGE_REFERENCE)
            place_next(layout, member, WORD);
    for (uint32_t size = WORD; size; size /= 2)
        EACH_MEMBER (member, layout)
            if (!member->is_placed && !is_struct(member) && member->size == size)
                place_at(layout, member, align_up(layout->end, size), WORD);
    EACH_MEMBER (member, layout)
        if (!member->is_placed)
            place_next(layout, member, holds_references(member) ? WORD : member->alignment);
}

static void round_automatic_struct(Layout *layout)
{
    if (layout->end <= WORD)
        for (layout->alignment = 1; layout->alignment < layout->end;)
            layout->alignment *= 2;
    else if (layout->has_references)
        layout->alignment = WORD;
    layout->end = align_up(larger(layout->end, 1), layout->alignment);
}

/* Declared layout */

static uint32_t packed_alignment(const Layout *layout, uint32_t alignment)
{
    return layout->reason.pack && layout->reason.pack < alignment ? layout->reason.pack : alignment;
}

static bool place_explicitly(Layout *layout, Member *member, uint64_t start, Error *error)
{
    const Image *image = layout->type->assembly->image;
    Token row = image_find(image, FIELD_LAYOUT_FIELD, member->field->token);
    place_at(layout, member, start + image_number(image, row, FIELD_LAYOUT_OFFSET),
             packed_alignment(layout, member->alignment));
    return row ||
           loader_refuse(
               layout->type, member->field->name,
               "Could not load type '%1$s' from assembly '%2$s' because field '%3$s' was not given an explicit offset.",
               error);
}

static bool place_as_declared(Layout *layout, Error *error)
{
    bool is_explicit = layout->reason.rule == LAYOUT_EXPLICIT;
    uint64_t start = is_explicit ? 2 * layout->end : layout->end; /* CoreCLR counts an explicit class's base twice. */
    EACH_MEMBER (member, layout) {
        if (layout->reason.rule == LAYOUT_C_UNION)
            place_at(layout, member, 0, member->alignment);
        else if (!is_explicit)
            place_next(layout, member, packed_alignment(layout, member->alignment));
        else if (!place_explicitly(layout, member, start, error))
            return false;
    }
    if (layout->type->is_value_type || !is_explicit)
        layout->end = layout->reason.declared_size ? larger(layout->end, start + layout->reason.declared_size)
                                                   : align_up(layout->end, layout->alignment);
    if (layout->has_references)
        layout->end = align_up(layout->end, layout->alignment = WORD);
    layout->type->details->is_empty = !layout->end;
    layout->end = larger(layout->end, 1);
    return true;
}

/* The index of the first pointer that has a byte at or after `offset`. */
static uint32_t first_reaching(OffsetList pointers, uint32_t offset)
{
    uint32_t low = 0;
    for (uint32_t high = pointers.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (pointers.offsets[middle] + WORD <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first of `pointers` in the member's bytes that is misaligned or not the member's own, or else UINT32_MAX. */
static uint32_t first_misplaced(const Member *member, OffsetList pointers, Storage kind)
{
    OffsetList own = pointers_in(member->type, kind);
    uint32_t start = member->field->offset, first = first_reaching(pointers, start);
    for (uint32_t index = first; index < pointers.count && pointers.offsets[index] < start + member->size; index++)
        if (pointers.offsets[index] % WORD || index - first == own.count ||
            pointers.offsets[index] != start + own.offsets[index - first])
            return pointers.offsets[index];
    return UINT32_MAX;
}

static bool check_pointers(const Layout *layout, OffsetList pointers, Storage kind, Error *error)
{
    uint32_t offset = UINT32_MAX;
    EACH_MEMBER (member, layout) {
        uint32_t misplaced = first_misplaced(member, pointers, kind);
        offset = misplaced < offset ? misplaced : offset;
    }
    if (offset == UINT32_MAX)
        return true;
    char *reason = text_printf(" because it contains an object field at offset %u that is incorrectly aligned or "
                               "overlapped by a non-object field",
                               offset);
    loader_bad_type(layout->type, reason, error);
    free(reason);
    return false;
}

/* Pointer maps */

static void append_offsets(Offsets *offsets, OffsetList list, uint32_t shift)
{
    for (uint32_t index = 0; index < list.count; index++)
        VECTOR_PUSH(offsets, list.offsets[index] + shift);
}

/* Where the pointers of one kind lie, in `repeats` copies of the members. */
static OffsetList map_pointers(const Layout *layout, OffsetList inherited, Storage kind, uint32_t repeats)
{
    enum { LONGEST_NEAR_MAP = 1 << 12 }; /* A longer one could use up near memory before its reserve noticed. */
    Offsets offsets = {0};
    append_offsets(&offsets, inherited, 0);
    for (uint32_t repeat = 0; repeat < repeats && (!repeat || offsets.count); repeat++)
        EACH_MEMBER (member, layout)
            append_offsets(&offsets, pointers_in(member->type, kind), repeat * layout->end + member->field->offset);
    if (!offsets.count)
        return (OffsetList){0};
    qsort(offsets.items, offsets.count, sizeof(uint32_t), loader_compare_numbers);
    uint32_t count = 1; /* Explicit fields may share a place. */
    for (size_t index = 1; index < offsets.count; index++)
        if (offsets.items[index] != offsets.items[count - 1])
            offsets.items[count++] = offsets.items[index];
    if (count > LONGEST_NEAR_MAP)
        return (OffsetList){offsets.items, count};
    OffsetList list = {loader_keep(offsets.items, count * sizeof(uint32_t)), count};
    VECTOR_FREE(&offsets);
    return list;
}

/* Instances */

/* The base class, if it can have fields. */
static const Type *laid_out_base(const Type *type)
{
    return type->is_value_type || type->parent == core.object ? NULL : type->parent;
}

static bool depends_on_other_assembly(const Type *type, const Type *part)
{
    return part->assembly != type->assembly || part->details->spans_assemblies;
}

static void note_other_assemblies(const Layout *layout)
{
    const Type *type = layout->type, *base = laid_out_base(type);
    bool spans = base && depends_on_other_assembly(type, base);
    EACH_MEMBER (member, layout)
        spans |= is_struct(member) && depends_on_other_assembly(type, member->type);
    type->details->spans_assemblies = spans;
}

/* The first argument of one of a type's attributes. False if it has no such attribute. */
static bool read_marking(const Type *type, const char *namespace, const char *name, uint32_t *argument)
{
    Token attribute = attribute_find(type->assembly->image, type->token, namespace, name);
    Cursor arguments = cursor_of(attribute_arguments(type->assembly->image, attribute));
    *argument = cursor_u32(&arguments);
    return attribute;
}

/* A generic definition may have fields of its variables, which count as references. */
static bool choose_extended_rule(Layout *layout, Error *error)
{
    const Type *type = layout->type;
    uint32_t kind;
    if (!read_marking(type, "System.Runtime.InteropServices", "ExtendedLayoutAttribute", &kind) ||
        kind > LAYOUT_C_UNION - LAYOUT_C_STRUCT || type->storage != STORAGE_STRUCT || type_is_byref_like(type) ||
        !layout->count || (layout->has_references && !type->is_open) || layout->has_automatic_part ||
        layout->reason.inline_length)
        return loader_bad_type(type, " because the format is invalid", error);
    layout->reason.rule = LAYOUT_C_STRUCT + kind;
    return true;
}

static bool read_inline_length(Layout *layout, uint32_t declared_size, Error *error)
{
    const Type *type = layout->type;
    uint32_t *length = &layout->reason.inline_length;
    if (type->storage != STORAGE_STRUCT || (layout->count != 1 && assembly_is_trusted(type->assembly)) ||
        !read_marking(type, "System.Runtime.CompilerServices", "InlineArrayAttribute", length))
        return true;
    bool is_explicit = (type->attributes & TYPE_ATTRIBUTE_LAYOUT_MASK) == TYPE_ATTRIBUTE_EXPLICIT;
    const char *fault = layout->count != 1      ? "requires that the target type has a single instance field"
                        : (int32_t)*length <= 0 ? "requires that the length argument is greater than 0"
                        : is_explicit           ? "cannot be applied to a type with explicit layout"
                        : declared_size         ? "cannot be applied to a type with explicit size"
                                                : NULL;
    return !fault || loader_refuse(type, fault, "InlineArrayAttribute %3$s. Type: '%1$s'. Assembly: '%2$s'.", error);
}

static LayoutRule plain_rule(const Layout *layout, uint32_t declared)
{
    const Type *base = laid_out_base(layout->type);
    return declared == TYPE_ATTRIBUTE_EXPLICIT                       ? LAYOUT_EXPLICIT
           : !declared                                               ? LAYOUT_AUTOMATIC
           : layout->has_references                                  ? LAYOUT_AUTOMATIC_FOR_REFERENCES
           : base && base->details->reason.rule != LAYOUT_SEQUENTIAL ? LAYOUT_AUTOMATIC_FOR_BASE
                                                                     : LAYOUT_SEQUENTIAL;
}

static bool choose_rule(Layout *layout, Error *error)
{
    const Type *type = layout->type, *base = laid_out_base(type);
    const Image *image = type->assembly->image;
    uint32_t declared = type->attributes & TYPE_ATTRIBUTE_LAYOUT_MASK;
    Token row = declared || type->is_value_type ? image_find(image, CLASS_LAYOUT_PARENT, type->token) : 0;
    uint32_t pack = image_number(image, row, CLASS_LAYOUT_PACK), size = image_number(image, row, CLASS_LAYOUT_SIZE);
    if (declared && (pack > LARGEST_PACK || pack & (pack - 1)))
        return error_set(error, ERROR_BAD_IMAGE,
                         "ClassLayout has invalid PackingSize; valid set of values is {1,2,4,...,128}.");
    if (!read_inline_length(layout, size, error))
        return false;
    if (declared == TYPE_ATTRIBUTE_EXTENDED)
        return choose_extended_rule(layout, error);
    layout->has_references |= base && base->references.count;
    layout->has_automatic_part |= !declared;
    layout->reason.rule = plain_rule(layout, declared);
    if (layout->reason.rule >= LAYOUT_SEQUENTIAL) {
        layout->reason.pack = pack;
        layout->reason.declared_size = size;
    }
    return true;
}

static bool place_members(Layout *layout, Error *error)
{
    const Type *type = layout->type, *base = laid_out_base(type);
    if (!choose_rule(layout, error))
        return false;
    layout->end = !base || base->details->is_empty ? 0 : base->field_bytes;
    if (layout->reason.rule >= LAYOUT_SEQUENTIAL) {
        layout->alignment = base ? packed_alignment(layout, base->details->field_alignment) : 1;
        return place_as_declared(layout, error);
    }
    /* Precompiled code must survive changes to another assembly, so CoreCLR starts such a class on a fresh word. */
    if (base && type->assembly->image->is_ready_to_run && depends_on_other_assembly(type, base))
        layout->end = align_up(layout->end, WORD);
    place_automatically(layout);
    if (type->is_value_type)
        round_automatic_struct(layout);
    return true;
}

static uint32_t value_alignment(const Layout *layout)
{
    if (layout->type->assembly == core.assembly)
        for (size_t index = 0; index < COUNT_OF(special_alignments); index++)
            if (!strcmp(layout->type->name, special_alignments[index].name))
                return special_alignments[index].alignment;
    return layout->alignment;
}

/* The map of pointers lists each one, so a few nested inline arrays would make it huge. */
static bool check_size(const Layout *layout, uint32_t repeats, Error *error)
{
    uint64_t pointers = 0;
    EACH_MEMBER (member, layout)
        pointers += pointers_in(member->type, STORAGE_REFERENCE).count + pointers_in(member->type, STORAGE_BYREF).count;
    return (layout->end <= LARGEST_TYPE / repeats && pointers <= MOST_POINTERS / repeats) ||
           loader_refuse(layout->type, "", "Size of field of type '%1$s' from assembly '%2$s' is too large.", error);
}

static Storage lane_storage_of(const Type *type)
{
    static const char *const generic[] = {"Vector`1", "Vector128`1", "Vector256`1", "Vector512`1"};
    static const char *const fixed[] = {"Vector2", "Vector3", "Vector4", "Quaternion", "Plane"};
    for (size_t index = 0; index < COUNT_OF(fixed); index++)
        if (!strcmp(type->name, fixed[index]))
            return STORAGE_F32;
    for (size_t index = 0; index < COUNT_OF(generic); index++) {
        if (strcmp(type->name, generic[index]) != 0)
            continue;
        ElementType kind = type->arguments.items[0]->kind;
        bool is_number =
            (kind >= ELEMENT_I1 && kind <= ELEMENT_R8) || kind == ELEMENT_NATIVE_INT || kind == ELEMENT_NATIVE_UINT;
        return is_number ? type->arguments.items[0]->storage : STORAGE_VOID;
    }
    return STORAGE_VOID;
}

/* As on CoreCLR, Vector<T> is twice as wide as its fields where the processor has AVX2. */
static void note_vector(Layout *layout)
{
    Type *type = layout->type;
    if (type->assembly != core.assembly || !type->is_value_type || !cpu_has_vectors())
        return;
    if (cpu_has_wide_vectors() || strcmp(type->name, "Vector512`1") != 0)
        type->lane_storage = lane_storage_of(type);
    if (!strcmp(type->name, "Vector`1")) {
        layout->end *= 2;
        type->has_opaque_bytes = true;
    }
}

static bool finish_instance(Layout *layout, Error *error)
{
    Type *type = layout->type;
    LayoutReason reason = type->details->reason = layout->reason;
    uint32_t repeats = larger(reason.inline_length, 1);
    if (!check_size(layout, repeats, error))
        return false;
    type->has_opaque_bytes = layout_may_overlap(reason.rule) || reason.declared_size || reason.inline_length;
    note_vector(layout);
    type->details->has_automatic_part = layout->has_automatic_part;
    type->field_bytes = layout->end * repeats;
    type->details->field_alignment = layout->alignment;
    if (type->is_value_type) {
        type->size = type->field_bytes;
        type->alignment = value_alignment(layout);
    }
    const Type *base = laid_out_base(type);
    type->references = map_pointers(layout, base ? base->references : (OffsetList){0}, STORAGE_REFERENCE, repeats);
    type->byrefs = map_pointers(layout, (OffsetList){0}, STORAGE_BYREF, repeats);
    note_other_assemblies(layout);
    if (type->is_enum && layout->count != 1)
        return loader_refuse(type, "", FAULT_OF_FIELD_TYPE, error);
    return reason.rule != LAYOUT_EXPLICIT || (check_pointers(layout, type->references, STORAGE_REFERENCE, error) &&
                                              check_pointers(layout, type->byrefs, STORAGE_BYREF, error));
}

bool layout_instance(Type *type, Error *error)
{
    Layout layout = {.type = type, .alignment = 1};
    bool is_done = gather_members(&layout, FIELD_INSTANCE, error) && place_members(&layout, error) &&
                   finish_instance(&layout, error);
    free(layout.members);
    return is_done;
}

LayoutReason type_layout_reason(const Type *type)
{
    return type->details->reason;
}

/* Lays out a copy, which nothing else sees. */
uint32_t type_field_bytes_with(const Type *type, const Field *const *fields, uint32_t count)
{
    Type copy;
    TypeDetails details;
    memcpy(&copy, type, sizeof copy);
    copy.details = memcpy(&details, type->details, sizeof details);
    details.fields = (FieldList){memory_allocate((count + 1) * sizeof(Field)), count};
    for (uint32_t index = 0; index < count; index++)
        memcpy(&details.fields.items[index], fields[index], sizeof(Field));
    Layout layout = {.type = &copy, .alignment = 1};
    Error error = {0};
    bool is_placed = gather_members(&layout, FIELD_INSTANCE, &error) && place_members(&layout, &error);
    error_clear(&error);
    free(layout.members);
    free(details.fields.items);
    return is_placed ? (uint32_t)layout.end : type->field_bytes;
}

/* Statics */

static const StaticsLayout *lay_out_statics(Type *type, FieldHome home, Error *error)
{
    Layout layout = {.type = type, .alignment = 1};
    const StaticsLayout *result = NULL;
    if (gather_members(&layout, home, error)) {
        place_automatically(&layout);
        if (check_size(&layout, 1, error)) {
            StaticsLayout statics = {layout.end, layout.alignment,
                                     map_pointers(&layout, (OffsetList){0}, STORAGE_REFERENCE, 1)};
            result = loader_keep(&statics, sizeof statics);
        }
    }
    free(layout.members);
    return result;
}

typedef struct {
    Type *type;
    FieldHome home;
    const StaticsLayout *_Atomic *known;
} StaticsRequest;

static const void *lay_out_statics_once(void *subject, Error *error)
{
    const StaticsRequest *request = subject;
    return *request->known ? *request->known : (*request->known = lay_out_statics(request->type, request->home, error));
}

const StaticsLayout *type_statics_layout(Type *type, FieldHome home, Error *error)
{
    StaticsRequest request = {type, home,
                              home == FIELD_STATIC ? &type->details->statics : &type->details->thread_statics};
    if (*request.known || !type_load(type, error))
        return *request.known;
    return loader_run(lay_out_statics_once, &request, error);
}
