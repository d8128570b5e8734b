/* gc/region.h: GC.TryStartNoGCRegion: a number of bytes that may be allocated without a collection.
 * Private to gc/; needs space.lock. The program's side is in gc/control.h. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool region_is_active(void);
bool region_covers(size_t size); /* Whether there is one with room for so many more bytes. If not, it ends. */
void region_leave(void);
