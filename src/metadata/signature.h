/* metadata/signature.h: the shape of signatures, without resolving the types in them (ECMA-335 II.23.2). */
#pragma once

#include "base/text.h"
#include "metadata/cursor.h"

/* ECMA-335 II.23.1.16. */
typedef enum __attribute__((packed)) {
    ELEMENT_VOID = 0x01,
    ELEMENT_BOOLEAN,
    ELEMENT_CHAR,
    ELEMENT_I1,
    ELEMENT_U1,
    ELEMENT_I2,
    ELEMENT_U2,
    ELEMENT_I4,
    ELEMENT_U4,
    ELEMENT_I8,
    ELEMENT_U8,
    ELEMENT_R4,
    ELEMENT_R8,
    ELEMENT_STRING,
    ELEMENT_POINTER,
    ELEMENT_BYREF,
    ELEMENT_VALUE_TYPE,
    ELEMENT_CLASS,
    ELEMENT_TYPE_VARIABLE,
    ELEMENT_ARRAY,
    ELEMENT_INSTANTIATION,
    ELEMENT_TYPED_REFERENCE,
    ELEMENT_NATIVE_INT = 0x18,
    ELEMENT_NATIVE_UINT,
    ELEMENT_FUNCTION_POINTER = 0x1B,
    ELEMENT_OBJECT,
    ELEMENT_VECTOR,
    ELEMENT_METHOD_VARIABLE,
} ElementType;

/* Bytes that may come before a type. */
enum { PREFIX_REQUIRED_MODIFIER = 0x1F, PREFIX_OPTIONAL_MODIFIER = 0x20, PREFIX_SENTINEL = 0x41, PREFIX_PINNED = 0x45 };

/* Followed by a type's handle. Only in the signatures that CoreLib makes for a dynamic method. */
enum { ELEMENT_HANDLE = 0x21 };

/* A signature's first byte. */
enum {
    SIGNATURE_KIND_MASK = 0x0F,
    SIGNATURE_MANAGED = 0x00,
    SIGNATURE_VARARG = 0x05,
    SIGNATURE_FIELD = 0x06,
    SIGNATURE_LOCALS = 0x07,
    SIGNATURE_PROPERTY = 0x08,
    SIGNATURE_UNMANAGED = 0x09,
    SIGNATURE_INSTANTIATION = 0x0A,
    SIGNATURE_GENERIC = 0x10,
    SIGNATURE_HAS_THIS = 0x20,
    SIGNATURE_EXPLICIT_THIS = 0x40,
};

/* A type nested deeper than this in one signature is malformed. */
enum { SIGNATURE_DEEPEST = 256 };

typedef struct {
    uint8_t flags; /* SIGNATURE_*. */
    uint32_t generic_count, parameter_count;
} SignatureHeader;

/* Of a method or property. Leaves the cursor at the result type. */
SignatureHeader signature_read_header(Cursor *cursor);

/* Reads one custom modifier if one is next, else returns 0. */
Token signature_read_modifier(Cursor *cursor, bool *is_required);
void signature_skip_modifiers(Cursor *cursor);

/* ArrayShape ::= Rank NumSizes Size* NumLoBounds LoBound*. Returns the rank. */
uint32_t signature_read_array_shape(Cursor *cursor);

/* Skips a type with its prefixes. */
void signature_skip_type(Cursor *cursor);

/* A compressed unsigned number. */
void signature_append_number(Text *signature, uint32_t number);

/* Copies a field's or method's signature with other type tokens. False if it is malformed or `translate` gives 0. */
typedef Token TokenTranslator(Token type, void *context);
bool signature_translate(Blob signature, TokenTranslator *translate, void *context, Text *result);
