/* inspect/profile/escapes.h: objects that .NET's optimiser may keep on the stack. */
#pragma once

#include "inspect/profile/call_tree.h"

/* Whether the site's objects are small, of a fixed size, and never outlive the call that makes them, once callees of a
 * size that .NET inlines are taken as inlined. It reads CIL alone, so the tier that ran makes no difference. */
bool site_stays_local(const PathSite *site);
