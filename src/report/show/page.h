/* report/show/page.h: the recording as the page viewer/show. */
#pragma once

#include "base/text.h"

/* Why the recording lacks part of the run, as a sentence. NULL if it does not. The caller frees it. */
char *recording_stop_notice(void);

/* The same for a program that has no PDB. */
char *recording_symbols_notice(void);

Text recording_page(const char *title);
