/* Why a method that the user called boxes, which the method that makes the box tells. */
#include "base/check.h"
#include "inspect/causes/box_causes.h"
#include "inspect/causes/missing_methods.h"
#include "inspect/names/generated_names.h"
#include "types/assembly.h"
#include "types/core.h"

#include <stdlib.h>
#include <string.h>

const char *typed_alternative_to(const Method *method)
{
    static const struct {
        const char *owner, *name, *alternative;
    } methods[] = {
        {"Enum", "Parse", "Enum.Parse<%T>"},
        {"Enum", "ToObject", "a cast from the number to %T"},
        {"Convert", "ChangeType", "a conversion to %T itself, such as Parse or one of Convert's To methods"},
        {"Activator", "CreateInstance", "default(%T), or 'new'"},
        {"Array", "GetValue", "a cast of the array to %T[]"},
        {"Marshal", "PtrToStructure", "Marshal.PtrToStructure<%T>"},
        {"FieldInfo", "GetValue", "an [UnsafeAccessor] method that returns ref %T"},
        {"PropertyInfo", "GetValue", "a delegate that returns %T, made once by GetMethod.CreateDelegate"},
        {"MethodBase", "Invoke", "a delegate that returns %T, made once by CreateDelegate"},
        {"Delegate", "DynamicInvoke", "a call of the delegate as its own type, which returns %T"},
    };
    for (size_t index = 0; index < COUNT_OF(methods); index++)
        if (method->owner->assembly == core.assembly && !method->arguments.count &&
            method_is_named(method, methods[index].name) && !strcmp(method->owner->name, methods[index].owner))
            return methods[index].alternative;
    return NULL;
}

static bool is_default_comparer(const Method *method, bool *is_ordering)
{
    *is_ordering = type_is_named(method->owner, "System.Collections.Generic", "ObjectComparer`1");
    return *is_ordering || type_is_named(method->owner, "System.Collections.Generic", "ObjectEqualityComparer`1");
}

/* The method that the maker calls on the value, if that is why it boxes. */
static Method *constrained_callee(CodePlace maker)
{
    Arena arena = {0};
    const BodyFlow *flow = body_flow_read(maker.method, &arena);
    const Step *step = flow ? step_at(flow, maker.offset) : NULL;
    Method *declared = step && step_constraint(flow, step) ? step_method(flow, step) : NULL;
    arena_free(&arena);
    return declared;
}

static Diagnosis diagnose_enumerator(Type *type, const Method *callee_or_null, const Method *maker_or_null,
                                     const char *within)
{
    if (type_is_interface(type))
        return DIAGNOSE(ENUMERATOR,
                        ("The loop goes through an interface, which boxes the struct enumerator of a List, a "
                         "Dictionary or the like."),
                        ("Take a concrete collection or a span, or test for the usual one first; over an IList or "
                         "IReadOnlyList, use an index."));
    bool is_own_loop = callee_or_null && method_is_named(callee_or_null, "GetEnumerator");
    const char *fix = !maker_or_null ? "Loop over it as its own type."
                      : is_own_loop  ? "Loop over it as its own type, %T: declare it so, or test for that type first."
                                     : "In hot code, write a foreach over the %T instead.";
    return DIAGNOSE(ENUMERATOR, ("%T is boxed%s, as the collection is enumerated through an interface.", type, within),
                    (fix, maker_or_null ? maker_or_null->owner : NULL));
}

static Diagnosis diagnose_untyped_loop(Type *type, const char *within)
{
    const char *fix = type_is_named(type, "System.Collections", "DictionaryEntry")
                          ? "Read the IDictionaryEnumerator's Entry, or use a generic dictionary."
                      : type->is_enum
                          ? "Loop over a generic collection, or an array such as Enum.GetValues<%T>() gives."
                          : "Loop over it as an array or a generic collection of %T.";
    return DIAGNOSE(COLLECTION, ("%T is boxed%s, as a loop over an untyped collection gets objects.", type, within),
                    (fix, type));
}

