#include "vm/lookahead.h"

#include "base/container.h"
#include "base/settings.h"
#include "codegen/store.h"
#include "ir/watch.h"
#include "vm/compile.h"
#include "vm/forecast.h"
#include "vm/icu.h"
#include "vm/method_list.h"
#include "vm/method_state.h"
#include "vm/observer.h"
#include "vm/processor.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { MOST_METHODS = 1 << 15, NOT_READ = -1 };

/* The list is written again if the number of methods has changed by more than one in so many. */
enum { TOLERANCE = 8 };

/* What precedes the list. */
typedef struct {
    uint32_t method_count, uses_icu;
} Header;

static Text name;
static bool has_icu;
static Method *_Atomic called[MOST_METHODS];
static atomic_size_t called_count;
static _Atomic int64_t listed_count = NOT_READ;
static atomic_bool listed_icu, is_guessing;

/* Adds the forecasts of the methods from `seen` on, and gives the number that have been seen then. */
static size_t learn_from_calls(Guesses *guesses, size_t seen)
{
    for (Method *method; seen < MOST_METHODS && (method = called[seen]); seen++)
        guesses_add(guesses, state_of(method)->forecast, 1);
    return seen;
}

static int64_t nanoseconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Gives the time that the thread waited for a processor, less half of the time that it had one. */
static int64_t follow_guess(Guesses *guesses, Guess guess)
{
    int64_t start = nanoseconds_of(CLOCK_MONOTONIC), own_start = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
    compile_ahead(guess.method);
    guesses_add(guesses, state_of(guess.method)->forecast, guess.chance);
    int64_t own = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) - own_start;
    return nanoseconds_of(CLOCK_MONOTONIC) - start - own - own / 2;
}

/* Most guesses are wrong, so it gives up if no processor is spare.
 * Compiles no more methods than the program has called, and ends once that has called no new one for a while. */
static void guess_ahead(void)
{
    enum { NAP_MICROSECONDS = 200, MOST_NAPS = 200, MOST_WAITING_NANOSECONDS = 1000000 };
    assembly_loading_is_barred = true;
    Guesses guesses = {0};
    int64_t waiting = 0;
    for (size_t seen = 0, compiled = 0, naps = 0; naps < MOST_NAPS && waiting < MOST_WAITING_NANOSECONDS;) {
        seen = learn_from_calls(&guesses, seen);
        Guess guess;
        if (compiled >= seen || !guesses_take(&guesses, &guess)) {
            usleep(NAP_MICROSECONDS);
            naps++;
        } else if (!state_of(guess.method)->is_taken) {
            waiting += follow_guess(&guesses, guess);
            compiled++;
            naps = 0;
        }
    }
    is_guessing = false;
    VECTOR_FREE(&guesses);
}

static void look_ahead(void)
{
    near_use_own_stretches();
    Text saved = {0};
    const Header *header = store_read(&name, &saved) ? (const Header *)saved.bytes : NULL;
    listed_icu = !header || header->uses_icu;
    listed_count = header ? (int64_t)header->method_count : 0;
    is_guessing = !listed_count;
    if (has_icu && listed_icu)
        icu_load_early();
    if (is_guessing)
        guess_ahead();
    else if (header)
        method_list_visit_backwards((Blob){(const uint8_t *)(header + 1), saved.length - sizeof *header},
                                    compile_ahead);
    free(saved.bytes);
}

/* What watches the compiler expects to see only the methods that run. */
static bool is_wanted(void)
{
    return settings.uses_code_cache && settings.tiering == TIERING_TIERED && !settings.dump_ir && !settings.dump_code &&
           !observer.instrument && !watcher.is_watched && !watcher.mark && processor_count() > 1;
}

void lookahead_start(const Assembly *program, bool may_load_icu)
{
    if (!is_wanted())
        return;
    /* If memory runs out during the load, glibc's dlclose() keeps its lock, and other threads would hang. */
    has_icu = may_load_icu && address_space_limit() == SIZE_MAX;
    is_guessing = true;
    near_use_own_stretches(); /* So that the two threads do not take turns at one counter. */
    Blob version_id = image_guid(program->image, token_make(TABLE_MODULE, 1), MODULE_VERSION_ID);
    text_format(&name, "methods of %s ", program->name);
    if (version_id.size)
        text_append_bytes(&name, (const char *)version_id.bytes, version_id.size);
    static const CompilerThread thread = {"vitro lookahead", look_ahead};
    compile_start_thread(&thread);
}

bool lookahead_is_guessing(void)
{
    return is_guessing;
}

void lookahead_note_first_call(Method *method)
{
    size_t index = called_count++;
    if (index < MOST_METHODS)
        atomic_store_explicit(&called[index], method, memory_order_release);
}

void lookahead_finish(void)
{
    int64_t listed = listed_count, count = called_count < MOST_METHODS ? (int64_t)called_count : MOST_METHODS;
    if (assembly_order_matters)
        count = 0;
    if (listed == NOT_READ || (llabs(count - listed) <= listed / TOLERANCE && listed_icu == icu_is_used()))
        return;
    Header header = {(uint32_t)count, icu_is_used()};
    Text saved = {0};
    text_append_bytes(&saved, (const char *)&header, sizeof header);
    method_list_write(called, (size_t)count, &saved);
    store_write(&name, &saved);
    free(saved.bytes);
}
