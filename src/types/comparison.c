#include "types/comparison.h"

#include "types/cast.h"
#include "types/core.h"
#include "types/dispatch.h"
#include "types/layout.h"

static bool overrides_equals(Type *type, Error *error)
{
    return type_overrides(type, CORE_CACHED(core_method("System.ValueType", "Equals", 1)), error);
}

bool type_overrides_hash_code(Type *type, Error *error)
{
    return type_overrides(type, CORE_CACHED(core_method("System.ValueType", "GetHashCode", 0)), error);
}

/* Floats have values that are equal with different bits, and padding holds anything. */
static bool fields_compare_by_bits(const Type *type, Error *error)
{
    FieldList fields = type_fields(type);
    uint64_t covered = 0;
    for (Field *field = fields.items; field < fields.items + fields.count; field++) {
        if (field->home != FIELD_INSTANCE)
            continue;
        Type *held = field_type(field, error);
        if (!held || !type_load(held, error) || held->storage == STORAGE_F32 || held->storage == STORAGE_F64 ||
            (held->storage == STORAGE_STRUCT && !type_compares_by_bits(held, error)))
            return false;
        covered += held->size;
    }
    return covered == type->size;
}

bool type_compares_by_bits(Type *type, Error *error)
{
    if (type_layout_reason(type).inline_length)
        return error_set(error, ERROR_NOT_SUPPORTED,
                         "Calling built-in Equals() or GetHashCode() on type marked as InlineArray is invalid.");
    return type->references.count == 0 && fields_compare_by_bits(type, error) && !overrides_equals(type, error) &&
           !type_overrides_hash_code(type, error);
}

bool type_is_bitwise_equatable(Type *type)
{
    if (!type->is_value_type || type->storage != STORAGE_STRUCT)
        return type->is_value_type && type->storage != STORAGE_F32 && type->storage != STORAGE_F64;
    Error error = {0};
    Type *equatable = type_instantiate(CORE_CACHED(core_type("System.IEquatable`1")), (TypeList){&type, 1});
    bool by_bits = type_load(type, &error) && !type_is_byref_like(type) && type_compares_by_bits(type, &error) &&
                   type_load(equatable, &error) && !type_can_cast(type, equatable) && !error_is_set(&error);
    error_clear(&error);
    return by_bits;
}

static Type *core_instance(const char *name, Type *argument)
{
    return type_instantiate(core_type(name), (TypeList){&argument, 1});
}

Type *type_default_comparer(Type *compared, bool tests_equality)
{
#define COMPARERS(kind) \
    {"System.Collections.Generic." kind "Comparer`1", "System.Collections.Generic." kind "EqualityComparer`1"}
    static const char *const names[][2] = {COMPARERS("Generic"), COMPARERS("Nullable"), COMPARERS("Enum"),
                                           COMPARERS("Object")};
#undef COMPARERS
    if (tests_equality && compared == core.string)
        return CORE_CACHED(core_type("System.Collections.Generic.StringEqualityComparer"));
    Type *able = core_instance(tests_equality ? "System.IEquatable`1" : "System.IComparable`1", compared);
    Type *underlying = type_nullable_underlying(compared);
    size_t kind = type_can_cast(compared, able) ? 0 : underlying ? 1 : compared->is_enum ? 2 : 3;
    return core_instance(names[kind][tests_equality], underlying ? underlying : compared);
}
