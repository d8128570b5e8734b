#include "vitro.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

void vitro_complain(const char *message)
{
    Text line = {0};
    text_append(&line, "vitro: ");
    text_append_printable(&line, message);
    fprintf(stderr, "%s\n", line.bytes);
    free(line.bytes);
}
