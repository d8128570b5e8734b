/* inspect/boxes/counts.h: giving the places that may box the counts of a saved profile. */
#pragma once

#include "inspect/boxes/finder.h"

#include <jansson.h>

/* False if the profile counts boxes, but none at any of the places. */
bool box_counts_apply(BoxReport *report, const json_t *profile);
