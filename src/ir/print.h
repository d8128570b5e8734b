/* ir/print.h: IR as text, for people. */
#pragma once

#include "base/text.h"
#include "ir/ir.h"

void ir_print(Text *text, const IrFunction *function);

/* Whether a glob over "Namespace.Type::Method", which may be NULL, matches. */
bool ir_method_matches(const char *glob, const Method *method);

/* Dumps and verifies the function, as the settings ask. `stage` names what has just run. */
void ir_inspect(const IrFunction *function, const char *stage);
