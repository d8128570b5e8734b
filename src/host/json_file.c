#include "host/json_file.h"

#include "base/file.h"
#include "base/reserve.h"

#include <string.h>
#include <unistd.h>

static json_malloc_t allocate_plainly;

static void *allocate_with_reserve(size_t size)
{
    void *block;
    while (!(block = allocate_plainly(size)) && reserve_lend(size))
        continue;
    return block;
}

/* A host may use Jansson too, so this keeps its functions, and never ends the process. */
void json_use_reserve(void)
{
    if (allocate_plainly)
        return;
    json_free_t release;
    json_get_alloc_funcs(&allocate_plainly, &release);
    json_set_alloc_funcs(allocate_with_reserve, release);
}

char *json_file_beside(const char *assembly, const char *suffix)
{
    return text_printf("%.*s%s", (int)(path_extension(assembly) - assembly), assembly, suffix);
}

json_t *json_file_read(const char *path, Error *error)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (access(path, F_OK) != 0)
        return json_null();
    Text text = {0};
    if (!file_read(path, &text, error))
        return NULL;
    size_t skipped = strncmp(text.bytes, byte_order_mark, strlen(byte_order_mark)) == 0 ? strlen(byte_order_mark) : 0;
    json_error_t fault;
    json_t *document = json_loadb(text.bytes + skipped, text.length - skipped, 0, &fault);
    if (!document)
        error_set(error, ERROR_BAD_IMAGE, "'%s' is not valid JSON: line %d: %s", path, fault.line, fault.text);
    free(text.bytes);
    return document;
}
