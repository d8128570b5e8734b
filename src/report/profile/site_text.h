/* report/profile/site_text.h: a site in the text of a profile or a diff. Each takes an object with a site's keys. */
#pragma once

#include "report/profile/document.h"
#include "report/screen.h"
#include "report/words.h"

/* "orders.cs:12  total += (int)item;" */
void screen_put_place(Screen *screen, const json_t *site);

/* "box of int", "string from String.Concat". The caller frees it. */
char *describe_site(const json_t *site);
