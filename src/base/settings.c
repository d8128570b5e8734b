#include "base/settings.h"

Settings settings = {.optimize_limit = -1};
