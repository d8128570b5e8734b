#include "report/layout/report.h"
#include "report/words.h"

#include "inspect/names/spelling.h"
#include "report/page.h"
#include "types/assembly.h"
#include "types/core.h"
#include "types/names.h"

#include <string.h>

/* Words */

const char *layout_kind_name(const TypeLayout *layout)
{
    const Type *type = layout->type;
    enum { STATIC = TYPE_ATTRIBUTE_ABSTRACT | TYPE_ATTRIBUTE_SEALED };
    if (type->is_value_type)
        return type->is_enum ? "enum" : type_is_byref_like(type) ? "ref struct" : "struct";
    if (type_is_array(type) || type_is_interface(type))
        return type_is_array(type) ? "array" : "interface";
    return (type->attributes & STATIC) == STATIC ? "static class" : "class";
}

static const char *layout_rule_name(const TypeLayout *layout)
{
    LayoutRule rule = layout->reason.rule;
    return rule < LAYOUT_SEQUENTIAL    ? "auto"
           : rule == LAYOUT_SEQUENTIAL ? "sequential"
           : rule == LAYOUT_EXPLICIT   ? "explicit"
                                       : "extended";
}

char *part_label(const LayoutPart *part)
{
    return part->field ? spell_sentence("%F", part->field) : text_printf("%s", part->name ? part->name : "padding");
}

char *part_type_label(const LayoutPart *part)
{
    if (!part->type)
        return text_printf("%s", part->name ? "a class that was not found" : "");
    return spell_sentence(part->count ? "%T[%u]" : "%T", part->type, part->count);
}

static const char *reason_for_rule(const TypeLayout *layout)
{
    switch (layout->reason.rule) {
    case LAYOUT_EXPLICIT: return "Explicit layout: each field lies at its [FieldOffset].";
    case LAYOUT_C_STRUCT:
        return "Extended layout, as a C struct: the fields lie in the order declared, each at a multiple of its "
               "alignment.";
    case LAYOUT_C_UNION: return "Extended layout, as a C union: every field starts at its first byte.";
    case LAYOUT_SEQUENTIAL:
        return layout->type->is_value_type ? "Sequential layout, as for any struct without references: the fields lie "
                                             "in the order declared, each at a multiple of its alignment."
                                           : "Sequential layout, as [StructLayout] asks: the fields lie in the order "
                                             "declared, each at a multiple of its alignment.";
    case LAYOUT_AUTOMATIC_FOR_REFERENCES:
        return "Auto layout, because it holds references, which overrides sequential layout";
    case LAYOUT_AUTOMATIC_FOR_BASE: return "Auto layout, because its base class is not sequential";
    default:
        return layout->type->is_value_type ? "Auto layout, because it is declared LayoutKind.Auto"
                                           : "Auto layout, as for any class";
    }
}

static char *note_on_rule(const TypeLayout *layout)
{
    const LayoutReason *reason = &layout->reason;
    const Type *type = layout->type;
    if (layout->element_size)
        return text_printf("Each %s adds %u byte%s%s, and the whole is rounded up to a multiple of 8.",
                           type == core.string ? "character" : "element", layout->element_size,
                           plural(layout->element_size, "s"),
                           type == core.string ? " before a final zero" : " after these");
    if (reason->inline_length)
        return text_printf("An inline array: its one field is repeated %u times.", reason->inline_length);
    if (type->is_value_type && type->storage != STORAGE_STRUCT)
        return text_printf("%s", type->is_enum ? "An enum is laid out as its underlying number."
                                               : "A primitive is its own one field.");
    Text text = {0};
    text_append(&text, reason_for_rule(layout));
    if (reason->rule < LAYOUT_SEQUENTIAL)
        text_format(&text,
                    ": the runtime puts %sreferences first, then other fields from the largest to the smallest, then "
                    "structs in the order declared.",
                    type->is_value_type || type->parent == core.object || !type->parent
                        ? ""
                        : "small fields in any gap after the base class; then ");
    if (reason->pack)
        text_format(&text, " Pack = %u limits every alignment to that.", reason->pack);
    if (reason->declared_size)
        text_format(&text, " Size = %u is the least that it takes.", reason->declared_size);
    return text_take(&text);
}

