/* inspect/boxes/origins.h: which objects a reference may hold, traced back through one assembly's locals, fields,
 * arguments and results. Outside straight-line code, the order of the stores is not considered. Not thread-safe. */
#pragma once

#include "base/table.h"
#include "base/vector.h"
#include "inspect/causes/causes.h"
#include "inspect/flow/body_flow.h"

typedef VECTOR(Method *) MethodList;
typedef VECTOR(CodePlace) CodePlaces;

/* Zero the rest, and it is ready. */
typedef struct {
    Assembly *assembly;
    const MethodList *methods; /* All of the assembly's that have CIL. */

    Arena arena;
    Table flows;
    CodePlaces *field_writes, *method_uses; /* By row. Made when first needed. */
} OriginIndex;

void origin_index_free(OriginIndex *index);

/* The flow of any method, kept until the index is freed. Or NULL. */
const BodyFlow *origin_index_flow(OriginIndex *index, Method *method);

typedef struct {
    Type *type;        /* Loaded. A value type stands for a box of it. */
    bool is_exact;     /* Else it may be any class derived from `type`. */
    bool has_comparer; /* Its constructor was given one. */
} Origin;

enum { MOST_ORIGINS = 16 };

typedef struct {
    Origin items[MOST_ORIGINS];
    uint32_t count;
    bool may_be_other;   /* It may hold an object that is not listed. */
    bool is_from_caller; /* Such an object may come as an argument. */
    bool leaves_method;  /* The trail led through a field, an argument or a result. */
} Origins;

Origins origins_of(OriginIndex *index, const BodyFlow *flow, const Step *value);

/* Whether the call is given a comparer or a Comparison<T>. */
bool call_has_comparer(const BodyFlow *flow, const Step *call);

/* The class of EqualityComparer<T>.Default or Comparer<T>.Default, if `type` is that class or its interface. */
Type *default_comparer_for(Type *type);

bool type_is_exposed(const Type *type); /* Public, in a library. */
