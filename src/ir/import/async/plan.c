/* The layout of a method's continuations. As on CoreCLR, one layout serves all of its awaits, so that a method which
 * suspends again can use the continuation that it was resumed from.
 *
 * The first import of the whole method makes it. A later one may read an await that this one has folded away, but can
 * then never reach it. */
#include "ir/import/async/async.h"
#include "ir/stubs.h"
#include "ir/watch.h"
#include "metadata/pdb.h"
#include "types/assembly.h"
#include "types/async.h"
#include "types/source.h"

enum { WORD = 8 };

/* CoreLib's ContinuationFlags. A member's index counts words from the last of Continuation's own. */
enum { FLAG_ON_POOL = 1, FLAG_AS_TASK = 8 };
enum { EXECUTION_CONTEXT_SHIFT = 4, CONTEXT_SHIFT = 6, EXCEPTION_SHIFT = 8, RESULT_SHIFT = 11 };

typedef struct {
    Importer *importer;
    Plan *plan;
    uint32_t slot_count, size;
    VECTOR(uint32_t) references;
} Planner;

static Method *resumer_of(Method *method)
{
    return stub_for(STUB_RESUMER, async_declared(method));
}

static bool is_empty(const Type *type)
{
    FieldList fields = type_fields(type);
    for (uint32_t index = 0; index < fields.count; index++)
        if (fields.items[index].home == FIELD_INSTANCE)
            return false;
    return !type->has_opaque_bytes;
}

/* What cannot lie in the heap is zero once the method has resumed. */
static bool can_keep(const Type *type)
{
    return type->storage == STORAGE_STRUCT ? !type_is_byref_like(type) && !is_empty(type)
                                           : type->storage != STORAGE_BYREF && type->storage != STORAGE_VOID;
}

static Type *type_on_stack(Value value)
{
    switch (storage_widened(value.storage)) {
    case STORAGE_I32: return core.int32;
    case STORAGE_I64: return core.int64;
    case STORAGE_F32: return core.float32;
    case STORAGE_F64: return core.float64;
    case STORAGE_REFERENCE: return core.object;
    case STORAGE_BYREF: return type_byref_to(core.uint8);
    default: return value.type;
    }
}

static bool is_protected(const MethodBody *body, uint32_t offset)
{
    for (const BodyClause *clause = body->clauses; clause < body->clauses + body->clause_count; clause++)
        if (offset >= clause->try_start && offset < clause->try_end)
            return true;
    return false;
}

static void describe_point(const Planner *planner, SuspensionPoint *point, const Await *await)
{
    const Frame *frame = planner->importer->frame;
    *point = (SuspensionPoint){.resume_info = {ir_host.method_address(resumer_of(frame->method)), &point->place},
                               .place = {async_declared(frame->method), await->site.offset},
                               .site = await->site,
                               .is_protected = is_protected(&frame->scan.body, await->site.offset),
                               .result = {sized_type(planner->importer, await->site.result), 0},
                               .stack = near_allocate(await->depth * sizeof(Member)),
                               .depth = await->depth,
                               .keeps_slot = near_allocate(planner->slot_count * sizeof(bool))};
    for (uint32_t index = 0; index < await->depth; index++)
        point->stack[index].type = type_on_stack(await->stack[index]);
}

/* Code that is meant to be looked at keeps all of its variables. */
static void choose_slots(Planner *planner)
{
    Plan *plan = planner->plan;
    const Frame *frame = planner->importer->frame;
    bool keeps_all = is_watched(frame->method) || assembly_is_debug(frame->scope.assembly);
    if (!keeps_all)
        find_live_slots(planner->importer, plan->points, plan->point_count);
    for (SuspensionPoint *point = plan->points; point < plan->points + plan->point_count; point++) {
        for (uint32_t slot = 0; slot < planner->slot_count; slot++) {
            point->keeps_slot[slot] = (keeps_all || point->keeps_slot[slot]) && can_keep(frame->slots[slot].type);
            if (point->keeps_slot[slot])
                plan->slots[slot].type = frame->slots[slot].type;
        }
    }
}

