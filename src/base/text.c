#include "base/text.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <unictype.h>
#include <unistr.h>

/* Makes room for `length` more bytes and a terminator, and returns where they go. */
static char *extend(Text *text, size_t length)
{
    if (!text->bytes || text->length + length >= text->capacity) {
        text->capacity = 2 * (text->length + length) + 32;
        text->bytes = memory_resize(text->bytes, text->capacity);
    }
    char *end = text->bytes + text->length;
    text->length += length;
    end[length] = '\0';
    return end;
}

void text_append_bytes(Text *text, const char *bytes, size_t length)
{
    memcpy(extend(text, length), bytes, length);
}

void text_append(Text *text, const char *suffix)
{
    text_append_bytes(text, suffix, strlen(suffix));
}

void text_append_printable(Text *text, const char *suffix)
{
    for (size_t rest = strlen(suffix), size; rest > 0; suffix += size, rest -= size) {
        ucs4_t character;
        int decoded = u8_mbtoucr(&character, (const uint8_t *)suffix, rest);
        bool is_text = decoded > 0 && !uc_is_cntrl(character);
        size = is_text ? (size_t)decoded : 1;
        if (is_text)
            text_append_bytes(text, suffix, size);
        else
            text_format(text, "\\x%02X", (unsigned char)*suffix);
    }
}

void text_format_list(Text *text, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    size_t length = (size_t)vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    vsnprintf(extend(text, length), length + 1, format, arguments);
}

void text_format(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}

char *text_take(Text *text)
{
    extend(text, 0);
    char *bytes = text->bytes;
    *text = (Text){0};
    return bytes;
}

char *text_printf(const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    return text_take(&text);
}

char *text_from_utf16(const uint16_t *units, size_t length)
{
    enum { MOST_BYTES_PER_UNIT = 3 };
    uint8_t *bytes = memory_allocate(length * MOST_BYTES_PER_UNIT + 1);
    for (size_t read = 0, written = 0; read < length;) {
        ucs4_t character;
        read += (size_t)u16_mbtouc(&character, units + read, length - read);
        written += (size_t)u8_uctomb(bytes + written, character, 4);
    }
    return (char *)bytes;
}

char *text_from_terminated_utf16(const uint16_t *units)
{
    return units ? text_from_utf16(units, u16_strlen(units)) : NULL;
}

uint16_t *text_to_utf16(const char *bytes, size_t length, size_t *result_length)
{
    uint16_t *units = memory_allocate((length + 1) * sizeof(uint16_t));
    size_t written = 0;
    for (size_t read = 0; read < length;) {
        ucs4_t character;
        read += (size_t)u8_mbtouc(&character, (const uint8_t *)bytes + read, length - read);
        written += (size_t)u16_uctomb(units + written, character, 2);
    }
    if (result_length)
        *result_length = written;
    return units;
}
