/* base/resident.h: takes pages of shared libraries out of the resident set. Nothing is lost: a page that is needed
 * again comes back from the page cache. Libraries are named by the start of their file's name. */
#pragma once

/* The symbols and relocations, most of which only loading reads. */
void resident_release_tables(const char *library);

/* Those, the code and the constants. */
void resident_release_all(const char *library);
