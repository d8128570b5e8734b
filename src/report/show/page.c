/* viewer/show/data.js describes the JSON. The long lists are written directly, as a tree of them would be far larger.
 */
#include "report/show/page.h"

#include "base/check.h"
#include "base/table.h"
#include "inspect/il/cil_text.h"
#include "inspect/names/generated_names.h"
#include "inspect/names/spelling.h"
#include "inspect/source_text.h"
#include "report/output.h"
#include "report/page.h"
#include "report/show/leaf_text.h"
#include "report/words.h"
#include "types/assembly.h"
#include "types/async.h"
#include "types/source.h"

#include <inttypes.h>
#include <string.h>

/* JavaScript's numbers are exact up to this. */
static const int64_t largest_number = 1LL << 53;

char *recording_stop_notice(void)
{
    const char *reason = recording.stop == STOP_STEPS
                             ? "the step limit. Raise it with --steps, or start later with --from"
                         : recording.stop == STOP_SIZE  ? "where it reached its limit of size. Start later with --from"
                         : recording.stop == STOP_STACK ? "as a thread's stack was nearly full"
                                                        : NULL;
    return reason
               ? text_printf("Recording stopped after %u steps, %s. The program went on.", recording.step_count, reason)
               : NULL;
}

char *recording_symbols_notice(void)
{
    if (assembly_pdb(recording.program))
        return NULL;
    return text_printf("%s has no PDB, so each step is a CIL instruction, and locals have no names.",
                       basename(recording.program->path));
}

/* Methods and their sources */

typedef struct {
    json_t *files, *numbers; /* The second gives each path's index in the first. */
} Files;

static json_int_t file_number(Files *files, Assembly *assembly, Token document)
{
    char *path = pdb_document_name(assembly_pdb(assembly), document);
    if (!json_object_get(files->numbers, path)) {
        const SourceText *source = source_text_of(assembly, path);
        json_t *lines = source ? json_array() : json_null();
        for (uint32_t index = 0; source && index < source->line_count; index++)
            json_array_append_new(lines, json_from_text(source->lines[index]));
        json_object_set_new_nocheck(files->numbers, path, json_integer((json_int_t)json_array_size(files->files)));
        /* A page is passed around, so it leaves out the folders. */
        json_array_append_new(files->files, json_pack("{s:o,s:o,s:b}", "name", json_from_text(file_name(path)), "lines",
                                                      lines, "hasChanged", source && source->has_changed));
    }
    json_int_t number = json_integer_value(json_object_get(files->numbers, path));
    free(path);
    return number;
}

static json_t *describe_points(const UserMethod *user, Files *files)
{
    json_t *points = json_array();
    VECTOR_EACH (point, &user->points)
        if (point->line)
            json_array_append_new(points, json_pack("{s:i,s:I,s:i,s:i,s:i,s:i}", "offset", point->offset, "file",
                                                    file_number(files, user->method->owner->assembly, point->document),
                                                    "line", point->line, "column", point->column, "endLine",
                                                    point->end_line, "endColumn", point->end_column));
    return points;
}

static json_t *describe_code(const Method *method)
{
    json_t *code = json_array();
    Arena arena = {0};
    Error error = {0};
    MethodBody body = {0};
    method_read_body(method, &arena, &body, &error);
    for (CilInstruction instruction = {0}; cil_decode(body.code, instruction.next, &instruction);) {
        Text text = {0};
        cil_append_instruction(&text, (CilContext){method->owner->assembly->image, method->token}, body.code,
                               &instruction);
        json_array_append_new(code, json_pack("[i,o]", instruction.offset, json_from_owned(text.bytes)));
    }
    error_clear(&error);
    arena_free(&arena);
    return code;
}

