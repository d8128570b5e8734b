/* metadata/tables.h: private to metadata/. */
#pragma once

#include "metadata/image.h"

/* Finds each table in the "#~" stream and works out its columns. Returns what is wrong, or NULL. */
const char *tables_locate(Image *image, Blob stream);
