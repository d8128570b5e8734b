/* types/core.h: the parts of System.Private.CoreLib that the runtime knows by name. */
#pragma once

#include "types/field.h"
#include "types/method.h"

#define CORE_TYPES(X)                                 \
    X(object, "System.Object")                        \
    X(value_type, "System.ValueType")                 \
    X(enumeration, "System.Enum")                     \
    X(string, "System.String")                        \
    X(array, "System.Array")                          \
    X(void_type, "System.Void")                       \
    X(boolean, "System.Boolean")                      \
    X(character, "System.Char")                       \
    X(int8, "System.SByte")                           \
    X(uint8, "System.Byte")                           \
    X(int16, "System.Int16")                          \
    X(uint16, "System.UInt16")                        \
    X(int32, "System.Int32")                          \
    X(uint32, "System.UInt32")                        \
    X(int64, "System.Int64")                          \
    X(uint64, "System.UInt64")                        \
    X(float32, "System.Single")                       \
    X(float64, "System.Double")                       \
    X(native_int, "System.IntPtr")                    \
    X(native_uint, "System.UIntPtr")                  \
    X(typed_reference, "System.TypedReference")       \
    X(nullable, "System.Nullable`1")                  \
    X(multicast_delegate, "System.MulticastDelegate") \
    X(exception, "System.Exception")                  \
    X(runtime_type, "System.RuntimeType")

/* All are loaded once loader_start() has succeeded. */
typedef struct {
    Assembly *assembly;
#define CORE_AS_MEMBER(member, name) Type *member;
    CORE_TYPES(CORE_AS_MEMBER)
#undef CORE_AS_MEMBER
} Core;

extern Core core;

/* Any other part, loaded. `name` is a full name, with '+' before a nested type. A part that is missing means an
 * unsupported CoreLib, and is fatal. Each call searches, so hot callers keep the result. */
Type *core_type(const char *name);
Method *core_method(const char *type_name, const char *name, int parameter_count);
Method *core_overload(const char *type_name, const char *name, const Type *first_parameter);
Field *core_field(const char *type_name, const char *name);

bool signature_has_parameters(const Signature *signature, TypeList parameters);

/* The constructor of one of CoreLib's types whose parameters have exactly these types. */
Method *core_constructor(Type *type, TypeList parameters, Error *error);

/* Keeps the result of a lookup at this place in the code. Racing threads find the same thing. */
#define CORE_CACHED(lookup)                      \
    __extension__({                              \
        static __typeof__(lookup) _Atomic found; \
        __typeof__(lookup) known = found;        \
        known ? known : (found = (lookup));      \
    })

/* The address of an instance field of a CoreLib class, as a `T *`. */
#define CORE_FIELD(T, object, type_name, name) \
    ((T *)((uint8_t *)(object) + sizeof(Type *) + CORE_CACHED(core_field(type_name, name))->offset))
