#include "inspect/causes/missing_methods.h"

#include "inspect/flow/known.h"
#include "types/assembly.h"
#include "types/cast.h"
#include "types/core.h"

bool implements_for_itself(Type *type, const char *interface)
{
    return type_can_cast(type, type_instantiate(core_type(interface), (TypeList){&type, 1}));
}

char *fix_for_enum(Type *type, const Method *method)
{
    if (method_is_named(method, "ToString"))
        return spell_sentence(
            "Call Enum.GetName(value), or put the value in an interpolated string; use nameof for a constant.");
    if (method_is_named(method, "CompareTo"))
        return spell_sentence("Compare with < and >, or with Comparer<%T>.Default.", type);
    if (method_is_named(method, "Equals"))
        return spell_sentence("Compare with ==, or with EqualityComparer<%T>.Default.", type);
    if (method_is_named(method, "HasFlag"))
        return spell_sentence("Test the bits with &.");
    return spell_sentence("Cast it to %T first.", type->element);
}

static char *fix_for_struct(Type *type, const Method *method)
{
    if (type->assembly->is_framework)
        return spell_sentence("Use the members of %T instead.", type);
    if (method_is_named(method, "Equals") || method_is_named(method, "GetHashCode"))
        return spell_sentence(
            "Override Equals and GetHashCode in %T and implement IEquatable<%T>, or make it a record struct.", type,
            type);
    return method_is_named(method, "ToString") ? spell_sentence("Override ToString in %T.", type)
                                               : spell_sentence("Do the work in a method of %T itself.", type);
}

Diagnosis diagnose_inherited(Type *type, Method *declared, const char *within)
{
    if (type_is_interface(declared->owner) && !type->is_enum)
        return DIAGNOSE(
            DEFAULT_METHOD,
            ("%T is boxed%s to run the default body of %M, as it has none of its own.", type, within, declared),
            ("Implement %s in %T.", declared->name, type));
    char *cause = type->is_enum
                      ? spell_sentence("%T is boxed%s to call %s, which an enum inherits from the class Enum.", type,
                                       within, declared->name)
                      : spell_sentence("%T is boxed%s to call %s, which it inherits and does not override.", type,
                                       within, declared->name);
    return (Diagnosis){RULE_INHERITED, {cause, (type->is_enum ? fix_for_enum : fix_for_struct)(type, declared)}};
}

char *fix_for_comparison(Type *type, bool is_ordering)
{
    if (type->assembly->is_framework)
        return spell_sentence("Supply an I%sComparer<%T>, or use a type that implements %s<T>.",
                              is_ordering ? "" : "Equality", type, is_ordering ? "IComparable" : "IEquatable");
    if (is_ordering)
        return spell_sentence("Have it implement IComparable<%T>.", type);
    return spell_sentence(
        "Have it implement IEquatable<%T>%s.", type,
        type_find_method(type, "GetHashCode", 0) ? "" : " and override GetHashCode, or make it a record struct");
}
