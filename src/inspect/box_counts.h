/* inspect/box_counts.h: giving the places that may box the counts of a saved profile. */
#pragma once

#include "inspect/box_finder.h"

#include <jansson.h>

/* The caller releases the document. */
json_t *box_counts_read(const char *path, Error *error);

/* False if the profile counts boxes, but none at any of the places. */
bool box_counts_apply(BoxReport *report, const json_t *profile);
