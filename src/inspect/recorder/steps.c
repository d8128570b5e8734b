/* A recording's life: what happens between steps, a step, and the end. */
#include "base/text.h"
#include "gc/control.h"
#include "gc/gc_handle.h"
#include "inspect/recorder/recorder.h"
#include "types/cast.h"
#include "types/loader.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

/* An audit reads every thing and searches the library's objects, so it finds what no card tells of. Its cost is counted
 * in leaves. A short run can afford one at each step, and a long one gets them less often as its heap grows. */
enum { FIRST_CREDIT = 8000000, CREDIT_PER_STEP = 60 };

enum { STACK_RESERVE = 96 << 10, MOST_NOTES_PER_STEP = 8, MOST_EARLIER_OUTPUT = 16 << 10 };

Recording recording;
RecordingOptions recording_options;
Signals *signals;

static _Atomic enum { WAITING, RECORDING, STOPPED } phase;
static GcStatistics last_statistics;
static VECTOR(Object *) earlier_objects;
static int64_t credit = FIRST_CREDIT;

/* What the probes have left for the next step. */
static struct {
    pthread_mutex_t lock;
    VECTOR(GcHandle *) allocations;
    VECTOR(Change) notes;
    Text output;
    size_t output_total;
} pending = {.lock = PTHREAD_MUTEX_INITIALIZER};

void record_change(uint32_t thing, int32_t key, uint64_t value)
{
    if (!recording_is_full())
        VECTOR_PUSH(&recording.changes, (Change){thing, key, value});
}

bool recording_is_full(void)
{
    return recording.changes.count >= RECORDING_MOST_CHANGES || recording.things.count >= RECORDING_MOST_THINGS ||
           recording.blob_bytes >= RECORDING_MOST_TEXT;
}

/* Between steps */

void probe_claim(Object *object_or_null)
{
    if (object_or_null && phase == WAITING && !near_is_data(object_or_null) && !is_made_by_user(object_or_null))
        object_mark_early(object_or_null);
}

void probe_allocation(Object *object)
{
    if (phase == WAITING)
        object_mark_early(object);
    if (phase != RECORDING)
        return;
    gc_set_tag(object, TAG_MADE_BY_USER);
    pthread_mutex_lock(&pending.lock);
    VECTOR_PUSH(&pending.allocations, gc_handle_new(GC_HANDLE_WEAK_LONG, object));
    pthread_mutex_unlock(&pending.lock);
}

static bool fails(const NoteSite *site, Type *actual)
{
    if (site->kind == NOTE_COPY)
        return false;
    Type *underlying = type_nullable_underlying(site->type);
    if (!actual)
        return site->kind == NOTE_UNBOX && !underlying;
    if (underlying)
        return actual != underlying;
    return site->kind == NOTE_CAST ? !type_can_cast(actual, site->type) : !type_can_unbox(actual, site->type);
}

void probe_note(const NoteSite *site, const Object *object_or_null)
{
    Type *actual = object_or_null ? object_or_null->type : NULL;
    Note note = {site, actual, fails(site, actual)};
    bool tells_nothing = site->kind == NOTE_CAST || (!actual && (site->kind == NOTE_UNBOX || !site->type));
    pthread_mutex_lock(&pending.lock);
    if (note.fails || (!tells_nothing && pending.notes.count < MOST_NOTES_PER_STEP))
        VECTOR_PUSH(&pending.notes,
                    (Change){current_thread.id, KEY_NOTE, (uintptr_t)memory_duplicate(&note, sizeof note)});
    pthread_mutex_unlock(&pending.lock);
}

/* Of what is written before recording begins, the end is kept. */
static void drop_early_output(Text *output)
{
    if (output->length < 2 * MOST_EARLIER_OUTPUT)
        return;
    memmove(output->bytes, output->bytes + output->length - MOST_EARLIER_OUTPUT, MOST_EARLIER_OUTPUT + 1);
    output->length = pending.output_total = MOST_EARLIER_OUTPUT;
    recording.lacks_output = true;
}

void probe_output(const char *bytes, int32_t count)
{
    if (count <= 0 || phase == STOPPED)
        return;
    int saved = errno;
    pthread_mutex_lock(&pending.lock);
    size_t room = RECORDING_MOST_OUTPUT - pending.output_total, kept = (size_t)count < room ? (size_t)count : room;
    text_append_bytes(&pending.output, bytes, kept);
    pending.output_total += kept;
    recording.lacks_output |= kept < (size_t)count;
    if (phase == WAITING)
        drop_early_output(&pending.output);
    pthread_mutex_unlock(&pending.lock);
    errno = saved;
}

/* A step. The world is stopped, so no probe is running. */

static void take_allocations(void)
{
    VECTOR_EACH (handle, &pending.allocations) {
        thing_of_object((*handle)->target);
        gc_handle_free(*handle);
    }
    pending.allocations.count = 0;
}

static void take_events(void)
{
    VECTOR_EACH (note, &pending.notes)
        record_change(note->thing, note->key, note->value);
    pending.notes.count = 0;
    if (pending.output.length) {
        record_change(0, KEY_OUTPUT, (uintptr_t)memory_duplicate(&pending.output, sizeof(Text)));
        pending.output = (Text){0};
    }
}

