#include "report/profile/progress.h"

#include "gc/control.h"
#include "report/words.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { FIRST_MICROSECONDS = 1000000, PERIOD_MICROSECONDS = 250000, QUIET_NANOSECONDS = 200000000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_shown, is_stopped, shares_terminal;
static uint64_t last_write;

static void erase(void)
{
    if (is_shown)
        (void)fputs("\033[K", stderr);
    is_shown = false;
}

/* The cursor is saved and restored, and the line may not wrap meanwhile. */
static void draw(uint64_t allocated, const GcStatistics *collector)
{
    int64_t collections = (int64_t)collector->counts[0];
    (void)fprintf(stderr, "\0337\033[?7l vitro: %.0f s, %s allocated, %s collection%s\033[K\033[?7h\0338",
                  (double)(gc_nanoseconds() - collector->start_nanoseconds) / 1e9, figure_size((int64_t)allocated).text,
                  figure_grouped(collections).text, plural(collections, "s"));
    is_shown = true;
}

/* A program that allocates nothing may be waiting for the user to type, and one in the background is not watched. */
static void *keep_drawing(void *unused)
{
    usleep(FIRST_MICROSECONDS);
    for (uint64_t earlier = gc_total_allocated_bytes();;) {
        usleep(PERIOD_MICROSECONDS);
        uint64_t allocated = gc_total_allocated_bytes();
        GcStatistics collector = gc_statistics();
        pid_t foreground = tcgetpgrp(STDERR_FILENO);
        pthread_mutex_lock(&lock);
        bool is_quiet = !shares_terminal || gc_nanoseconds() - last_write > QUIET_NANOSECONDS;
        if (!is_stopped && allocated != earlier && is_quiet && (foreground <= 0 || foreground == getpgrp()))
            draw(allocated, &collector);
        else
            erase();
        pthread_mutex_unlock(&lock);
        earlier = allocated;
    }
    return unused;
}

void progress_start(void)
{
    pthread_t thread;
    shares_terminal = isatty(STDOUT_FILENO);
    (void)pthread_create(&thread, NULL, keep_drawing, NULL);
}

void progress_hide(void)
{
    int saved = errno;
    pthread_mutex_lock(&lock);
    erase();
    last_write = gc_nanoseconds();
    pthread_mutex_unlock(&lock);
    errno = saved;
}

void progress_stop(void)
{
    pthread_mutex_lock(&lock);
    erase();
    is_stopped = true;
    pthread_mutex_unlock(&lock);
}
