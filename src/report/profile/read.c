/* report/profile/read.c: opening a saved profile, and refusing one that is damaged. */
#include "base/file.h"
#include "inspect/source_text.h"
#include "report/profile/document.h"

#include <string.h>

/* Counts stay this far below the largest integer, so that reports can add and scale them. */
static const int64_t LARGEST_COUNT = INT64_C(1) << 55;

typedef struct {
    const json_t *document;
    char *fault; /* The first. */
} Checker;

static void expect(Checker *checker, bool holds, const char *list, size_t index, const char *key)
{
    if (!holds && !checker->fault)
        checker->fault = text_printf("%s[%zu] has no valid \"%s\"", list, index, key);
}

static size_t size_of(const Checker *checker, const char *list)
{
    return json_array_size(json_object_get(checker->document, list));
}

static bool is_below(const json_t *object, const char *key, int64_t end)
{
    return json_is_integer(json_object_get(object, key)) && number_in(object, key) >= 0 && number_in(object, key) < end;
}

static bool is_null_or_below(const json_t *object, const char *key, size_t end)
{
    return json_is_null(json_object_get(object, key)) || is_below(object, key, (int64_t)end);
}

/* The lists of keys end with NULL. */
static void check_list(Checker *checker, const char *list, const char *const *texts, const char *const *numbers)
{
    if (!json_is_array(json_object_get(checker->document, list)) && !checker->fault)
        checker->fault = text_printf("it has no list \"%s\"", list);
    EACH_IN (item, checker->document, list)
        for (const char *const *key = texts; *key; key++)
            expect(checker, json_is_string(json_object_get(item, *key)), list, item_index, *key);
    for (const char *const *key = numbers; *key; key++) {
        int64_t left = LARGEST_COUNT;
        EACH_IN (item, checker->document, list) {
            expect(checker, is_below(item, *key, left), list, item_index, *key);
            left -= checker->fault ? 0 : number_in(item, *key);
        }
    }
}

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define AMOUNT_KEYS "count", "bytes", "survived", "survived_bytes", "alive", "alive_bytes"

static void check_lists(Checker *checker)
{
    check_list(checker, "sites", KEYS("file", "method", "kind", "type", "full_type", "cause", "fix"),
               KEYS("line", AMOUNT_KEYS));
    check_list(checker, "types", KEYS("kind", "type"), KEYS(AMOUNT_KEYS));
    check_list(checker, "frames", KEYS("file", "method"), KEYS("line"));
    check_list(checker, "calls", KEYS(NULL), KEYS("frame"));
    check_list(checker, "paths", KEYS(NULL), KEYS("site", AMOUNT_KEYS));
    check_list(checker, "budgets", KEYS("method", "unit", "verdict"), KEYS("used"));
    check_list(checker, "timeline", KEYS(NULL), KEYS("before", "after", "collections"));
    check_list(checker, "notes", KEYS(NULL), KEYS(NULL));
    if (json_object_get(checker->document, "copies"))
        check_list(checker, "copies", KEYS("file", "method", "type", "reason", "cause", "fix"),
                   KEYS("line", "count", "bytes"));
}

static void check_indices(Checker *checker)
{
    int64_t sites = (int64_t)size_of(checker, "sites");
    EACH_IN (call, checker->document, "calls") {
        expect(checker, is_null_or_below(call, "caller", call_index), "calls", call_index, "caller");
        expect(checker, is_below(call, "frame", (int64_t)size_of(checker, "frames")), "calls", call_index, "frame");
    }
    EACH_IN (path, checker->document, "paths") {
        expect(checker, is_null_or_below(path, "call", size_of(checker, "calls")), "paths", path_index, "call");
        expect(checker, is_below(path, "site", sites), "paths", path_index, "site");
    }
    EACH_IN (budget, checker->document, "budgets")
        EACH_IN (share, budget, "shares")
            expect(checker, is_below(share, "site", sites), "budgets", budget_index, "shares");
}

static char *find_fault(const json_t *document)
{
    Checker checker = {document, NULL};
    check_lists(&checker);
    check_indices(&checker);
    if (!checker.fault && !is_below(json_object_get(document, "total"), "bytes", LARGEST_COUNT))
        checker.fault = text_printf("it has no \"total\"");
    return checker.fault;
}

static bool check(const json_t *document, const char *path, Error *error)
{
    if (number_in(document, "format") > PROFILE_FORMAT)
        return error_set(error, ERROR_NOT_SUPPORTED,
                         "'%s' is in format %lld, newer than the %d that this vitro reads; use a newer vitro", path,
                         (long long)number_in(document, "format"), PROFILE_FORMAT);
    if (number_in(document, "format") < 1 || strcmp(text_in(document, "command"), "profile") != 0)
        return error_set(error, ERROR_BAD_IMAGE,
                         "'%s' is not a saved profile; make one with vitro profile -o NAME.json", path);
    char *fault = find_fault(document);
    if (fault)
        error_set(error, ERROR_BAD_IMAGE, "'%s' is damaged: %s", path, fault);
    free(fault);
    return !fault;
}

/* An editor or PowerShell may have given it a byte order mark, or made it UTF-16. */
json_t *profile_read(const char *path, Error *error)
{
    Text bytes = {0};
    if (!file_read(path, &bytes, error))
        return NULL;
    char *text = source_text_decode((Blob){(const uint8_t *)bytes.bytes, bytes.length});
    json_error_t failure;
    json_t *document = json_loads(text, 0, &failure);
    if (!document && text[strspn(text, " \t\r\n")] == '{')
        error_set(error, ERROR_BAD_IMAGE, "'%s' is damaged at line %d: %s", path, failure.line, failure.text);
    else if (!document)
        error_set(error, ERROR_BAD_IMAGE,
                  "'%s' is damaged, or is not JSON; save a profile with vitro profile -o NAME.json", path);
    free(text);
    free(bytes.bytes);
    if (document && check(document, path, error))
        return document;
    json_decref(document);
    return NULL;
}
