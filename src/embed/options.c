#include "embed/options.h"

#include "base/check.h"
#include "base/settings.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name, *value;
    Error *error;
} Given;

/* These give 0 after a failure. */

static unsigned read_choice(Given given, const char *const *names, unsigned count)
{
    for (unsigned index = 0; index < count; index++)
        if (strcmp(given.value, names[index]) == 0)
            return index;
    Text choices = {0};
    for (unsigned index = 0; index < count; index++)
        text_format(&choices, "%s%s", index == 0 ? "" : index + 1 < count ? ", " : " or ", names[index]);
    error_set(given.error, ERROR_ARGUMENT, "%s takes %s, not '%s'", given.name, choices.bytes, given.value);
    free(choices.bytes);
    return 0;
}

static uint32_t read_number(Given given, uint32_t least)
{
    char *end;
    unsigned long long number = strtoull(given.value, &end, 10);
    if (isdigit((unsigned char)*given.value) && !*end && number >= least && number <= UINT32_MAX)
        return (uint32_t)number;
    error_set(given.error, ERROR_ARGUMENT, "%s takes a whole number from %u to %u, not '%s'", given.name, least,
              UINT32_MAX, given.value);
    return 0;
}

static bool *find_switch(Settings *changed, const char *name)
{
    const struct {
        const char *name;
        bool *setting;
    } switches[] = {
        {"code-cache", &changed->uses_code_cache}, {"verify-heap", &changed->verify_heap},
        {"verify-ir", &changed->verify_ir},        {"log-compiles", &changed->log_compiles},
        {"perf-map", &changed->perf_map},
    };
    for (size_t index = 0; index < COUNT_OF(switches); index++)
        if (strcmp(name, switches[index].name) == 0)
            return switches[index].setting;
    return NULL;
}

static void change(Settings *changed, Given given)
{
#define PASS_AS_NAME(name, text) text,
    static const char *const passes[] = {PASSES(PASS_AS_NAME)};
#undef PASS_AS_NAME
    static const char *const tiers[] = {
        [TIERING_TIERED] = "tiered", [TIERING_BASELINE] = "baseline", [TIERING_OPTIMIZED] = "optimized"};
    static const char *const states[] = {[false] = "off", [true] = "on"};
    bool *is_on = find_switch(changed, given.name);
    if (is_on)
        *is_on = read_choice(given, states, COUNT_OF(states));
    else if (strcmp(given.name, "tier") == 0)
        changed->tiering = read_choice(given, tiers, COUNT_OF(tiers));
    else if (strcmp(given.name, "no-pass") == 0)
        changed->disabled_passes |= 1U << read_choice(given, passes, COUNT_OF(passes));
    else if (strcmp(given.name, "gc-stress") == 0)
        changed->gc_stress = read_number(given, 1);
    else if (strcmp(given.name, "optimize-limit") == 0)
        changed->optimize_limit = read_number(given, 0);
    else if (strcmp(given.name, "dump-ir") == 0)
        changed->dump_ir = text_printf("%s", given.value);
    else if (strcmp(given.name, "dump-code") == 0)
        changed->dump_code = text_printf("%s", given.value);
    else
        error_set(given.error, ERROR_ARGUMENT, "There is no option '%s'.", given.name);
}

bool option_set(const char *name, const char *value, Error *error)
{
    Settings changed = settings;
    change(&changed, (Given){name, value, error});
    if (!error_is_set(error))
        settings = changed;
    return !error_is_set(error);
}