static void describe_method(json_t *shape, const UserMethod *user, Files *files)
{
    json_object_update_new(shape, json_pack("{s:o,s:o,s:b}", "points", describe_points(user, files), "code",
                                            describe_code(user->method), "isFresh", user->is_fresh));
    VECTOR_EACH (variable, &user->variables)
        json_object_update_new(
            json_array_get(json_object_get(shape, "members"), (size_t)(variable - user->variables.items)),
            json_pack("{s:b,s:s*}", "isArgument", variable->is_argument, "passing", variable->passing));
}

/* Shapes */

static const char *role_of(Type *type)
{
    return type_is_closure(type)                                          ? "closure"
           : type_is_iterator(type)                                       ? "iterator"
           : type_is_state_machine(type)                                  ? "state machine"
           : type_is_delegate(type)                                       ? "delegate"
           : generated_name_parse(type->name).letter == GENERATED_CLOSURE ? "plumbing"
                                                                          : NULL;
}

/* A continuation belongs to its method. */
static bool belongs_to_library(const Type *type)
{
    const Method *continued = type_continued_method(type);
    return (continued ? continued->owner : type)->assembly->is_framework && !type_is_array(type);
}

static json_t *describe_shape(const Shape *shape)
{
    json_t *members = json_array();
    VECTOR_EACH (member, &shape->members)
        json_array_append_new(members,
                              json_pack("{s:o,s:i,s:i,s:i,s:o*}", "name", json_from_text(member->name), "shape",
                                        member->shape->number, "offset", member->offset, "leaf", member->first_leaf,
                                        "isHidden", member->is_hidden ? json_true() : NULL));
    json_t *described =
        json_pack("{s:s,s:o,s:i,s:i,s:o}", "kind", shape_kind_name(shape->kind), "name", json_from_text(shape->name),
                  "size", shape->size, "leafCount", (int)shape->leaves.count, "members", members);
    Type *type = shape->type;
    if (type && !shape_is_leaf(shape))
        json_object_update_new(described,
                               json_pack("{s:I,s:s*,s:s*}", "address", (json_int_t)(uintptr_t)type, "role",
                                         role_of(type), "library", belongs_to_library(type) ? type->name : NULL));
    return described;
}

static json_t *describe_shapes(Files *files)
{
    json_t *described = json_array();
    VECTOR_EACH (shape, &shapes)
        json_array_append_new(described, describe_shape(*shape));
    VECTOR_EACH (thing, &recording.things) {
        json_t *shape = thing->method ? json_array_get(described, thing->shape->number) : NULL;
        if (shape && !json_object_get(shape, "code"))
            describe_method(shape, thing->method, files);
    }
    return described;
}

/* The long lists */

/* With the comma that precedes it. printf would take most of the time of writing a page. */
static void append_number(Text *text, int64_t number)
{
    char digits[sizeof ",-9223372036854775808"], *first = digits + sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--first = '-';
    *--first = ',';
    text_append_bytes(text, first, (size_t)(digits + sizeof digits - first));
}

static json_t *describe_particulars(const Thing *thing)
{
    json_t *particulars = json_object();
    if (thing->callers) {
        json_t *names = json_array();
        for (uint32_t index = 0; index < thing->callers->count && index < MOST_CALLERS_NAMED; index++)
            json_array_append_new(names, json_from_owned(spell_method(thing->callers->methods[index])));
        json_object_update_new(particulars,
                               json_pack("{s:o,s:i}", "callers", names, "callerCount", thing->callers->count));
    }
    if (thing->bounds) {
        json_t *bounds = json_array();
        for (uint32_t index = 0; index < 2U * thing->shape->type->rank; index++)
            json_array_append_new(bounds, json_integer(thing->bounds[index]));
        json_object_set_new(particulars, "bounds", bounds);
    }
    if (thing->owner)
        json_object_set_new(particulars, "owner", json_integer(thing->owner));
    return particulars;
}

