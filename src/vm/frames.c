#include "vm/frames.h"

bool frames_start(FrameLink *callee, StackFrame *frame)
{
    const CompiledCode *code = code_find(callee->return_address - 1);
    if (!code)
        return false;
    *frame = (StackFrame){code, code_site_at(code, callee->return_address), callee->return_address, callee->caller,
                          (void **)(callee + 1)};
    return true;
}

static bool is_filter(const StackFrame *frame)
{
    return frame->site && frame->site->in_filter;
}

/* A filter borrows its method's frame pointer, so it is the first frame of its stretch. */
bool frames_next(StackFrame *frame)
{
    return !is_filter(frame) && frames_start(frame->base, frame);
}

static void scan_words(RootVisitor *visitor, void **start, void **end)
{
    for (void **word = start; word < end; word++)
        visitor->visit(visitor, word, ROOT_CONSERVATIVE);
}

static void scan_slots(RootVisitor *visitor, FrameLink *base, FrameRoots roots)
{
    for (const FrameRoot *root = roots.items; root < roots.items + roots.count; root++)
        visitor->visit(visitor, (void **)((uint8_t *)base + root->offset), root->kind);
}

void frame_scan_roots(RootVisitor *visitor, const StackFrame *frame)
{
    if (frame->code->tier == TIER_OPTIMIZED) {
        scan_words(visitor, frame->top, (void **)frame->base);
        return;
    }
    if (!is_filter(frame))
        scan_slots(visitor, frame->base, frame->code->roots);
    if (!frame->site)
        return;
    scan_slots(visitor, frame->base, frame->site->roots);
    /* An optimised callee goes on reading its stack arguments where they lie. */
    scan_words(visitor, frame->top, frame->top + frame->site->argument_words);
}

/* AddressSanitizer forbids the gaps that it leaves between C's variables, so the visitor gets a copy of each word. */
__attribute__((no_sanitize_address)) static void scan_c_frames(RootVisitor *visitor, const PinnedFrames *pinned)
{
    for (void *const *word = (void *const *)pinned; word < (void *const *)pinned->end; word++)
        visitor->visit(visitor, &(void *){*word}, ROOT_CONSERVATIVE);
}

static void scan_thread(Thread *thread, void *context)
{
    RootVisitor *visitor = context;
    visitor->visit(visitor, (void **)&thread->exception, ROOT_REFERENCE);
    for (PinnedFrames *pinned = thread->pinned; pinned; pinned = pinned->previous)
        scan_c_frames(visitor, pinned);
    for (Transition *transition = thread->transition; transition; transition = transition->previous) {
        scan_words(visitor, transition->roots, transition->roots + transition->root_count);
        StackFrame frame;
        FRAMES_EACH (frame, &transition->link)
            frame_scan_roots(visitor, &frame);
    }
}

void frames_scan_roots(RootVisitor *visitor)
{
    threads_each(scan_thread, visitor);
}
