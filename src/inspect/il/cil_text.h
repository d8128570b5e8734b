/* inspect/il/cil_text.h: CIL in ildasm's notation. It reads the image alone, so it needs no other assembly.
 * Names come out as they are in the file: make them printable for a terminal. Thread-safe. */
#pragma once

#include "base/text.h"
#include "metadata/cil.h"
#include "types/method.h"

/* What the following write about: a MethodDef, whose names stand for the numbers of its parameters and variables. */
typedef struct {
    const Image *image;
    Token method;
} CilContext;

/* Without its label: "box        [System.Runtime]System.Int32". */
void cil_append_instruction(Text *text, CilContext context, Blob code, const CilInstruction *instruction);
void cil_append_token(Text *text, CilContext context, Token token);
void cil_append_type(Text *text, CilContext context, Cursor *signature);

/* ".method public hidebysig static void Main(string[] args) cil managed" */
void cil_append_method_head(Text *text, CilContext context);
