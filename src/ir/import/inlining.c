/* Inlining: whether to, and importing the callee in place. */
#include "base/settings.h"
#include "ir/import/importer.h"
#include "ir/watch.h"

/* Sizes are bytes of CIL. The budget counts the function's IR variables, which LLVM's time follows. */
enum {
    TRIVIAL_SIZE = 24,
    TRIVIAL_REQUESTED_SIZE = 48,
    TRIVIAL_DEPTH = 3,
    WARM_SIZE = 64,
    HOT_SIZE = 200,
    HOTTEST_SIZE = 600,
    DEEPEST = 16,
    RECURSION_BUDGET = 400,
    BUDGET = 1500,
    REQUESTED_BUDGET = 4000,
};

static const float warm_weight = 0.02F, hot_weight = 0.2F, looping_weight = 1.5F;

static bool is_requested(const Method *method)
{
    return method->implementation & METHOD_IMPLEMENTATION_AGGRESSIVE_INLINING;
}

/* What is cheaper to read again at each call than to compile and call. */
static bool is_trivial(Importer *importer, Method *method, uint32_t size)
{
    if (size > (is_requested(method) ? TRIVIAL_REQUESTED_SIZE : TRIVIAL_SIZE))
        return false;
    BodyShape shape = facts_shape(method, importer->arena);
    return shape == SHAPE_STRAIGHT || (shape == SHAPE_BRANCHING && is_requested(method));
}

/* Whether some other place in the function runs over `ratio` times as often. */
static bool is_outweighed(const Importer *importer, float ratio)
{
    return importer->weight * ratio < importer->greatest_weight;
}

static bool is_among_hottest(const Importer *importer, float ratio)
{
    return importer->greatest_weight > 0 && !is_outweighed(importer, ratio);
}

/* Calls are met in the order of the CIL, so those that run far less often than others must leave room for them. */
static bool is_within_budget(const Importer *importer, const Method *method)
{
    enum { MINOR_RATIO = 50, MINOR_SHARE = 3, MAJOR_RATIO = 10 };
    size_t budget = is_requested(method) ? REQUESTED_BUDGET : BUDGET;
    if (is_outweighed(importer, MINOR_RATIO))
        budget /= MINOR_SHARE;
    else if (importer->weight >= looping_weight && is_among_hottest(importer, MAJOR_RATIO))
        budget += BUDGET;
    return importer->function->variables.count < budget;
}

static uint32_t largest_size(const Importer *importer, const Method *method)
{
    enum { HOTTEST_RATIO = 4 };
    if (is_requested(method))
        return importer->weight >= warm_weight ? UINT32_MAX : WARM_SIZE;
    if (importer->weight >= looping_weight && is_among_hottest(importer, HOTTEST_RATIO))
        return HOTTEST_SIZE;
    return importer->weight >= hot_weight ? HOT_SIZE : importer->weight >= warm_weight ? WARM_SIZE : TRIVIAL_SIZE;
}

static bool is_profitable(Importer *importer, Method *method, uint32_t size)
{
    if (size > largest_size(importer, method) || !is_within_budget(importer, method))
        return false;
    BodyShape shape = facts_shape(method, importer->arena);
    if (shape == SHAPE_PROTECTED)
        return importer->weight >= hot_weight && regions_have_room(importer, MOST_INLINED_CLAUSES);
    return shape == SHAPE_STRAIGHT || shape == SHAPE_BRANCHING || shape == SHAPE_LOOPING;
}

/* Most calls of a recursive method are for its simplest case, which then needs none. */
static bool recurses_too_far(const Importer *importer, Method *method, uint32_t size)
{
    uint32_t copies = 0;
    for (const Frame *frame = importer->frame; frame; frame = frame->caller)
        copies += frame->method == method;
    if (!copies)
        return false;
    return !is_optimizing(importer) || method != importer->function->method || copies > (size <= WARM_SIZE ? 2U : 1U) ||
           importer->function->variables.count > RECURSION_BUDGET ||
           facts_shape(method, importer->arena) >= SHAPE_LOOPING;
}

static bool should_inline(Importer *importer, Method *method)
{
    enum {
        FORBIDDING = METHOD_IMPLEMENTATION_NO_INLINING | METHOD_IMPLEMENTATION_NO_OPTIMIZATION |
                     METHOD_IMPLEMENTATION_SYNCHRONIZED
    };
    uint32_t size = facts_of(method)->code_size, depth = importer->frame->depth;
    if (!size || method->implementation & FORBIDDING || method->attributes & METHOD_ATTRIBUTE_NEEDS_CALLER ||
        importer->is_dead || depth >= DEEPEST || !pass_is_enabled(PASS_INLINE) ||
        recurses_too_far(importer, method, size) || is_watched(method) || !async_allows_inlining(importer, method) ||
        (watcher.forbids_inlining && watcher.forbids_inlining(method)))
        return false;
    if (!is_optimizing(importer) || importer->builder.block->is_cold)
        return depth < TRIVIAL_DEPTH && is_trivial(importer, method, size);
    return is_trivial(importer, method, size) || is_profitable(importer, method, size);
}

/* The call is nothing beside its loops, which get better registers in a function of their own and are compiled once. */
static bool runs_long(Importer *importer, const Frame *frame)
{
    enum { LONG_RUN = 1000 };
    return frame->scan.loop_count && !is_requested(frame->method) && blocks_per_call(importer, frame) >= LONG_RUN;
}

static void import_in_place(Importer *importer, Frame *frame)
{
    slots_enter_inlined(importer, frame);
    initialize_owner_on_entry(importer);
    labels_create(importer);
    regions_create(importer);
    flow_goto(importer, &frame->labels[0]);
    import_frame(importer);
    async_finish_frame(importer);
    regions_finish(importer);
    flow_enter(importer, &frame->exit);
    if (importer->is_dead) {
        importer->stack.count = frame->stack_base;
        push_unreached(importer, frame->signature->result);
    }
}

/* The arguments have been prepared. */
bool try_inline(Importer *importer, Method *method)
{
    if (!should_inline(importer, method))
        return false;
    IrOrigin origin = importer->builder.origin;
    Frame *frame = frame_new(importer, method);
    importer->frame = frame;
    if (!scan_body(method, importer->arena, &frame->scan, importer->error))
        import_fail(importer);
    bool is_inlined = !runs_long(importer, frame);
    if (is_inlined)
        import_in_place(importer, frame);
    importer->frame = frame->caller;
    importer->builder.origin = origin;
    return is_inlined;
}
