/* report/page.h: writing a page that is one file and needs no network.
 *
 * The page NAME is the style sheets and modules of viewer/common/ and viewer/NAME/, which the build embeds. It starts
 * at viewer/NAME/main.js. Modules import each other as "#viewer/common/dom.js", and get the data from pageData(). */
#pragma once

#include "base/text.h"

#include <jansson.h>

/* Every page has this in its first kilobyte. */
#define PAGE_MARK "<meta name=\"generator\" content=\"vitro\">"

/* `title` may be any text, and the data any JSON: neither can become markup. */
Text page_text(const char *name, const char *title, const json_t *data);
Text page_of_json(const char *name, const char *title, char *json); /* Frees the JSON. */
