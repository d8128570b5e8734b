/* types/field.h: the fields of a type. There is one Field per field of each exact type, for ever. */
#pragma once

#include "types/type.h"

/* ECMA-335 II.23.1.5. */
enum {
    FIELD_ATTRIBUTE_STATIC = 0x10,
    FIELD_ATTRIBUTE_INIT_ONLY = 0x20,
    FIELD_ATTRIBUTE_LITERAL = 0x40,
    FIELD_ATTRIBUTE_HAS_RVA = 0x100,
};

typedef enum __attribute__((packed)) {
    FIELD_INSTANCE,
    FIELD_STATIC,
    FIELD_THREAD_STATIC,
    FIELD_IN_IMAGE, /* Its bytes are at field_image_data(). */
    FIELD_LITERAL,  /* It has no storage. */
} FieldHome;

struct Field {
    Type *owner;
    const char *name;
    Token token;
    uint16_t attributes;
    FieldHome home;
    /* FIELD_INSTANCE: from the first byte after the type pointer, or a struct's first byte.
     * FIELD_STATIC and FIELD_THREAD_STATIC: within their block, once type_statics_layout() has succeeded. */
    uint32_t offset;
    Type *_Atomic type; /* Read it through field_type(). */
};

typedef struct {
    Field *items;
    uint32_t count;
} FieldList;

/* A block of one type's statics. Structs lie in it unboxed. */
typedef struct {
    uint32_t size, alignment;
    OffsetList references;
} StaticsLayout;

/* The fields that a loaded type declares, of every home, in declaration order. */
FieldList type_fields(const Type *type);
Field *type_find_field(const Type *type, const char *name); /* Searches base classes too. */
Field *type_field_of_token(const Type *type, Token token);  /* NULL unless `type` itself declares that row. */

/* `home` is FIELD_STATIC or FIELD_THREAD_STATIC. */
const StaticsLayout *type_statics_layout(Type *type, FieldHome home, Error *error);

Type *field_type(Field *field, Error *error); /* Loaded if it is a value type. */
bool field_image_data(Field *field, Blob *data, Error *error);
