/* Which locals that the compiler made fields of a closure or a state machine have not been assigned yet.
 *
 * An object has no room for flags, and may be older than the recording. So the method's place tells: C# reads no local
 * before it is assigned, so one has no value until the method first mentions it. */
#include "base/table.h"
#include "inspect/flow/body_flow.h"
#include "inspect/names/generated_names.h"
#include "inspect/recorder/recorder.h"
#include "types/assembly.h"
#include "types/source.h"

#include <string.h>

typedef struct {
    const Field *field;
    uint32_t start; /* Where its life begins, or earlier. */
    uint32_t limit; /* Up to this offset, nothing can have assigned it. */
} HoistedLocal;

typedef struct {
    int32_t state;
    uint32_t offset;
} Pause;

/* Permanent. */
typedef struct {
    Method *method;
    VECTOR(HoistedLocal) locals;
    VECTOR(Pause) pauses;
} Hoisting;

typedef struct {
    Hoisting *hoisting;
    Arena arena;
    VECTOR(const Method *) visited;
    uint32_t offset; /* In the hoisting's method. */
} Reader;

/* Reading a method */

/* The number in "<total>5__2" counts the PDB's scopes from 1. */
static uint32_t scope_start(const Method *method, const Field *field)
{
    const Image *pdb = assembly_pdb(method->owner->assembly);
    const char *suffix = generated_name_parse(field->name).suffix;
    size_t index = strtoul(suffix + strspn(suffix, "_"), NULL, 10) - 1;
    Blob scopes = pdb ? pdb_custom_information(pdb, method->token, PDB_HOISTED_SCOPES) : (Blob){0};
    uint32_t start_and_length[2] = {0};
    if (index < scopes.size / sizeof start_and_length)
        memcpy(start_and_length, scopes.bytes + index * sizeof start_and_length, sizeof start_and_length);
    return start_and_length[0];
}

static void add_local(Reader *reader, const Field *field, uint32_t start)
{
    VECTOR_EACH (local, &reader->hoisting->locals)
        if (local->field == field)
            return;
    VECTOR_PUSH(&reader->hoisting->locals, (HoistedLocal){field, start, UINT32_MAX});
}

/* Its other fields hold `this` and outer closures. */
static void add_captured_locals(Reader *reader, Type *closure_or_null, uint32_t start)
{
    if (!closure_or_null || !type_is_closure(closure_or_null) || !known_loaded(closure_or_null))
        return;
    FieldList fields = type_fields(closure_or_null);
    for (const Field *field = fields.items; field < fields.items + fields.count; field++)
        if (!strchr(field->name, '<'))
            add_local(reader, field, start);
}

static void find_locals(Reader *reader, const BodyFlow *flow)
{
    FieldList fields = type_fields(flow->method->owner);
    for (const Field *field = fields.items; field < fields.items + fields.count; field++)
        if (generated_name_parse(field->name).letter == GENERATED_HOISTED_LOCAL)
            add_local(reader, field, scope_start(flow->method, field));
    for (uint32_t index = 0; index < flow->local_count; index++)
        if (flow->locals[index].type && flow->locals[index].type->is_value_type)
            add_captured_locals(reader, flow->locals[index].type, 0);
    EACH_STEP (step, flow)
        if (step_is(step, CIL_NEW_OBJECT))
            add_captured_locals(reader, step_type(flow, step), step->instruction.offset);
}

static bool is_unvisited_function(const Reader *reader, const Method *method)
{
    VECTOR_EACH (visited, &reader->visited)
        if (*visited == method->definition)
            return false;
    char letter = generated_name_parse(method->name).letter;
    return letter == GENERATED_LAMBDA || letter == GENERATED_LOCAL_FUNCTION;
}

/* Naming a lambda or a local function mentions all that it does. */
static void note_mentions(Reader *reader, const BodyFlow *flow, const Step *step)
{
    const Field *field = step_field(flow, step);
    VECTOR_EACH (local, &reader->hoisting->locals)
        if (local->field == field && local->limit == UINT32_MAX)
            local->limit = reader->offset;
    Method *function = step_method(flow, step);
    if (!function || !is_unvisited_function(reader, function))
        return;
    VECTOR_PUSH_IN(&reader->arena, &reader->visited, function->definition);
    const BodyFlow *inner = body_flow_read(function, &reader->arena);
    if (inner)
        EACH_STEP (inner_step, inner)
            note_mentions(reader, inner, inner_step);
}

/* A loop that goes round a mention, but not round the local's whole life, may have assigned it by the next pass. */
static void note_loops(Hoisting *hoisting, const BodyFlow *flow, const CilInstruction *branch)
{
    for (uint32_t index = 0; index < branch->target_count; index++) {
        int64_t head = cil_target(flow->body.code, branch, index);
        VECTOR_EACH (local, &hoisting->locals)
            if (local->start < head && head <= local->limit && local->limit <= branch->offset)
                local->limit = (uint32_t)head - 1;
    }
}