static char *note_on_homes(const TypeLayout *layout)
{
    Type *type = layout->type;
    uint32_t boxed = layout_boxed_size(layout);
    if (!type->is_value_type)
        return text_printf(
            "A field, variable or array element holds an 8-byte reference to it. No object is smaller than 24 bytes.");
    if (!boxed)
        return text_printf("It cannot be boxed or put in an array.");
    Text text = {0};
    text_format(&text,
                type_nullable_underlying(type) ? "Boxed: %u bytes for its value alone, or null. " : "Boxed: %u bytes. ",
                boxed);
    text_format(&text,
                layout->size > UINT16_MAX ? "It is too large for an array."
                                          : "In an array: %u byte%s each, after 24 for the array.",
                layout->size, plural(layout->size, "s"));
    return text_take(&text);
}

static char *note_on_cache_lines(const TypeLayout *layout)
{
    uint32_t size = layout->size, lines = (size + CACHE_LINE_SIZE - 1) / CACHE_LINE_SIZE;
    if (lines > 1)
        return text_printf("It spans at least %u cache lines of 64 bytes. They are marked as if it began on one.",
                           lines);
    return text_printf("A cache line of 64 bytes has room for %u.", CACHE_LINE_SIZE / size);
}

static char *note_on_order(const TypeLayout *layout)
{
    Text text = {0};
    text_format(&text, "It would take %u bytes, %u fewer, with the fields in this order: ", layout->better_size,
                layout->size - layout->better_size);
    VECTOR_EACH (field, &layout->better_order) {
        char *name = spell_sentence("%F", *field);
        text_format(&text, "%s%s", name,
                    field + 1 < layout->better_order.items + layout->better_order.count ? ", " : ".");
        free(name);
    }
    return text_take(&text);
}

Texts layout_notes(const TypeLayout *layout)
{
    Texts notes = {0};
    if (type_is_interface(layout->type)) {
        VECTOR_PUSH(
            &notes,
            text_printf(
                "An interface has no fields. A variable of it is an 8-byte reference to an object, or to a box."));
        return notes;
    }
    VECTOR_PUSH(&notes, note_on_rule(layout));
    if (!layout->element_size) {
        VECTOR_PUSH(&notes, note_on_homes(layout));
        VECTOR_PUSH(&notes, note_on_cache_lines(layout));
    }
    if (layout->better_order.count)
        VECTOR_PUSH(&notes, note_on_order(layout));
    return notes;
}

/* JSON */

static json_t *full_name_of(const Type *type_or_null)
{
    Text name = {0};
    if (type_or_null)
        type_append_name(&name, type_or_null, NAME_NAMESPACE | NAME_FULL_INSTANTIATION);
    return json_from_owned(name.bytes);
}

static void add_parts(json_t *object, const TypeLayout *layout, uint32_t base, int *budget);

/* Offsets count from the outermost type's first field. */
static json_t *field_as_json(const LayoutPart *part, uint32_t base, int *budget)
{
    json_t *object = json_pack("{so so si si sb so so}", "name", json_from_text(part->name), "type",
                               full_name_of(part->field ? part->field->type : part->type), "offset",
                               base + part->offset, "size", part->size, "inherited", part->is_inherited, "label",
                               json_from_owned(part_label(part)), "type_label", json_from_owned(part_type_label(part)));
    if (part->field && part->is_inherited)
        json_object_set_new(object, "declared_in", json_from_owned(spell_type(part->field->owner)));
    if (part->count)
        json_object_set_new(object, "count", json_integer(part->count));
    if (part->overlaps)
        json_object_set_new(object, "overlaps", json_true());
    if (!part->type || part->type->storage == STORAGE_REFERENCE || part->type->storage == STORAGE_BYREF)
        json_object_set_new(object, "reference", json_true());
    if (part->nested && !part->count && (*budget -= (int)part->nested->parts.count) >= 0)
        add_parts(object, part->nested, base + part->offset, budget);
    return object;
}

