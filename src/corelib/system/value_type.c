/* corelib/system/value_type.c: how ValueType.Equals and GetHashCode treat a struct that does not override them. */
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "types/comparison.h"
#include "types/core.h"
#include "vm/thread.h"

/* In TypeAuxiliary.flags, where CoreLib looks before it asks. */
enum { COMPARISON_CHECKED = 0x2, COMPARES_BY_BITS = 0x4 };

/* ValueType.ValueTypeHashCodeStrategy. */
typedef enum { HASH_NOTHING, HASH_REFERENCE, HASH_DOUBLE, HASH_SINGLE, HASH_BYTES, HASH_BY_OVERRIDE } HashStrategy;

static Bool32 check_comparison(Type *type)
{
    bool by_bits = type_compares_by_bits(type, thread_error());
    if (!error_is_set(thread_error()))
        type->auxiliary->flags |= COMPARISON_CHECKED | (by_bits ? COMPARES_BY_BITS : 0);
    return by_bits;
}

/* Only the first field that is not a null reference is hashed. */
static Field *first_hashed_field(const Type *type, const uint8_t *value, Error *error)
{
    FieldList fields = type_fields(type);
    for (Field *field = fields.items; field < fields.items + fields.count; field++) {
        if (field->home != FIELD_INSTANCE)
            continue;
        Type *held = field_type(field, error);
        if (!held || !type_load(held, error))
            return NULL;
        if (held->storage != STORAGE_REFERENCE || *(Object *const *)(value + field->offset))
            return field;
    }
    return NULL;
}

/* `*offset` starts at that of the struct within the box. */
static HashStrategy get_hash_strategy(Type *type, Handle box, uint32_t *offset, uint32_t *size, Type **held_type)
{
    Error *error = thread_error();
    Field *field = first_hashed_field(type, object_data(handle_get(box)) + *offset, error);
    if (!field)
        return HASH_NOTHING;
    Type *held = field_type(field, error);
    *offset += field->offset;
    *size = held->size;
    *held_type = held;
    switch (held->storage) {
    case STORAGE_REFERENCE: return HASH_REFERENCE;
    case STORAGE_F64: return HASH_DOUBLE;
    case STORAGE_F32: return HASH_SINGLE;
    case STORAGE_STRUCT: break;
    default: return HASH_BYTES;
    }
    if (type_compares_by_bits(held, error))
        return HASH_BYTES;
    return type_overrides_hash_code(held, error) ? HASH_BY_OVERRIDE
                                                 : get_hash_strategy(held, box, offset, size, held_type);
}

const InternalCall value_type_calls[] = {
    RUNTIME_CALL("MethodTable_CanCompareBitsOrUseFastGetHashCode", check_comparison),
    RUNTIME_CALL("ValueType_GetHashCodeStrategy", get_hash_strategy),
    END_OF_CALLS,
};
