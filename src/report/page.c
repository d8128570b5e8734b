#include "report/page.h"

#include "base/check.h"
#include "base/memory.h"

#include <nettle/base64.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Made by CMakeLists.txt: each file's name and then its text, all zero-terminated. An empty name ends them. */
extern const char viewer_files[];

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

static bool is_in(const char *file, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(file, folder, length) == 0 && file[length] == '/';
}

typedef void FileWriter(FILE *stream, const char *file, const char *text);

static void write_files(FILE *stream, const char *folder, const char *extension, FileWriter *write)
{
    for (const char *file = viewer_files; *file; file = after(after(file)))
        if (is_in(file, folder) && strcmp(strrchr(file, '.'), extension) == 0)
            write(stream, file, after(file));
}

static void write_style(FILE *stream, const char *file, const char *text)
{
    (void)file;
    fprintf(stream, "<style>\n%s</style>\n", text);
}

static void write_module(FILE *stream, const char *file, const char *text)
{
    size_t length = strlen(text);
    char *encoded = memory_allocate(BASE64_ENCODE_RAW_LENGTH(length) + 1);
    base64_encode_raw(encoded, length, (const uint8_t *)text);
    fprintf(stream, "\"#viewer/%s\":\"data:text/javascript;base64,%s\",\n", file, encoded);
    free(encoded);
}

/* Writes each of the `special` characters by `format`, which gets its code. */
static void write_escaped(FILE *stream, const char *text, const char *special, const char *format)
{
    while (*text) {
        size_t plain = strcspn(text, special);
        fwrite(text, 1, plain, stream);
        text += plain;
        if (*text)
            fprintf(stream, format, *text++);
    }
}

static void write_page(FILE *stream, const char *name, const char *title, const char *json)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n" PAGE_MARK "\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
          "style-src 'unsafe-inline'; script-src 'unsafe-inline' data:\">\n"
          "<link rel=\"icon\" href=\"data:,\">\n<title>",
          stream);
    write_escaped(stream, title, "<&", "&#%d;");
    fputs("</title>\n", stream);
    write_files(stream, "common", ".css", write_style);
    write_files(stream, name, ".css", write_style);

    fputs("<script type=\"importmap\">{\"imports\":{\n", stream);
    write_files(stream, "common", ".js", write_module);
    write_files(stream, name, ".js", write_module);
    /* The last entry is there because JSON allows no final comma. */
    fputs("\"#end\":\"data:,\"}}</script>\n<body>\n<noscript>This page needs JavaScript.</noscript>\n"
          "<script type=\"application/json\" id=\"data\">",
          stream);
    /* JSON has a '<' only inside a string. */
    write_escaped(stream, json, "<", "\\u%04x");
    fprintf(stream, "</script>\n<script type=\"module\">import \"#viewer/%s/main.js\";</script>\n", name);
}

Text page_of_json(const char *name, const char *title, char *json)
{
    Text page = {0};
    FILE *stream = open_memstream(&page.bytes, &page.length);
    CHECK(json && stream, "out of memory for a page");
    write_page(stream, name, title, json);
    CHECK(fclose(stream) == 0, "out of memory for a page");
    page.capacity = page.length + 1;
    free(json);
    return page;
}

Text page_text(const char *name, const char *title, const json_t *data)
{
    return page_of_json(name, title, json_dumps(data, JSON_COMPACT));
}