static void place(Planner *planner, Member *member, Type *type, uint32_t alignment)
{
    Arena *arena = planner->importer->arena;
    *member = (Member){type, (uint32_t)align_up(planner->size, alignment)};
    planner->size = member->offset + value_size(type);
    if (type->storage == STORAGE_REFERENCE)
        VECTOR_PUSH_IN(arena, &planner->references, member->offset);
    for (uint32_t index = 0; type->storage == STORAGE_STRUCT && index < type->references.count; index++)
        VECTOR_PUSH_IN(arena, &planner->references, member->offset + type->references.offsets[index]);
}

/* They come first, since the flags have few bits for their indexes. */
static void place_contexts(Planner *planner)
{
    Plan *plan = planner->plan;
    place(planner, &plan->execution_context, core.object, WORD);
    for (const SuspensionPoint *point = plan->points; point < plan->points + plan->point_count; point++) {
        if (point->site.continuing == CONTINUE_ON_CONTEXT && !plan->context.offset)
            place(planner, &plan->context, core.object, WORD);
        if (point->is_protected && !plan->exception.offset)
            place(planner, &plan->exception, core.object, WORD);
    }
}

static bool are_held_alike(const Type *first, const Type *second)
{
    return first->storage == STORAGE_STRUCT ? first == second
                                            : storage_widened(first->storage) == storage_widened(second->storage);
}

static void place_results(Planner *planner)
{
    Plan *plan = planner->plan;
    for (SuspensionPoint *point = plan->points; point < plan->points + plan->point_count; point++) {
        const SuspensionPoint *first = plan->points;
        while (!are_held_alike(first->result.type, point->result.type))
            first++;
        if (first != point || point->result.type->storage == STORAGE_VOID) {
            point->result.offset = first->result.offset;
            continue;
        }
        place(planner, &point->result, point->result.type, WORD);
        if (storage_widened(point->result.type->storage) == STORAGE_I32)
            planner->size = point->result.offset + sizeof(int32_t);
    }
}

static uint32_t alignment_of(const Type *type)
{
    if (type->storage != STORAGE_STRUCT)
        return value_size(type);
    return type->alignment < WORD ? type->alignment : WORD;
}

static void place_aligned(Planner *planner, Member *members, uint32_t count, uint32_t alignment)
{
    for (Member *member = members; member < members + count; member++)
        if (member->type && can_keep(member->type) && alignment_of(member->type) == alignment)
            place(planner, member, member->type, alignment);
}

static void place_values(Planner *planner)
{
    Plan *plan = planner->plan;
    for (uint32_t alignment = WORD; alignment; alignment /= 2) {
        place_aligned(planner, plan->slots, planner->slot_count, alignment);
        for (SuspensionPoint *point = plan->points; point < plan->points + plan->point_count; point++)
            place_aligned(planner, point->stack, point->depth, alignment);
    }
}

static uint32_t index_of(Member member)
{
    return member.offset ? (member.offset - type_continuation()->field_bytes) / WORD + 1 : 0;
}

/* CoreLib adds the flag for the context that it captures. */
static uint32_t flags_of(const Plan *plan, const SuspensionPoint *point)
{
    static const uint32_t first_flags[] = {
        [CONTINUE_AS_TASK] = FLAG_AS_TASK, [CONTINUE_ON_POOL] = FLAG_ON_POOL, [CONTINUE_ON_CONTEXT] = 0};
    Continuing continuing = point->site.continuing;
    return first_flags[continuing] | index_of(plan->execution_context) << EXECUTION_CONTEXT_SHIFT |
           (continuing == CONTINUE_ON_CONTEXT ? index_of(plan->context) << CONTEXT_SHIFT : 0) |
           (point->is_protected ? index_of(plan->exception) << EXCEPTION_SHIFT : 0) |
           index_of(point->result) << RESULT_SHIFT;
}

