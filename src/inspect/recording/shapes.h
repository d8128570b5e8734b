/* inspect/recording/shapes.h: how the bytes of a value, an object or a frame divide into named parts.
 *
 * A shape's leaves are its scalars, in order, through any depth of structs. A leaf is held as 64 bits that mean the
 * same after the memory has moved or gone:
 *
 *     a number, truth value, character, enum or code address    its bytes, zero-extended
 *     a decimal, or a string's characters                       the address of a permanent Blob with its bytes
 *     a reference                                               a thing's id, or 0
 *     a pointer or byref                                        a Target, or else the address
 *
 * Shapes are permanent. Only the thread that has stopped the world makes them. */
#pragma once

#include "base/vector.h"
#include "types/field.h"

/* Those up to "pointer" are leaves. */
#define SHAPE_KINDS(X)          \
    X(INTEGER, "integer")       \
    X(SCALAR, "scalar")         \
    X(DECIMAL, "decimal")       \
    X(CODE, "code")             \
    X(CHARACTERS, "characters") \
    X(REFERENCE, "reference")   \
    X(POINTER, "pointer")       \
    X(STRUCT, "struct")         \
    X(OBJECT, "object")         \
    X(BOX, "box")               \
    X(STRING, "string")         \
    X(ARRAY, "array")           \
    X(FRAME, "frame")           \
    X(STATICS, "statics")

#define SHAPE_AS_ENUM(name, text) SHAPE_##name,
typedef enum { SHAPE_KINDS(SHAPE_AS_ENUM) SHAPE_KIND_COUNT } ShapeKind;
#undef SHAPE_AS_ENUM

typedef struct Shape Shape;

typedef struct {
    const char *name;
    const Shape *shape;
    uint32_t offset, first_leaf;
    bool is_hidden; /* The compiler's own, and of no interest. */
} Member;

typedef struct {
    const Shape *shape;
    uint32_t offset;
    bool is_span; /* A byref that is followed by a length. */
} Leaf;

/* An array's or a string's one member and its leaves are those of one element, as is its size. */
struct Shape {
    ShapeKind kind;
    uint32_t number; /* Its index in `shapes`. */
    Type *type;      /* NULL for a frame. */
    const char *name;
    uint32_t size;
    VECTOR(Member) members;
    VECTOR(Leaf) leaves;
};

typedef VECTOR(Shape *) Shapes;
extern Shapes shapes;

const Shape *shape_of_value(Type *type);
const Shape *shape_of_object(Type *type);
const Shape *shape_of_statics(Type *type, FieldHome home);

Shape *shape_new(ShapeKind kind, Type *type, const char *name);
void shape_add(Shape *shape, const char *name, const Shape *part, uint32_t offset, bool is_hidden);

const char *shape_kind_name(ShapeKind kind);

/* The name by which a field is shown, or NULL if it is the compiler's own and of no interest. The caller frees it. */
char *shown_field_name(Field *field);

static inline bool shape_is_leaf(const Shape *shape)
{
    return shape->kind <= SHAPE_POINTER;
}

/* Where a pointer leads: a thing, and a number of bytes into its data. */
typedef struct {
    uint32_t id, offset;
} Target;

static inline uint64_t target_pack(Target target)
{
    return 1ULL << 63 | (uint64_t)target.id << 32 | target.offset;
}

/* The id is 0 if the leaf is a plain address. */
static inline Target target_unpack(uint64_t bits)
{
    return bits >> 62 == 2 ? (Target){(uint32_t)(bits >> 32) & INT32_MAX, (uint32_t)bits} : (Target){0};
}
