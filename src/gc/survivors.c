/* gc/survivors.c: tells the watcher of each object that has come through its first collection.
 * It looks only afterwards, so the loops that copy and mark know nothing of it. */
#include "gc/collection.h"
#include "gc/fixed.h"
#include "gc/watch.h"

static Spans copied;

void survivors_note_copies(Span copies)
{
    if (gc_watcher.survived && span_size(copies))
        VECTOR_PUSH(&copied, copies);
}

void survivors_report_one(Object *object)
{
    ObjectHeader *header = object_header(object);
    if (header->collector & HEADER_SURVIVED)
        return;
    header->collector |= HEADER_SURVIVED;
    gc_watcher.survived(object);
}

static void report(Object *object, void *unused)
{
    (void)unused;
    survivors_report_one(object);
}

void survivors_report(void)
{
    if (collection.generation == GC_OLDEST_GENERATION) {
        space_walk(report, NULL);
        fixed_walk(report, NULL);
        return;
    }
    VECTOR_EACH (pin, &collection.pins)
        survivors_report_one(pin->object);
    VECTOR_EACH (span, &copied)
        for (const uint8_t *start = span->start; start < span->end; start += object_size(object_starting_at(start)))
            survivors_report_one(object_starting_at(start));
    copied.count = 0;
}