static void append_things(Text *text)
{
    text_append(text, "[null");
    for (const Thing *thing = recording.things.items + 1; thing < recording.things.items + recording.things.count;
         thing++) {
        const int64_t numbers[] = {thing->shape->number, thing->number, thing->value_count,    thing->length,
                                   (int64_t)thing->size, thing->thread, thing->is_made_by_user};
        for (size_t index = 0; index < COUNT_OF(numbers); index++)
            append_number(text, numbers[index]);
        bool has_particulars = thing->callers || thing->bounds || thing->owner;
        text_append(text, has_particulars ? "," : ",0");
        if (has_particulars)
            json_append(text, describe_particulars(thing), JSON_COMPACT);
    }
    text_append(text, "]");
}

static json_t *describe_leaf(const Shape *shape, uint64_t bits)
{
    Text words = {0}, hex = {0};
    leaf_text_append(&words, shape, bits);
    json_t *described = json_stringn(words.bytes, words.length);
    free(words.bytes);
    if (shape->kind == SHAPE_CHARACTERS)
        return described;
    const uint8_t *bytes = shape->kind == SHAPE_DECIMAL ? ((const Blob *)bits)->bytes : (const uint8_t *)&bits;
    for (uint32_t index = 0; index < shape->size; index++)
        text_format(&hex, "%02x", bytes[index]);
    return json_pack("{s:o,s:o}", "text", described, "bytes", json_from_owned(hex.bytes));
}

/* What is neither zero, a small whole number, a reference nor a Target is an index into `constants`. So is a note. */
typedef struct {
    const void *shape_or_site;
    uint64_t bits;
    size_t index;
} Constant;

typedef struct {
    Text *text;
    json_t *constants;
    Table known;
    Arena arena;
} ChangeWriter;

static bool is_constant(const void *item, const void *key)
{
    const Constant *constant = item, *wanted = key;
    return constant->shape_or_site == wanted->shape_or_site && constant->bits == wanted->bits;
}

/* That of a new constant is the next, and the caller must add it. */
static size_t constant_index(ChangeWriter *writer, const void *shape_or_site, uint64_t bits)
{
    Constant wanted = {shape_or_site, bits, json_array_size(writer->constants)};
    uint32_t hash = hash_mix(hash_mix(0, (uintptr_t)shape_or_site), bits);
    const Constant *found = table_find(&writer->known, hash, is_constant, &wanted);
    if (!found)
        table_insert(&writer->known, hash, memcpy(ARENA_NEW(&writer->arena, Constant), &wanted, sizeof wanted));
    return found ? found->index : wanted.index;
}

static size_t leaf_index(ChangeWriter *writer, const Shape *shape, uint64_t bits)
{
    size_t index = constant_index(writer, shape, bits);
    if (index == json_array_size(writer->constants))
        json_array_append_new(writer->constants, describe_leaf(shape, bits));
    return index;
}

static void append_leaf(ChangeWriter *writer, const Leaf *leaf, uint64_t bits)
{
    int64_t number;
    Target target = target_unpack(bits);
    if (!leaf || !bits || leaf->shape->kind == SHAPE_REFERENCE)
        append_number(writer->text, (int64_t)bits);
    else if (leaf->shape->kind == SHAPE_INTEGER && leaf_integer(leaf->shape, bits, &number) &&
             number < largest_number && number > -largest_number)
        append_number(writer->text, number);
    else if (leaf->shape->kind == SHAPE_POINTER && target.id)
        text_format(writer->text, ",[%u,%u]", target.id, target.offset);
    else
        text_format(writer->text, ",\"%zu\"", leaf_index(writer, leaf->shape, bits));
}

static json_t *describe_note(const Note *note)
{
    static const char *const kinds[] = {[NOTE_COPY] = "copy", [NOTE_CAST] = "cast", [NOTE_UNBOX] = "unbox"};
    const NoteSite *site = note->site;
    Type *type = site->type;
    return json_pack("{s:s,s:o,s:o,s:o,s:i,s:b,s:o,s:b,s:b}", "kind", kinds[site->kind], "from",
                     json_from_text(site->from), "to", json_from_text(site->to), "type",
                     json_from_owned(type ? spell_type(type) : NULL), "size", type ? type->size : 0, "isStruct",
                     type && type->storage == STORAGE_STRUCT, "actual",
                     json_from_owned(note->actual ? spell_type(note->actual) : NULL), "isBoxed",
                     note->actual && note->actual->is_value_type, "fails", note->fails);
}