static bool is_key_of(const Method *callee_or_null, const Type *type)
{
    const Type *owner = callee_or_null ? callee_or_null->owner : NULL;
    return owner && owner->arguments.count && owner->arguments.items[0] == type &&
           (type_is_named(owner, "System.Collections.Generic", "Dictionary`2") ||
            type_is_named(owner, "System.Collections.Generic", "HashSet`1"));
}

/* Equals takes the other key as an object, and each of the two methods that is inherited needs a box to run on. */
static char *cause_for_key(Type *type, const char *within)
{
    static const char *const times[] = {"once", "twice", "three times"};
    return spell_sentence("%T is a key without IEquatable<%T>, so each lookup that finds it boxes it %s%s.", type, type,
                          times[!type_find_method(type, "Equals", 1) + !type_find_method(type, "GetHashCode", 0)],
                          within);
}

static Diagnosis diagnose_within(Method *callee, CodePlace maker, Type *type, const char *within)
{
    bool is_ordering = false;
    Method *declared = maker.method ? constrained_callee(maker) : NULL;
    bool hashes = declared && method_is_named(declared, "GetHashCode");
    if ((maker.method && is_default_comparer(maker.method, &is_ordering) && !hashes) ||
        (hashes && !implements_for_itself(type, "System.IEquatable`1")))
        return (Diagnosis){RULE_COMPARISON,
                           {is_key_of(callee, type) && !is_ordering
                                ? cause_for_key(type, within)
                                : spell_sentence("%T is boxed%s each time it is %s, as it does not implement %s<T>.",
                                                 type, within, hashes ? "hashed or compared" : "compared",
                                                 is_ordering ? "IComparable" : "IEquatable"),
                            fix_for_comparison(type, is_ordering)}};
    if (declared)
        return diagnose_inherited(type, declared, within);
    if (type_is_enumerator(type))
        return diagnose_enumerator(type, callee, maker.method, within);
    if (callee && type_is_named(callee->owner, "System.Collections", "IEnumerator"))
        return diagnose_untyped_loop(type, within);
    if (callee && typed_alternative_to(callee)) {
        char *alternative = spell_sentence(typed_alternative_to(callee), type);
        Diagnosis diagnosis =
            DIAGNOSE(CALLEE, ("%T is boxed%s, which returns an object.", type, within), ("Use %s.", alternative));
        free(alternative);
        return diagnosis;
    }
    if (callee && callee->owner->assembly == core.assembly && !strncmp(callee->owner->name, "Tuple`", strlen("Tuple`")))
        return DIAGNOSE(CALLEE, ("%T is boxed%s, which treats its items as objects.", type, within),
                        ("Use a value tuple: (a, b)."));
    if (maker.method && maker.method->owner == core.value_type)
        return DIAGNOSE(INHERITED,
                        ("%T is boxed%s, as the %s that a struct inherits reads its fields by reflection.", type,
                         within, maker.method->name),
                        ("Override Equals and GetHashCode in the struct that holds it, or make that a record struct."));
    char *cause = maker.method && (!callee || maker.method->owner != callee->owner)
                      ? spell_sentence("%T is boxed%s, by %M.", type, within, maker.method)
                      : spell_sentence("%T is boxed%s.", type, within);
    return (Diagnosis){
        RULE_CALLEE,
        {cause,
         spell_sentence(
             "Use a method or collection that keeps %T as it is; if it is always held this way, a class costs no more.",
             type)}};
}

Diagnosis diagnose_union_box(Type *type, Type *union_type)
{
    return DIAGNOSE(UNION, ("%T is boxed to be the value of the union %T, which holds an object.", type, union_type),
                    ("Write %T as a [Union] struct with a field for each case, HasValue and TryGetValue.", union_type));
}

Diagnosis diagnose_callee_box(Method *callee_or_null, CodePlace maker, Type *type)
{
    if (maker.method && method_is_union_constructor(maker.method))
        return diagnose_union_box(type, maker.method->owner);
    char *within = spell_sentence(callee_or_null ? " inside %M" : " by the runtime", callee_or_null);
    Diagnosis diagnosis = diagnose_within(callee_or_null, maker, type, within);
    free(within);
    return diagnosis;
}
