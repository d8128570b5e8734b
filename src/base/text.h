/* base/text.h: building UTF-8 text, and converting it to and from .NET's UTF-16. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed Text is empty. */
typedef struct {
    char *bytes; /* Zero-terminated; NULL until something is appended. */
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *suffix);
void text_append_bytes(Text *text, const char *bytes, size_t length);
/* Control characters and ill-formed bytes become \xNN, so that a terminal shows the text and does not obey it. */
void text_append_printable(Text *text, const char *suffix);
void text_format(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_format_list(Text *text, const char *format, va_list arguments);

/* The caller frees what the following return. */
char *text_take(Text *text); /* Leaves the Text empty. */
char *text_printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* These zero-terminate, and turn what is ill-formed into U+FFFD. `result_length` may be NULL. */
char *text_from_utf16(const uint16_t *units, size_t length);
char *text_from_terminated_utf16(const uint16_t *units); /* NULL for NULL. */
uint16_t *text_to_utf16(const char *bytes, size_t length, size_t *result_length);