/* A site that says the same again shares its constant. */
static size_t note_index(ChangeWriter *writer, const Note *note)
{
    size_t index = constant_index(writer, note->site, (uintptr_t)note->actual);
    if (index == json_array_size(writer->constants))
        json_array_append_new(writer->constants, describe_note(note));
    return index;
}

static void append_ids(Text *text, const Ids *ids)
{
    text_append(text, ",[");
    VECTOR_EACH (id, ids)
        text_format(text, id == ids->items ? "%u" : ",%u", *id);
    text_append(text, "]");
}

static void append_output(Text *text, const Text *output)
{
    size_t length;
    uint16_t *units = text_to_utf16(output->bytes, output->length, &length);
    text_append(text, ",");
    json_append(text,
                describe_leaf(&(Shape){.kind = SHAPE_CHARACTERS},
                              (uintptr_t)&(Blob){(const uint8_t *)units, length * sizeof *units}),
                JSON_COMPACT);
    free(units);
}

static void append_change(ChangeWriter *writer, const Change *change)
{
    append_number(writer->text, change->thing);
    append_number(writer->text, change->key);
    if (change->key >= 0)
        append_leaf(writer, thing_leaf(&recording.things.items[change->thing], (uint32_t)change->key), change->value);
    else if (change->key == KEY_HOLDS || change->key == KEY_UNASSIGNED)
        append_ids(writer->text, (const Ids *)change->value);
    else if (change->key == KEY_OUTPUT)
        append_output(writer->text, (const Text *)change->value);
    else if (change->key == KEY_NOTE)
        append_number(writer->text, (int64_t)note_index(writer, (const Note *)change->value));
    else
        append_number(writer->text, (int64_t)change->value);
}

static json_t *describe_zeroes(void)
{
    json_t *zeroes = json_array();
    VECTOR_EACH (shape, &shapes) {
        Text text = {0};
        if ((*shape)->kind == SHAPE_SCALAR)
            leaf_text_append(&text, *shape, 0);
        json_array_append_new(zeroes, json_from_owned(text.bytes));
    }
    return zeroes;
}

static json_t *describe_run(const char *title)
{
    return json_pack("{s:o,s:o,s:o,s:b,s:s,s:i}", "title", json_from_text(title), "stopNotice",
                     json_from_owned(recording_stop_notice()), "symbolsNotice",
                     json_from_owned(recording_symbols_notice()), "lacksOutput", recording.lacks_output, "ending",
                     ending_name(recording.ending), "status", recording.status);
}

static char *make_json(const char *title)
{
    Text text = {0};
    ChangeWriter writer = {.text = &text, .constants = json_array()};
    text_append(&text, "{\"changes\":[null");
    VECTOR_EACH (change, &recording.changes)
        append_change(&writer, change);
    text_append(&text, "],\"things\":");
    append_things(&text);
    Files files = {json_array(), json_object()};
    text_append(&text, ",\"shapes\":");
    json_append(&text, describe_shapes(&files), JSON_COMPACT);
    const struct {
        const char *key;
        json_t *value;
    } parts[] = {{"zeroes", describe_zeroes()},
                 {"files", files.files},
                 {"constants", writer.constants},
                 {"run", describe_run(title)}};
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        text_format(&text, ",\"%s\":", parts[index].key);
        json_append(&text, parts[index].value, JSON_COMPACT);
    }
    text_append(&text, "}");
    json_decref(files.numbers);
    table_free(&writer.known);
    arena_free(&writer.arena);
    return text.bytes;
}

Text recording_page(const char *title)
{
    return page_of_json("show", title, make_json(title));
}
