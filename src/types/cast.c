#include "types/cast.h"

#include "base/check.h"
#include "base/table.h"
#include "types/core.h"
#include "types/generics.h"
#include "types/loader.h"

#include <string.h>

enum { CACHE_SIZE = 2048, DEEPEST_QUESTION = 64 };

/* Both near addresses in one word, with the answer in the lowest bit. A newer answer replaces an older. */
static _Atomic uint64_t answers[CACHE_SIZE];

/* The questions that are being answered. Variance can lead back to one of them, and then the answer is no. */
typedef struct Question {
    const Type *source, *target;
    const struct Question *outer;
} Question;

static bool can_cast(Type *source, Type *target, const Question *outer);

static ElementType primitive_kind(const Type *type)
{
    const Type *primitive = type->is_enum ? type->element : type;
    return primitive->is_value_type && primitive->storage != STORAGE_STRUCT ? primitive->kind : 0;
}

bool type_can_unbox(const Type *boxed, const Type *target)
{
    return boxed == target || (primitive_kind(boxed) && primitive_kind(boxed) == primitive_kind(target));
}

static ElementType signed_kind(const Type *type)
{
    ElementType kind = primitive_kind(type);
    bool is_unsigned = kind == ELEMENT_U1 || kind == ELEMENT_U2 || kind == ELEMENT_U4 || kind == ELEMENT_U8 ||
                       kind == ELEMENT_NATIVE_UINT;
    return (ElementType)(kind - is_unsigned);
}

bool type_has_variance(const Type *type)
{
    for (uint32_t index = 0; index < type->arguments.count; index++)
        if (variable_variance(type->definition->arguments.items[index]))
            return true;
    return type_is_array(type) || type_is_vector_interface(type);
}

bool type_is_vector_interface(const Type *interface)
{
    static const char *const names[] = {"IEnumerable`1", "ICollection`1", "IList`1", "IReadOnlyCollection`1",
                                        "IReadOnlyList`1"};
    if (interface->assembly != core.assembly || interface->arguments.count != 1 || !type_is_interface(interface))
        return false;
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (!strcmp(interface->name, names[index]))
            return true;
    return false;
}

static bool reference_can_cast(Type *source, Type *target, const Question *question)
{
    return source == target || (type_is_surely_reference(source) && can_cast(source, target, question));
}

/* Of arrays and pointers. Signedness, and being an enum, make no difference. */
static bool element_can_cast(Type *source, Type *target, const Question *question)
{
    return reference_can_cast(source, target, question) ||
           (signed_kind(source) && signed_kind(source) == signed_kind(target));
}

static bool varies_to(Type *source, Type *target, const Question *question)
{
    if (source->definition != target->definition)
        return false;
    for (uint32_t index = 0; index < source->arguments.count; index++) {
        Type *from = source->arguments.items[index], *to = target->arguments.items[index];
        uint32_t variance = variable_variance(source->definition->arguments.items[index]);
        if (from != to && !(variance == VARIABLE_COVARIANT && reference_can_cast(from, to, question)) &&
            !(variance == VARIABLE_CONTRAVARIANT && reference_can_cast(to, from, question)))
            return false;
    }
    return true;
}

bool type_varies_to(Type *source, Type *target)
{
    return varies_to(source, target, NULL);
}

static bool variable_can_cast(Type *variable, Type *target, const Question *question, Error *error)
{
    if (target == core.object || (target == core.value_type && variable_flags(variable) & VARIABLE_VALUE_TYPE))
        return true;
    TypeList constraints;
    if (!variable_constraints(variable, &constraints, error))
        return false;
    for (uint32_t index = 0; index < constraints.count; index++)
        if (can_cast(constraints.items[index], target, question))
            return true;
    return false;
}

static bool implements(Type *source, Type *target, const Question *question, Error *error)
{
    if (source->kind == ELEMENT_VECTOR && type_is_vector_interface(target))
        return element_can_cast(source->element, target->arguments.items[0], question);
    TypeList interfaces;
    if (!type_interfaces(source, &interfaces, error))
        return false;
    for (uint32_t index = 0; index < interfaces.count; index++)
        if (varies_to(interfaces.items[index], target, question))
            return true;
    return varies_to(source, target, question);
}

static bool decide(Type *source, Type *target, const Question *question, Error *error)
{
    if (type_is_variable(source))
        return variable_can_cast(source, target, question, error);
    if (type_is_descriptor(source) || type_is_descriptor(target))
        return source->kind == target->kind && source->element &&
               element_can_cast(source->element, target->element, question);
    if (type_is_array(target)) /* A T[] is a T[*], but not the reverse. */
        return source->rank == target->rank && (target->kind == ELEMENT_ARRAY || source->kind == ELEMENT_VECTOR) &&
               element_can_cast(source->element, target->element, question);
    if (target == core.object)
        return true;
    if (!type_load(source, error))
        return false;
    if (type_is_interface(target))
        return implements(source, target, question, error);
    while (source && !varies_to(source, target, question))
        source = source->parent;
    return source != NULL;
}

static bool can_cast(Type *source, Type *target, const Question *outer)
{
    if (source == target)
        return true;
    int depth = 0;
    for (const Question *asked = outer; asked; asked = asked->outer)
        if ((asked->source == source && asked->target == target) || ++depth == DEEPEST_QUESTION)
            return false;
    Error ignored = {0};
    bool answer = decide(source, target, &(Question){source, target, outer}, &ignored);
    error_clear(&ignored);
    return answer;
}

bool type_can_cast(Type *source, Type *target)
{
    uint64_t key = (uint64_t)near_address(source) << 32 | near_address(target);
    _Atomic uint64_t *entry = &answers[hash_mix(0, key) % CACHE_SIZE];
    uint64_t known = atomic_load_explicit(entry, memory_order_relaxed);
    if ((known & ~UINT64_C(1)) == key)
        return known & 1;
    uint32_t refusals = loader_refusal_count();
    bool answer = can_cast(source, target, NULL);
    if (loader_refusal_count() == refusals)
        atomic_store_explicit(entry, key | answer, memory_order_relaxed);
    return answer;
}

static bool names_dynamic_casts(const Assembly *assembly)
{
    AssemblyDetails *details = assembly->details;
    if (assembly->is_framework || details->is_searched_for_dynamic_casts)
        return details->names_dynamic_casts;
    TokenRange rows = image_rows(assembly->image, TABLE_TYPE_REF);
    for (Token row = rows.first; row < rows.end; row++)
        if (strstr(image_string(assembly->image, row, TYPE_REF_NAME), "DynamicInterfaceCastable"))
            details->names_dynamic_casts = true;
    details->is_searched_for_dynamic_casts = true;
    return details->names_dynamic_casts;
}

bool type_may_be_cast_dynamically(const Type *target, const Assembly *caster)
{
    return type_is_interface(target) && (names_dynamic_casts(target->assembly) || names_dynamic_casts(caster));
}