static void lay_out(Planner *planner)
{
    Plan *plan = planner->plan;
    const Type *base = type_continuation();
    planner->size = base->field_bytes;
    for (uint32_t index = 0; index < base->references.count; index++)
        VECTOR_PUSH_IN(planner->importer->arena, &planner->references, base->references.offsets[index]);
    place_contexts(planner);
    place_results(planner);
    place_values(planner);
    for (SuspensionPoint *point = plan->points; point < plan->points + plan->point_count; point++)
        point->flags = flags_of(plan, point);
}

static const char *argument_name(const Method *method, uint32_t slot)
{
    const Image *image = method->owner->assembly->image;
    uint32_t sequence = slot + method_is_static(method);
    return sequence ? image_string(image, image_parameter(image, method->token, sequence), PARAM_NAME) : "this";
}

/* One without a name in the source gets that of a temporary in a state machine. */
static const char *local_name(const Plan *plan, const Method *method, uint32_t index)
{
    Assembly *assembly = method->owner->assembly;
    const Image *pdb = assembly->is_framework ? NULL : assembly_pdb(assembly);
    const char *name = NULL;
    for (uint32_t point = 0; pdb && !name && point < plan->point_count; point++)
        name = pdb_local_name(pdb, method->token, index, plan->points[point].site.offset);
    return name ? name : "<>s__1";
}

static Type *make_type(const Planner *planner)
{
    const Frame *frame = planner->importer->frame;
    FieldList fields = {ARENA_ARRAY(planner->importer->arena, Field, planner->slot_count), 0};
    for (uint32_t slot = 0; slot < planner->slot_count; slot++) {
        Member member = planner->plan->slots[slot];
        if (!member.offset)
            continue;
        const char *name = slot < frame->argument_count
                               ? argument_name(frame->method, slot)
                               : local_name(planner->plan, frame->method, slot - frame->argument_count);
        fields.items[fields.count++] = (Field){.name = name, .offset = member.offset, .type = member.type};
    }
    OffsetList references = {planner->references.items, (uint32_t)planner->references.count};
    return type_derive_continuation(
        &(ContinuationLayout){async_declared(frame->method), planner->size, references, fields});
}

/* A background thread may have been refused an assembly, and so have missed an await. */
static const Plan *make_plan(Importer *importer)
{
    const Frame *frame = importer->frame;
    if (loader_refusal_count() != frame->async->refusals) {
        error_set_default(importer->error, ERROR_FILE_NOT_FOUND);
        import_fail(importer);
    }
    Plan *plan = near_allocate(sizeof(Plan));
    Planner planner = {.importer = importer, .plan = plan, .slot_count = frame->argument_count + frame->local_count};
    plan->slots = near_allocate(planner.slot_count * sizeof(Member));
    plan->points = near_allocate(frame->async->awaits.count * sizeof(SuspensionPoint));
    VECTOR_EACH (await, &frame->async->awaits)
        describe_point(&planner, &plan->points[plan->point_count++], await);
    choose_slots(&planner);
    lay_out(&planner);
    plan->type = make_type(&planner);
    return plan;
}

/* An inlined frame, a loop entry or a resumer reads only some of the awaits. Of racing threads the first wins. */
const Plan *plan_of(Importer *importer)
{
    const Frame *frame = importer->frame;
    Method *declared = async_declared(frame->method);
    const Plan *_Atomic *plan = &facts_of(resumer_of(declared))->plan;
    if (*plan)
        return *plan;
    if (!frame->caller && !importer->loop_entry && !frame->async->is_resumer)
        atomic_compare_exchange_strong(plan, &(const Plan *){NULL}, make_plan(importer));
    else if (!ir_import(importer->arena, method_is_async_helper(declared) ? declared : async_variant(declared), NULL,
                        importer->error))
        import_fail(importer);
    return *plan;
}
