/* inspect/boxes/enumerators.h: the boxes that come of going through a collection by an interface. */
#pragma once

#include "inspect/boxes/callees.h"

/* Adds to `boxes` the struct enumerator that a call boxes, or the element that an untyped enumerator does. */
void find_enumeration_boxes(OriginIndex *origins, const BodyFlow *flow, const Step *step, CalleeBoxes *boxes);
