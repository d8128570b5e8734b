#include "cli/runtime_options.h"

#include "base/settings.h"
#include "cli/messages.h"
#include "vitro.h"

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

static void set_option(const char *name, const char *value)
{
    const VitroError *error = vitro_set_option(name, value);
    if (error)
        complain_and_exit("--%s", error->message);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    (void)state;
    if (key == ARGP_KEY_INIT || key == OPTION_NO_CODE_CACHE) {
        set_option("code-cache", key == ARGP_KEY_INIT ? "on" : "off");
        return 0;
    }
    for (const struct argp_option *option = options; option->doc; option++) {
        if (option->name && option->key == key) {
            set_option(option->name, argument ? argument : "on");
            return 0;
        }
    }
    return ARGP_ERR_UNKNOWN;
}

const struct argp runtime_options = {.options = options, .parser = parse_option};
