/* report/profile/diff.h: what changed between two saved profiles. docs/profile.md specifies the document. */
#pragma once

#include "report/profile/document.h"

json_t *diff_document(const json_t *before, const json_t *after);

/* The `top` sites that changed most. The caller frees it. */
Text diff_text(const json_t *diff, const Output *output, uint32_t top);
