/* report/profile/page.c: a profile as a page. viewer/profile/ draws it. */
#include "report/page.h"

#include "base/check.h"
#include "report/profile/reports.h"

Text profile_page(const json_t *document, json_t *sources)
{
    json_t *data = json_pack("{sO so}", "profile", document, "sources", sources);
    char *json = json_dumps(data, JSON_COMPACT),
         *title = text_printf("Allocations of %s", text_in(document, "program"));
    Text page = {0};
    FILE *stream = open_memstream(&page.bytes, &page.length);
    CHECK(json && stream, "out of memory for a page");
    page_write(stream, "profile", title, json);
    CHECK(fclose(stream) == 0, "out of memory for a page");
    free(title);
    free(json);
    json_decref(data);
    return page;
}
