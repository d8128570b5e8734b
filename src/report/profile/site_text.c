#include "report/profile/site_text.h"

#include <inttypes.h>
#include <string.h>

void screen_put_place(Screen *screen, const json_t *site)
{
    const char *method = text_in(site, "method"), *source = text_in(site, "source");
    if (!number_in(site, "line")) {
        screen_put(screen, COLOUR_CYAN, "%s", *method ? method : "(outside your code)");
        return;
    }
    screen_put(screen, COLOUR_CYAN, "%s:%" PRId64, file_name(text_in(site, "file")), number_in(site, "line"));
    screen_put(screen, COLOUR_NONE, "  %s", *source ? source : method);
}

char *describe_site(const json_t *site)
{
    Text text = {0};
    const char *called = text_in(site, *text_in(site, "called") ? "called" : "library");
    text_format(&text, "%s%s", strcmp(text_in(site, "kind"), "box") ? "" : "box of ", text_in(site, "type"));
    if (*called)
        text_format(&text, " from %s", called);
    return text_take(&text);
}
