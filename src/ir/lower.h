/* ir/lower.h: spells allocation, barriers, polls and class initialisation out in primitive operations.
 * This is the one description of those fast paths; both back ends compile what it leaves. */
#pragma once

#include "ir/ir.h"

void ir_lower(IrFunction *function);
