/* vm/lookahead.h: shares a program's start-up with a second processor.
 *
 * A run leaves the list of the methods that it called in the code cache. In the next, a background thread compiles them
 * from the end of the list, while the program works towards it from the start. The code waits for the method's first
 * call, so nothing but the loading of types and assemblies happens any earlier.
 *
 * Without a list the thread guesses (vm/forecast.h). Nothing is then known of the program, so it loads no assembly. */
#pragma once

#include "types/assembly.h"

/* The thread loads ICU first, if it may, unless the last run did without. */
void lookahead_start(const Assembly *program, bool may_load_icu);

bool lookahead_is_guessing(void);               /* Thread-safe. */
void lookahead_note_first_call(Method *method); /* Thread-safe. */
void lookahead_finish(void);                    /* At exit. */