static void add_parts(json_t *object, const TypeLayout *layout, uint32_t base, int *budget)
{
    json_t *fields = json_array(), *gaps = json_array();
    VECTOR_EACH (part, &layout->parts)
        json_array_append_new(part->name ? fields : gaps,
                              part->name ? field_as_json(part, base, budget)
                                         : json_pack("{si si}", "offset", base + part->offset, "size", part->size));
    json_object_set_new(object, "fields", fields);
    json_object_set_new(object, "gaps", gaps);
}

static json_t *json_from_texts(const Texts *texts)
{
    json_t *array = json_array();
    VECTOR_EACH (text, texts)
        json_array_append_new(array, json_from_text(*text));
    return array;
}

static json_t *better_order_as_json(const TypeLayout *layout)
{
    if (!layout->better_order.count)
        return json_null();
    json_t *names = json_array();
    VECTOR_EACH (field, &layout->better_order)
        json_array_append_new(names, json_from_text((*field)->name));
    return json_pack("{si so}", "size", layout->better_size, "fields", names);
}

static json_t *layout_as_json(const TypeLayout *layout)
{
    Type *type = layout->type;
    Texts notes = layout_notes(layout);
    uint32_t boxed = layout_boxed_size(layout);
    /* clang-format off */
    json_t *object = json_pack("{so so ss si si si si ss so so so so}",
        "name", full_name_of(type),
        "label", json_from_owned(spell_type(type)),
        "kind", layout_kind_name(layout),
        "size", layout->size,
        "header", type->is_value_type || !layout->size ? 0 : OBJECT_OVERHEAD_SIZE,
        "padding", layout->padding,
        "nested_padding", layout->nested_padding,
        "rule", layout_rule_name(layout),
        "boxed_size", boxed ? json_integer(boxed) : json_null(),
        "size_in_array", boxed || !type->is_value_type ? json_integer(type->size) : json_null(),
        "smaller_order", better_order_as_json(layout),
        "notes", json_from_texts(&notes));
    /* clang-format on */
    texts_free(&notes);
    add_parts(object, layout, 0, &(int){MOST_NESTED_PARTS});
    return object;
}

static json_t *layouts_as_json(const LayoutSet *set, const Assembly *assembly, bool lists_all)
{
    json_t *types = json_array();
    VECTOR_EACH (layout, &set->listed)
        if (lists_all || layout_is_worth_ranking(*layout))
            json_array_append_new(types, layout_as_json(*layout));
    return json_pack("{si so so so}", "format", 1, "assembly", json_from_text(assembly->name), "types", types,
                     "missing", json_from_texts(&set->gaps.missing));
}

static Text layouts_as_page(const LayoutSet *set, const Assembly *assembly, bool is_survey)
{
    json_t *document = layouts_as_json(set, assembly, !is_survey);
    char *title = text_printf("Layouts in %s", assembly->name);
    Text page = page_text("layout", title, document);
    free(title);
    json_decref(document);
    return page;
}

bool report_layouts(const LayoutSet *set, const Assembly *assembly, bool is_survey, const Output *output, Error *error)
{
    if (output->format == FORMAT_JSON) {
        json_t *document = layouts_as_json(set, assembly, true);
        bool is_written = output_write_json(output, document, error);
        json_decref(document);
        return is_written;
    }
    Text text = output->format == FORMAT_HTML ? layouts_as_page(set, assembly, is_survey)
                                              : layouts_as_text(set, is_survey, output);
    bool is_written = output_write(output, &text, error);
    free(text.bytes);
    return is_written;
}
