/* report/show/moment.h: the latest step of a recording, as a text picture or as JSON. docs/show.md has both forms. */
#pragma once

#include "report/output.h"

void moment_write_text(const Output *output, Text *text);
void moment_write_json(Text *text);