static void note_pause(Hoisting *hoisting, const BodyFlow *flow, const Step *step)
{
    const Field *field = step_is(step, CIL_STORE_FIELD) ? step_field(flow, step) : NULL;
    const Step *state =
        field && !strcmp(field->name, STATE_FIELD_NAME) ? step_source(flow, step_operand(step, 1)) : NULL;
    if (step_is(state, CIL_INT32))
        VECTOR_PUSH(&hoisting->pauses, (Pause){(int32_t)state->instruction.integer, step->instruction.offset});
}

static void read_method(Hoisting *hoisting)
{
    Reader reader = {.hoisting = hoisting};
    const BodyFlow *flow = body_flow_read(hoisting->method, &reader.arena);
    if (flow)
        find_locals(&reader, flow);
    if (flow && hoisting->locals.count)
        EACH_STEP (step, flow) {
            reader.offset = step->instruction.offset;
            note_mentions(&reader, flow, step);
            note_loops(hoisting, flow, &step->instruction);
            note_pause(hoisting, flow, step);
        }
    arena_free(&reader.arena);
}

static bool is_of_method(const void *hoisting, const void *method)
{
    return ((const Hoisting *)hoisting)->method == method;
}

static const Hoisting *hoisting_of(Method *method)
{
    static Table known;
    Hoisting *hoisting = table_find(&known, method->stable_hash, is_of_method, method);
    if (!hoisting) {
        hoisting = memory_duplicate(&(Hoisting){.method = method}, sizeof(Hoisting));
        table_insert(&known, method->stable_hash, hoisting);
        read_method(hoisting);
    }
    return hoisting;
}

/* Applying it */

/* Adds the leaves of a closure or a machine, which start at `first`. False if it has none of the method's locals. */
static bool add_unassigned(Ids *leaves, const Hoisting *hoisting, const Shape *holder, uint32_t first, uint32_t offset)
{
    bool has_locals = false;
    VECTOR_EACH (local, &hoisting->locals) {
        if (local->field->owner != holder->type)
            continue;
        has_locals = true;
        if (offset > local->limit || local->limit == UINT32_MAX)
            continue;
        VECTOR_EACH (member, &holder->members)
            for (uint32_t leaf = 0; member->offset == local->field->offset && leaf < member->shape->leaves.count;
                 leaf++)
                VECTOR_PUSH(leaves, first + member->first_leaf + leaf);
    }
    return has_locals;
}

/* A state machine holds its method's closures. */
static void update_object(uint32_t id, const Hoisting *hoisting, uint32_t offset)
{
    const Shape *shape = thing_at(id)->shape;
    if (!id || shape->kind != SHAPE_OBJECT)
        return;
    Ids leaves = {0};
    if (add_unassigned(&leaves, hoisting, shape, 0, offset))
        thing_set_unassigned(id, &leaves);
    VECTOR_FREE(&leaves);
    if (shape->type != hoisting->method->owner || !type_is_state_machine(shape->type))
        return;
    VECTOR_EACH (member, &shape->members)
        if (member->shape->kind == SHAPE_REFERENCE && type_is_closure(member->shape->type))
            update_object(known_id(*(const Object *const *)(thing_at(id)->data + member->offset)), hoisting, offset);
}

void hoisted_follow_frame(uint32_t id)
{
    const Shape *shape = thing_at(id)->shape;
    const Hoisting *hoisting = hoisting_of(thing_at(id)->method->method);
    if (!hoisting->locals.count)
        return;
    Ids leaves = {0};
    VECTOR_EACH (member, &shape->members)
        if (member->shape->kind == SHAPE_REFERENCE)
            update_object((uint32_t)thing_at(id)->values[member->first_leaf], hoisting, thing_at(id)->offset);
        else
            add_unassigned(&leaves, hoisting, member->shape, member->first_leaf, thing_at(id)->offset);
    thing_set_unassigned(id, &leaves);
    VECTOR_FREE(&leaves);
}

/* A state that the method never sets is one that it starts in. */
static uint32_t offset_of_state(const Hoisting *hoisting, int32_t state)
{
    if (state == STATE_FINISHED)
        return type_is_iterator(hoisting->method->owner) ? 0 : UINT32_MAX;
    uint32_t offset = 0;
    VECTOR_EACH (pause, &hoisting->pauses)
        offset = pause->state == state ? pause->offset : offset;
    return offset;
}

void hoisted_meet_thing(uint32_t id)
{
    Type *type = thing_at(id)->shape->type;
    if (thing_at(id)->shape->kind != SHAPE_OBJECT || type->assembly->is_framework || !type_is_state_machine(type))
        return;
    Method *body = type_find_method(type, "MoveNext", 0);
    const Field *field = type_find_field(type, STATE_FIELD_NAME);
    int32_t state = field ? *(const int32_t *)(thing_at(id)->data + field->offset) : STATE_RUNNING;
    if (body && state != STATE_RUNNING)
        update_object(id, hoisting_of(body), offset_of_state(hoisting_of(body), state));
}
