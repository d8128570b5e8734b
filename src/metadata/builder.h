/* metadata/builder.h: an Image that grows, for Reflection.Emit. It is read like any other, and never closed.
 *
 * B1  Rows keep their tokens, and what a reader has been given stays valid: memory that is outgrown is not freed.
 * B2  A type's rows change only until it is finished.
 * Every function is thread-safe. */
#pragma once

#include "base/check.h"
#include "metadata/image.h"

/* A number, an offset into a heap, or a Token, as the column requires. */
typedef struct {
    Column column;
    uint32_t value;
} Cell;

/* With a Module row and the finished type <Module>. */
Image *image_new(const char *module_name);

/* Equal contents get one offset. */
uint32_t image_add_string(Image *image, const char *text);
uint32_t image_add_blob(Image *image, Blob bytes);
Token image_add_user_string(Image *image, Blob utf16); /* 0 once tokens cannot reach further. */
uint32_t image_add_piece(Image *image, Blob bytes);    /* A method's body or a field's data. Gives its RVA. */

typedef enum {
    ROW_NEW,
    ROW_SHARED,  /* An equal row serves if there is one. It never changes. */
    ROW_GROUPED, /* image_find_all() finds it by its first cell. */
    ROW_SINGLE,  /* The same, but it takes the place of an earlier row with that first cell. */
} RowKind;

/* The cells say which table. Those that are left out are zero. */
Token image_add_row(Image *image, RowKind kind, const Cell *cells, size_t count);
#define IMAGE_ADD(image, kind, ...) image_add_row(image, kind, (Cell[]){__VA_ARGS__}, COUNT_OF(((Cell[]){__VA_ARGS__})))

void image_set(Image *image, Token row, Column column, uint32_t value);
void image_set_bits(Image *image, Token row, Column column, uint32_t bits);
/* Puts a new row last in the list that a column such as TYPE_DEF_METHODS gives to `owner`. */
void image_add_to_list(Image *image, Token owner, Column column, Token member);

void image_finish_type(Image *image, Token type);
bool image_type_is_finished(const Image *image, Token type); /* Always, in an image from a file. */
