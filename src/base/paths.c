#include "base/paths.h"

#include "base/text.h"

#include <string.h>

void paths_add_new(Paths *paths, char *path)
{
    VECTOR_EACH (known, paths) {
        if (strcmp(*known, path) == 0) {
            free(path);
            return;
        }
    }
    VECTOR_PUSH(paths, path);
}

char *paths_join(const Paths *paths, const char *terminator)
{
    Text text = {0};
    VECTOR_EACH (path, paths) {
        text_append(&text, *path);
        text_append(&text, terminator);
    }
    return text_take(&text);
}

void paths_free(Paths *paths)
{
    VECTOR_EACH (path, paths)
        free(*path);
    VECTOR_FREE(paths);
}
