/* inspect/profile/profiler.h: counting what a run allocates. docs/profiler.md describes how. */
#pragma once

#include "inspect/profile/summary.h"
#include "inspect/profile/user_code.h"

typedef struct {
    UserCodeOptions user_code;
    Budgets budgets;
    bool counts_copies;

    /* Either may be NULL. */
    void (*started)(void);              /* Before any managed code. */
    void (*before_console_write)(void); /* It is called as a leaf, and keeps errno. */
} ProfilerOptions;

/* Takes every hook of vm/observer.h but `end`. Call it before the runtime starts. The options must last. */
void profiler_install(ProfilerOptions *options);

/* For Observer.end. It stops the world for good. */
const ProfileSummary *profiler_finish(void);
