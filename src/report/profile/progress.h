/* report/profile/progress.h: how much a long run has allocated so far, on the terminal that stderr is.
 *
 * It is drawn after the cursor, which stays where the program left it, and is erased before the program writes. */
#pragma once

void progress_start(void); /* Needs the collector started. */
void progress_hide(void);  /* For a moment. It keeps errno. */
void progress_stop(void);
