/* report/profile/page.c: a profile as a page. viewer/profile/ draws it. */
#include "report/page.h"

#include "report/profile/reports.h"

Text profile_page(const json_t *document, json_t *sources)
{
    json_t *data = json_pack("{sO so}", "profile", document, "sources", sources);
    char *title = text_printf("Allocations of %s", text_in(document, "program"));
    Text page = page_text("profile", title, data);
    free(title);
    json_decref(data);
    return page;
}
