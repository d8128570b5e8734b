/* report/profile/reports.h: a profile in each of its forms, made from its document. The caller frees each Text. */
#pragma once

#include "report/profile/document.h"

/* The `top` lines that allocate most, each explained; or if that is 0, as much as fits one screen. */
Text profile_text(const json_t *document, const Output *output, uint32_t top);

/* Each budget that was broken, with the lines that used it. */
Text profile_broken_budgets(const json_t *document, const Output *output);

Text profile_page(const json_t *document, json_t *sources); /* Takes what profile_sources() gave. */
Text profile_pprof(const json_t *document);
