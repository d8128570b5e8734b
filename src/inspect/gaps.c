#include "inspect/gaps.h"

#include "base/text.h"

#include <string.h>

enum { MOST_FAULTS = 3 };

static void add_once(Texts *texts, char *text)
{
    VECTOR_EACH (known, texts)
        if (!strcmp(*known, text)) {
            free(text);
            return;
        }
    VECTOR_PUSH(texts, text);
}

void gaps_note(Gaps *gaps, Error *error)
{
    if (error->kind == ERROR_FILE_NOT_FOUND && error->subject)
        add_once(&gaps->missing, text_printf("%.*s", (int)strcspn(error->subject, ","), error->subject));
    else if (gaps->faults.count < MOST_FAULTS)
        add_once(&gaps->faults, text_printf("%s", error->message ? error->message : error_exception_name(error->kind)));
    error_clear(error);
}

void texts_free(Texts *texts)
{
    VECTOR_EACH (text, texts)
        free(*text);
    VECTOR_FREE(texts);
}

void gaps_free(Gaps *gaps)
{
    texts_free(&gaps->missing);
    texts_free(&gaps->faults);
}
