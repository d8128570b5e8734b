#include "vm/lookahead.h"

#include "base/settings.h"
#include "codegen/store.h"
#include "ir/watch.h"
#include "vm/compile.h"
#include "vm/method_list.h"
#include "vm/observer.h"
#include "vm/processor.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_METHODS = 1 << 14, NOT_READ = -1 };

/* The list is written again if the number of methods has changed by more than one in so many. */
enum { TOLERANCE = 8 };

/* What precedes the list. */
typedef struct {
    uint64_t method_count;
    char icu[56]; /* Loading ICU is a fifth of hello world's time. Empty if the program did not. */
} Header;

static Text name;
static Method *called[MOST_METHODS];
static atomic_size_t called_count;
static _Atomic int64_t listed_count = NOT_READ;

static void look_ahead(void)
{
    Text saved = {0};
    const Header *header = store_read(&name, &saved) ? (const Header *)saved.bytes : NULL;
    listed_count = header ? (int64_t)header->method_count : 0;
    if (header && *header->icu)
        (void)dlopen(header->icu, RTLD_LAZY);
    if (header)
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

void lookahead_start(const Assembly *program)
{
    if (!is_wanted())
        return;
    Blob version_id = image_guid(program->image, token_make(TABLE_MODULE, 1), MODULE_VERSION_ID);
    text_format(&name, "methods of %s ", program->name);
    if (version_id.size)
        text_append_bytes(&name, (const char *)version_id.bytes, version_id.size);
    static const CompilerThread thread = {"vitro lookahead", look_ahead};
    compile_start_thread(&thread);
}

void lookahead_note_first_call(Method *method)
{
    size_t index = called_count++;
    if (index < MOST_METHODS)
        called[index] = method;
}

/* This library needs the others of ICU. */
static int find_icu(struct dl_phdr_info *library, size_t size, void *header)
{
    (void)size;
    const char *file = basename(library->dlpi_name);
    if (strncmp(file, "libicui18n.so", strlen("libicui18n.so")) == 0)
        (void)snprintf(((Header *)header)->icu, sizeof((Header *)header)->icu, "%s", file);
    return 0;
}

void lookahead_finish(void)
{
    int64_t listed = listed_count, count = called_count < MOST_METHODS ? (int64_t)called_count : MOST_METHODS;
    if (assembly_order_matters)
        count = 0;
    if (listed == NOT_READ || llabs(count - listed) <= listed / TOLERANCE)
        return;
    Header header = {.method_count = (uint64_t)count};
    dl_iterate_phdr(find_icu, &header);
    Text saved = {0};
    text_append_bytes(&saved, (const char *)&header, sizeof header);
    method_list_write(called, (size_t)count, &saved);
    store_write(&name, &saved);
    free(saved.bytes);
}
