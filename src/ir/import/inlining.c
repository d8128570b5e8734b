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
    DEEPEST = 16,
    BUDGET = 1500,
    REQUESTED_BUDGET = 4000,
};

static const float warm_weight = 0.02F, hot_weight = 0.2F;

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

static bool is_profitable(Importer *importer, Method *method, uint32_t size)
{
    size_t spent = importer->function->variables.count;
    bool fits = is_requested(method)
                    ? spent < REQUESTED_BUDGET && (importer->weight >= warm_weight || size <= WARM_SIZE)
                    : spent < BUDGET && size <= (importer->weight >= hot_weight    ? HOT_SIZE
                                                 : importer->weight >= warm_weight ? WARM_SIZE
                                                                                   : TRIVIAL_SIZE);
    if (!fits)
        return false;
    BodyShape shape = facts_shape(method, importer->arena);
    return shape == SHAPE_STRAIGHT || shape == SHAPE_BRANCHING || shape == SHAPE_LOOPING;
}

static bool is_being_read(const Importer *importer, const Method *method)
{
    for (const Frame *frame = importer->frame; frame; frame = frame->caller)
        if (frame->method == method)
            return true;
    return false;
}

static bool should_inline(Importer *importer, Method *method)
{
    enum {
        FORBIDDING = METHOD_IMPLEMENTATION_NO_INLINING | METHOD_IMPLEMENTATION_NO_OPTIMIZATION |
                     METHOD_IMPLEMENTATION_SYNCHRONIZED
    };
    uint32_t size = facts_of(method)->code_size, depth = importer->frame->depth;
    if (!size || method->implementation & FORBIDDING || method->attributes & METHOD_ATTRIBUTE_NEEDS_CALLER ||
        importer->is_dead || depth >= DEEPEST || !pass_is_enabled(PASS_INLINE) || is_being_read(importer, method) ||
        is_watched(method))
        return false;
    if (!is_optimizing(importer) || importer->builder.block->is_cold)
        return depth < TRIVIAL_DEPTH && is_trivial(importer, method, size);
    return is_trivial(importer, method, size) || is_profitable(importer, method, size);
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
    slots_enter_inlined(importer, frame);
    initialize_owner_on_entry(importer);
    labels_create(importer);
    flow_goto(importer, &frame->labels[0]);
    import_frame(importer);
    flow_enter(importer, &frame->exit);
    if (importer->is_dead) {
        importer->stack.count = frame->stack_base;
        push_unreached(importer, frame->signature->result);
    }
    importer->frame = frame->caller;
    importer->builder.origin = origin;
    return true;
}
