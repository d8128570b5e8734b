/* metadata/tables.h: private to metadata/. */
#pragma once

#include "metadata/image.h"

/* Finds each table in the "#~" stream and works out its columns. Returns what is wrong, or NULL. */
const char *tables_locate(Image *image, Blob stream);

/* Gives an empty image columns that are wide enough for any number of rows. */
void tables_lay_out_wide(Image *image);
/* How a column writes a token, or 0 if it cannot hold it; and whether it holds tokens at all. */
uint32_t tables_encode(ColumnLayout column, Token token);
bool tables_holds_tokens(ColumnLayout column);

/* What the readers of an emitted image ask of its builder. */
enum { FIRST_ALIAS_ROW = 0x800000 };
Token builder_true_row(const Image *image, Token alias); /* 0 if it is not one. */
TokenRange builder_group(const Image *image, Column column, Token key, uint32_t table);
Token builder_list_owner(const Image *image, Token member);
Blob builder_piece(const Image *image, uint32_t rva);