static bool follow_collections(void)
{
    GcStatistics now = gc_statistics();
    int oldest = GC_OLDEST_GENERATION;
    while (oldest >= 0 && now.counts[oldest] == last_statistics.counts[oldest])
        oldest--;
    last_statistics = now;
    if (oldest < 0)
        return false;
    record_change(0, KEY_COLLECTION, (uint64_t)oldest);
    things_follow_collection();
    return true;
}

static void gather_users_object(Object *object, void *context)
{
    (void)context;
    if (is_made_by_user(object))
        VECTOR_PUSH(&earlier_objects, object);
}

static int compare_ages(const void *a, const void *b)
{
    return (int)tag_number(*(Object *const *)a) - (int)tag_number(*(Object *const *)b);
}

static void begin(void)
{
    phase = RECORDING;
    signals->is_recording = true;
    last_statistics = gc_statistics();
    VECTOR_PUSH(&recording.things, (Thing){0});
    gc_each_object(gather_users_object, NULL);
    VECTOR_SORT(&earlier_objects, compare_ages);
    VECTOR_EACH (object, &earlier_objects)
        thing_of_earlier_object(*object);
    VECTOR_FREE(&earlier_objects);
}

static void read_memory(bool is_at_step, bool must_audit)
{
    bool has_moved = follow_collections();
    stacks_walk(is_at_step);
    statics_update();
    take_allocations();
    stacks_read();
    things_read_marked();
    credit += CREDIT_PER_STEP;
    bool audits = credit > 0 || must_audit;
    if (audits || has_moved)
        credit -= (int64_t)things_read_every_one();
    things_read_new();
    if (audits)
        credit -= (int64_t)library_find_holds();
}

static void stop(StopReason reason)
{
    recording.stop = reason;
    signals->is_recording = false;
    phase = STOPPED;
}

static bool is_stack_nearly_full(void)
{
    size_t size = (size_t)(current_thread.stack_high - current_thread.stack_low);
    return (size_t)((uint8_t *)__builtin_frame_address(0) - current_thread.stack_low) <
           (STACK_RESERVE < size / 2 ? STACK_RESERVE : size / 2);
}

static void take_step(StepKind kind, const Object *exception_or_null)
{
    size_t start = recording.changes.count;
    bool is_last = kind == STEP_END || recording_options.is_one_moment;
    uint32_t thrown = 0;
    read_memory(kind == STEP_LINE || kind == STEP_RETURN, is_last);
    if (exception_or_null) {
        thrown = thing_of_object(exception_or_null);
        things_read_new();
        record_change(current_thread.id, KEY_THROWN, thrown);
    }
    take_events();
    if (recording_is_full()) {
        recording.changes.count = recording.step_count ? start : 0;
        stop(STOP_SIZE);
        return;
    }
    recording.thread = kind == STEP_END && recording.ending == ENDING_SIGNAL ? recording.thread : current_thread.id;
    record_change(recording.thread, KEY_STEP, kind);
    recording.step_count++;
    if (is_last)
        stop(kind == STEP_END ? STOP_ENDED : STOP_MOMENT);
    else if (recording.step_count == recording_options.most_steps)
        stop(STOP_STEPS);
    else if (is_stack_nearly_full())
        stop(STOP_STACK);
}

/* The end of the process waits here for a report that another thread has begun. */
static bool finish(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool is_finished, has_succeeded;
    pthread_mutex_lock(&lock);
    if (!is_finished)
        has_succeeded = recording_options.finish();
    is_finished = true;
    pthread_mutex_unlock(&lock);
    return has_succeeded;
}

static void step(StepKind kind, bool may_begin, const Handle *exception_or_null)
{
    int saved = errno;
    threads_stop_world();
    loader_lock(); /* The loader then runs none of the program's handlers for the types that a step needs. */
    if (may_begin && phase == WAITING)
        begin();
    if (phase == RECORDING)
        take_step(kind, exception_or_null ? handle_get(*exception_or_null) : NULL);
    loader_unlock();
    threads_resume_world();
    if (phase == STOPPED)
        finish();
    errno = saved;
}

void probe_step(uint32_t kind)
{
    if (phase != STOPPED)
        step(kind & ~STEP_BEGINS, kind & STEP_BEGINS, NULL);
}

/* The observer */

static void start(Method *main)
{
    recording.program = main->owner->assembly;
    if (recording_options.file) {
        start_line_check(recording.program);
        return;
    }
    threads_stop_world();
    begin();
    threads_resume_world();
}

static void thrown(Handle exception, uintptr_t catcher)
{
    if (phase == RECORDING && stacks_reach_user(catcher))
        step(STEP_THROW, false, &exception);
}

static int end(Ending ending, int status)
{
    if (phase != STOPPED) {
        recording.ending = ending;
        recording.status = status;
    }
    step(STEP_END, false, NULL);
    return finish() ? status : recording_options.failure_status;
}

void recording_arrange(const RecordingOptions *options)
{
    Error error = {0};
    if (!near_start(&error))
        options->refuse("%s", error.message);
    recording_options = *options;
    signals = near_allocate(sizeof(Signals));
    things_start();
    watcher = probe_watcher;
    observer = (Observer){.start = start, .instrument = marks_add, .thrown = thrown, .end = end};
}
