#include "vitro.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unictype.h>
#include <unistr.h>

void vitro_complain(const char *message)
{
    Text line = {0};
    text_append(&line, "vitro: ");
    for (size_t rest = strlen(message), size; rest > 0; message += size, rest -= size) {
        ucs4_t character;
        int decoded = u8_mbtoucr(&character, (const uint8_t *)message, rest);
        bool is_text = decoded > 0 && !uc_is_cntrl(character);
        size = is_text ? (size_t)decoded : 1;
        if (is_text)
            text_append_bytes(&line, message, size);
        else
            text_format(&line, "\\x%02X", (unsigned char)*message);
    }
    fprintf(stderr, "%s\n", line.bytes);
    free(line.bytes);
}
