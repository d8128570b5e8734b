/* ir/import/intrinsics/intrinsics.h: CoreLib methods that the importer spells out, in a table per type. */
#pragma once

#include "ir/import/importer.h"

/* Covers every overload of the name. A table ends with a zeroed entry. */
typedef struct {
    const char *name;
    Expander *expander;
} Intrinsic;

#define INTRINSIC_TYPES(X)                                                  \
    X(unsafe, "System.Runtime.CompilerServices", "Unsafe")                  \
    X(memory_marshal, "System.Runtime.InteropServices", "MemoryMarshal")    \
    X(marshal, "System.Runtime.InteropServices", "Marshal")                 \
    X(interlocked, "System.Threading", "Interlocked")                       \
    X(volatile, "System.Threading", "Volatile")                             \
    X(thread, "System.Threading", "Thread")                                 \
    X(runtime_helpers, "System.Runtime.CompilerServices", "RuntimeHelpers") \
    X(async_helpers, "System.Runtime.CompilerServices", "AsyncHelpers")     \
    X(cast_cache, "System.Runtime.CompilerServices", "CastCache")           \
    X(stub_helpers, "System.StubHelpers", "StubHelpers")                    \
    X(structure_marshaler, "System.StubHelpers", "StructureMarshaler`1")    \
    X(gc, "System", "GC")                                                   \
    X(handle, "System.Runtime.InteropServices", "GCHandle")                 \
    X(handle, "System.Runtime", "DependentHandle")                          \
    X(array, "System", "Array")                                             \
    X(object, "System", "Object")                                           \
    X(type, "System", "Type")                                               \
    X(enum, "System", "Enum")                                               \
    X(comparer, "System.Collections.Generic", "Comparer`1")                 \
    X(comparer, "System.Collections.Generic", "EqualityComparer`1")         \
    X(argument_null, "System", "ArgumentNullException")                     \
    X(string, "System", "String")                                           \
    X(span_helpers, "System", "SpanHelpers")                                \
    X(math, "System", "Math")                                               \
    X(math, "System", "MathF")                                              \
    X(float, "System", "Double")                                            \
    X(float, "System", "Single")                                            \
    X(bit_operations, "System.Numerics", "BitOperations")                   \
    X(binary_primitives, "System.Buffers.Binary", "BinaryPrimitives")

#define INTRINSIC_AS_DECLARATION(table, namespace, name) extern const Intrinsic table##_intrinsics[];
INTRINSIC_TYPES(INTRINSIC_AS_DECLARATION)
#undef INTRINSIC_AS_DECLARATION

/* Converts the arguments as a call would. For an expander that has decided to go ahead. */
void take_arguments(Importer *importer, Method *method);

Type *parameter_type(Importer *importer, Method *method, uint32_t index); /* NULL past the last. */
Type *type_argument(Importer *importer, Method *method);                  /* The first, loaded. */
bool push_boolean(Importer *importer, bool value);                        /* Gives true. */
Expander expand_to_false;

/* NULL for a method of any other type. */
Expander *vector_expander_for(const Method *method);
Expander *x86_expander_for(const Method *method);
