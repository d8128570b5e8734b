/* report/il.h: a method's CIL in ildasm's notation, between its source lines. */
#pragma once

#include "inspect/gaps.h"
#include "report/output.h"
#include "types/assembly.h"

/* Needs survey_start(). What cannot be loaded is printed all the same, without marks, and noted in `gaps`. */
void il_append_method(Text *text, const Output *output, Assembly *assembly, Token token, Gaps *gaps);
