/* Showing a watched method's instructions to the watcher (ir/watch.h). */
#include "ir/watch.h"

#include "ir/import/importer.h"
#include "types/source.h"

Watcher watcher;

void watch_begin(Importer *importer)
{
    const Frame *frame = importer->frame;
    if (!is_watched(frame->method))
        return;
    uint32_t count = frame->argument_count + frame->local_count;
    WatchedSlot *slots = ARENA_ARRAY(importer->arena, WatchedSlot, count);
    for (uint32_t index = 0; index < count; index++) {
        const Slot *slot = &frame->slots[index];
        slots[index] =
            (WatchedSlot){slot->type, slot->kind == SLOT_MEMORY && slot->value.operand.kind == OPERAND_VARIABLE};
    }
    importer->watch = watcher.begin(&importer->builder, slots, count);
}

/* The watcher is shown what a method returns, so that box is made now too. */
static bool needs_box(const Importer *importer)
{
    const Frame *frame = importer->frame;
    bool is_generic = frame->scope.type_arguments.count || frame->scope.method_arguments.count;
    return frame->instruction.op == CIL_RETURN || (!is_generic && assembly_is_debug(frame->scope.assembly));
}

void watch_instruction(Importer *importer)
{
    const Frame *frame = importer->frame;
    if (frame->caller || importer->is_dead)
        return;
    WatchedStack stack = {.depth = (uint32_t)importer->stack.count,
                          .starts_block = frame->scan.block_numbers[frame->instruction.offset] != 0};
    if (stack.depth) {
        Value top = *peek(importer, 0);
        if (top.is_deferred_box && !watcher.is_passive && needs_box(importer))
            *peek(importer, 0) = top = make_box(importer, top);
        stack.top = top.is_deferred_box ? ir_none : top.operand;
        stack.storage = top.storage;
        stack.type = top.type;
    }
    watcher.before(importer->watch, &frame->instruction, &stack);
}
