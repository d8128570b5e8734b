/* report/boxes/report.h: the findings of `vitro boxes` as text, JSON or SARIF. */
#pragma once

#include "inspect/boxes/finder.h"
#include "report/output.h"

typedef struct {
    const char *program; /* As the user named it. It stands for the file where there are no symbols. */
    const char *version; /* Of vitro. */
    bool shows_all;
} BoxesView;

bool report_boxes(const BoxReport *report, const BoxesView *view, const Output *output, Error *error);

json_t *boxes_as_sarif(const BoxReport *report, const BoxesView *view);

static inline bool site_is_shown(const BoxSite *site, const BoxesView *view)
{
    return view->shows_all || !site_is_hidden(site);
}

const char *certainty_name(Certainty certainty);
