#include "cli/runtime_options.h"

#include "base/check.h"
#include "base/settings.h"
#include "base/text.h"
#include "vitro.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Keys past the printable characters have no short form. */
enum {
    OPTION_TIER = 0x100,
    OPTION_NO_CODE_CACHE,
    OPTION_GC_STRESS,
    OPTION_VERIFY_HEAP,
    OPTION_VERIFY_IR,
    OPTION_DUMP_IR,
    OPTION_DUMP_CODE,
    OPTION_NO_PASS,
    OPTION_OPTIMIZE_LIMIT,
    OPTION_LOG_COMPILES,
    OPTION_PERF_MAP,
};

#define PASS_AS_WORD(name, text) " " text
static const struct argp_option options[] = {
    {.doc = "How the program runs:", .group = 1},
    {"tier", OPTION_TIER, "TIER",
     .doc = "tiered (the default) optimises what is hot; baseline never optimises; optimized optimises the program's "
            "own methods before their first call"},
    {"no-code-cache", OPTION_NO_CODE_CACHE, .doc = "Neither reuse the optimised code of earlier runs nor keep any"},
    {"gc-stress", OPTION_GC_STRESS, "N", .doc = "Collect at every Nth allocation, moving all that may move"},
    {"verify-heap", OPTION_VERIFY_HEAP, .doc = "Check the heap at each collection"},
    {.doc = "Debugging vitro:", .group = 2},
    {"verify-ir", OPTION_VERIFY_IR, .doc = "Check the IR of each method"},
    {"dump-ir", OPTION_DUMP_IR, "GLOB", .doc = "Print the IR of the methods whose Namespace.Type::Method matches"},
    {"dump-code", OPTION_DUMP_CODE, "GLOB", .doc = "Print the machine code of the methods that match"},
    {"no-pass", OPTION_NO_PASS, "NAME",
     .doc = "Switch off an optimisation; may be repeated. One of:" PASSES(PASS_AS_WORD)},
    {"optimize-limit", OPTION_OPTIMIZE_LIMIT, "N", .doc = "Optimise only the first N methods"},
    {"log-compiles", OPTION_LOG_COMPILES, .doc = "Print a line for each method compiled or declined"},
    {"perf-map", OPTION_PERF_MAP, .doc = "Name compiled code for perf, in /tmp/perf-PID.map"},
    {0},
};
#undef PASS_AS_WORD

static const char *const tier_names[] = {
    [TIERING_TIERED] = "tiered", [TIERING_BASELINE] = "baseline", [TIERING_OPTIMIZED] = "optimized"};

#define PASS_AS_NAME(name, text) text,
static const char *const pass_names[] = {PASSES(PASS_AS_NAME)};
#undef PASS_AS_NAME

static _Noreturn void refuse(const char *option, const char *expected, const char *argument)
{
    vitro_complain(text_printf("--%s takes %s, not '%s'", option, expected, argument));
    exit(VITRO_EXIT_REFUSED);
}

static unsigned parse_choice(const char *option, const char *argument, const char *const *names, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (strcmp(argument, names[i]) == 0)
            return i;
    Text choices = {0};
    for (unsigned i = 0; i < count; i++)
        text_format(&choices, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", names[i]);
    refuse(option, choices.bytes, argument);
}

uint32_t parse_number(const char *option, const char *argument, uint32_t least)
{
    char *end;
    unsigned long long number = strtoull(argument, &end, 10);
    if (!isdigit((unsigned char)*argument) || *end || number < least || number > UINT32_MAX)
        refuse(option, text_printf("a whole number from %u to %u", least, UINT32_MAX), argument);
    return (uint32_t)number;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    (void)state;
    switch (key) {
    case OPTION_TIER: settings.tiering = parse_choice("tier", argument, tier_names, COUNT_OF(tier_names)); break;
    case ARGP_KEY_INIT: settings.uses_code_cache = true; break;
    case OPTION_NO_CODE_CACHE: settings.uses_code_cache = false; break;
    case OPTION_GC_STRESS: settings.gc_stress = parse_number("gc-stress", argument, 1); break;
    case OPTION_VERIFY_HEAP: settings.verify_heap = true; break;
    case OPTION_VERIFY_IR: settings.verify_ir = true; break;
    case OPTION_DUMP_IR: settings.dump_ir = argument; break;
    case OPTION_DUMP_CODE: settings.dump_code = argument; break;
    case OPTION_NO_PASS:
        settings.disabled_passes |= 1U << parse_choice("no-pass", argument, pass_names, PASS_COUNT);
        break;
    case OPTION_OPTIMIZE_LIMIT: settings.optimize_limit = parse_number("optimize-limit", argument, 0); break;
    case OPTION_LOG_COMPILES: settings.log_compiles = true; break;
    case OPTION_PERF_MAP: settings.perf_map = true; break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp runtime_options = {.options = options, .parser = parse_option};
