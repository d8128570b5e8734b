/* Why the user's own instruction boxes, which where the box goes tells. */
#include "base/check.h"
#include "inspect/causes/box_causes.h"
#include "inspect/causes/missing_methods.h"
#include "inspect/names/generated_names.h"
#include "inspect/names/spelling.h"
#include "metadata/attribute.h"
#include "types/assembly.h"
#include "types/core.h"

#include <stdlib.h>
#include <string.h>

/* A box, and where it goes. */
typedef struct {
    const BodyFlow *flow;
    const Step *step, *value, *consumer; /* `value` is the box past any casts. */
    Type *type;
    Type *target;        /* What it is converted to. */
    Type *variable;      /* The type parameter that it is the value of, or NULL. */
    bool is_one_of_many; /* It came through a variable that holds other types too. */
} Box;

static bool is_listed(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

#define IS_ONE_OF(name, ...) is_listed(name, (const char *const[]){__VA_ARGS__, NULL})

/* Arguments */

static bool is_logger(const Method *method)
{
    return type_is_named(method->owner, "Microsoft.Extensions.Logging", "LoggerExtensions");
}

static bool takes_format(const Method *method)
{
    enum { LAST_PLACE = 3 };
    for (uint32_t index = 0; index <= LAST_PLACE; index++) {
        const char *name = parameter_name(method, index);
        if (name && IS_ONE_OF(name, "format", "formatString", "messageFormat", "messageTemplate"))
            return true;
    }
    return false;
}

static bool is_formatter(const Method *method)
{
    if (is_logger(method) || !method->owner->assembly->is_framework)
        return is_logger(method) || takes_format(method);
    return IS_ONE_OF(method->owner->name, "String", "StringBuilder", "Console", "TextWriter", "StreamWriter", "Debug",
                     "Trace", "DefaultInterpolatedStringHandler", "FormattableStringFactory") &&
           !IS_ONE_OF(method->name, "Equals", "CompareTo");
}

/* Before .NET 6, the compiler turns an interpolated string into a call of string.Format. */
static bool has_interpolation_handlers(const Assembly *assembly)
{
    enum { FIRST_VERSION = 6 };
    TokenRange rows = image_rows(assembly->image, TABLE_ASSEMBLY_REF);
    for (Token row = rows.first; row < rows.end; row++)
        if (IS_ONE_OF(image_string(assembly->image, row, ASSEMBLY_REF_NAME), "System.Runtime",
                      "System.Private.CoreLib"))
            return image_number(assembly->image, row, ASSEMBLY_REF_MAJOR) >= FIRST_VERSION;
    return assembly == core.assembly;
}

static bool has_literal_format(const BodyFlow *flow, const Step *call, const Method *callee)
{
    uint32_t first = !method_is_static(callee) && !step_is(call, CIL_NEW_OBJECT);
    for (uint32_t position = first; position < call->operand_count; position++)
        if (parameter_name(callee, position - first) && !strcmp(parameter_name(callee, position - first), "format"))
            return step_is(step_source(flow, step_operand(call, position)), CIL_STRING);
    return true;
}

static Diagnosis diagnose_formatting(const Box *box, const Step *call, Method *callee)
{
    char *cause = spell_sentence("%T is boxed to be formatted by %M, which takes objects.", box->type, callee);
    const char *fix = "Use an interpolated string, which formats %T without a box.";
    if (is_logger(callee))
        fix = "Log through a [LoggerMessage] method, which takes %T as it is, and only if the level is enabled.";
    else if (!strcmp(callee->owner->name, "FormattableStringFactory"))
        fix = "Make a string, with string.Create(provider, $\"...\"), instead of a FormattableString.";
    else if (!callee->owner->assembly->is_framework)
        fix = "Give it overloads with generic arguments, which take %T as it is, or call it only when the text is "
              "wanted.";
    else if (box->type->kind != ELEMENT_VALUE_TYPE && !box->variable && known_signature(callee) &&
             known_signature(callee)->parameters.count == 1 && IS_ONE_OF(callee->name, "Write", "WriteLine", "Append"))
        fix = "Pass the %T as it is, to the overload that takes it.";
    else if (!box->type->is_enum && !box->type->assembly->is_framework && !type_find_method(box->type, "ToString", -1))
        fix = "Override ToString in %T, and then use an interpolated string.";
    else if (!has_interpolation_handlers(box->flow->scope.assembly))
        fix = "Build for .NET 6 or later, where an interpolated string formats %T without a box; here, pass a string.";
    else if (!has_literal_format(box->flow, call, callee))
        fix = "Parse the format once as a CompositeFormat, whose generic overloads take %T as it is.";
    else if (parameter_name(callee, 0) && !strcmp(parameter_name(callee, 0), "provider"))
        fix =
            "Pass an interpolated string after the provider, to string.Create or Append: it formats %T without a box.";
    return (Diagnosis){RULE_FORMATTING, {cause, spell_sentence(fix, box->type)}};
}

static const char *generic_counterpart(const Type *collection)
{
    static const char *const pairs[][2] = {
        {"ArrayList", "List<%T>"},
        {"IList", "IList<%T>"},
        {"Queue", "Queue<%T>"},
        {"Stack", "Stack<%T>"},
        {"Hashtable", "Dictionary<,>"},
        {"IDictionary", "IDictionary<,>"},
        {"SortedList", "SortedList<,>"},
        {"OrderedDictionary", "OrderedDictionary<,>"},
        {"ListDictionary", "Dictionary<,>"},
        {"HybridDictionary", "Dictionary<,>"},
    };
    for (size_t index = 0; index < COUNT_OF(pairs); index++)
        if (!strcmp(collection->name, pairs[index][0]) && !strncmp(collection->namespace, "System.Collections", 18))
            return pairs[index][1];
    return NULL;
}

static Diagnosis diagnose_untyped_collection(Type *type, Method *callee)
{
    char *counterpart = spell_sentence(generic_counterpart(callee->owner), type);
    Diagnosis diagnosis =
        DIAGNOSE(COLLECTION, ("%T is boxed to pass it to %M, as %T holds objects.", type, callee, callee->owner),
                 ("Use the generic %s instead.", counterpart));
    free(counterpart);
    return diagnosis;
}

static Diagnosis diagnose_comparison(const Box *box, Method *callee)
{
    Type *type = box->type, *named = box->variable ? box->variable : type;
    bool is_ordering = strstr(callee->name, "Compare");
    if (method_is_named(callee, "ReferenceEquals"))
        return DIAGNOSE(COMPARISON, ("%T is boxed for ReferenceEquals, and a new box equals no other object.", type),
                        ("Compare the values, with == or EqualityComparer<%T>.Default.", named));
    char *cause = spell_sentence("%T is boxed to be compared by %M, which takes an object.", type, callee);
    if (type->is_enum && !box->variable)
        return (Diagnosis){RULE_COMPARISON, {cause, fix_for_enum(type, callee)}};
    if (!box->variable && !type->assembly->is_framework &&
        !implements_for_itself(type, is_ordering ? "System.IComparable`1" : "System.IEquatable`1"))
        return (Diagnosis){RULE_COMPARISON, {cause, fix_for_comparison(type, is_ordering)}};
    return (Diagnosis){RULE_COMPARISON,
                       {cause, spell_sentence("Compare two values of type %T, with %sComparer<%T>.Default.", named,
                                              is_ordering ? "" : "Equality", named)}};
}

static bool is_constant(const Box *box)
{
    const Step *contents = step_operand(box->step, 0);
    CilOp op = contents->instruction.op;
    return !contents->alternative && op >= CIL_INT32 && op <= CIL_FLOAT64;
}

/* A box whose value is one of a few can be made once. Takes over `otherwise`. */
static char *fix_by_sharing(const Box *box, char *otherwise)
{
    const char *sharing = is_constant(box)            ? "box this constant once, in a static readonly field"
                          : box->type == core.boolean ? "keep the two boxes of true and false in static readonly fields"
                                                      : NULL;
    char *fix = spell_sentence(sharing ? "%s, or %s." : "%s.", otherwise, sharing);
    free(otherwise);
    return fix;
}

static Diagnosis conversion(const Box *box, char *cause, char *fix)
{
    return (Diagnosis){type_is_interface(box->target) ? RULE_INTERFACE : RULE_CONVERSION,
                       {cause, fix_by_sharing(box, fix)}};
}

static bool has_generic_overload(const Method *method)
{
    for (uint32_t index = 0; index < type_method_count(method->owner); index++) {
        const Method *other = type_method_at(method->owner, index);
        if (other->arguments.count && !method->arguments.count && method_is_named(other, method->name))
            return true;
    }
    return false;
}

static bool is_type_argument(const Method *method, const Type *type)
{
    for (uint32_t index = 0; index < method->owner->arguments.count; index++)
        if (method->owner->arguments.items[index] == type)
            return true;
    return false;
}

static char *fix_for_argument(const Box *box, Method *callee)
{
    Type *type = box->variable ? box->variable : box->type;
    bool is_own = callee->owner->assembly == box->flow->scope.assembly;
    if (is_type_argument(callee, box->target))
        return spell_sentence("If the %T is for nothing else, give it the type argument %T instead of %T",
                              callee->owner, type, box->target);
    if (type_is_named(callee->owner, "System.Linq", "Enumerable"))
        return spell_sentence("Loop over the %T itself, or call a method that takes it as it is", type);
    if (box->type->is_enum && type_is_named(callee->owner, "System", "Convert"))
        return spell_sentence(box->variable ? "Read the number with Unsafe.BitCast or Unsafe.As"
                                            : "Cast it to the number's type");
    if (has_generic_overload(callee) && box->target == core.object)
        return spell_sentence("Call the generic overload of %M", callee);
    if (is_own && method_is_named(callee, ".ctor"))
        return spell_sentence("Give %T a constructor and a field that take %T as it is", callee->owner, type);
    if (is_own && !strncmp(callee->name, "set_", 4))
        return spell_sentence("Give %T a property of type %T", callee->owner, type);
    if (is_own && type_is_interface(box->target))
        return spell_sentence("Make %M generic, with 'where T : %T', or give it an overload for %T", callee,
                              box->target, type);
    if (is_own)
        return spell_sentence("Make %M generic, or give it an overload for %T", callee, type);
    return spell_sentence("Call a method that takes %T as it is", type);
}

static Diagnosis diagnose_argument(const Box *box, Method *callee)
{
    Type *type = box->type;
    bool has_receiver = !method_is_static(callee) && !step_is(box->consumer, CIL_NEW_OBJECT);
    uint32_t position = box->value->position;
    if (step_is(box->consumer, CIL_NEW_OBJECT) && type_is_delegate(callee->owner))
        return DIAGNOSE(
            DELEGATE, ("%T is boxed to be the target of a new %T, which then works on that copy.", type, callee->owner),
            ("Make the delegate once and keep it, or use a static lambda that takes the %T as a parameter.", type));
    if (has_receiver && position == 0) {
        const Method *implementation = known_implementation(type, callee);
        if (!implementation || implementation->owner != type)
            return diagnose_inherited(type, callee, "");
        return DIAGNOSE(INTERFACE, ("%T is boxed to call %M on it.", type, callee),
                        ("Call the method on the %T itself, or through a type parameter with 'where T : %T'.", type,
                         callee->owner));
    }
    if (generic_counterpart(callee->owner))
        return diagnose_untyped_collection(type, callee);
    if (IS_ONE_OF(callee->name, "Equals", "ReferenceEquals", "CompareTo", "Compare") && box->target == core.object)
        return diagnose_comparison(box, callee);
    if (box->target == core.object && is_formatter(callee))
        return diagnose_formatting(box, box->consumer, callee);
    if (callee->owner == core.enumeration && method_is_named(callee, "HasFlag"))
        return diagnose_inherited(type, callee, "");
    const char *name = parameter_name(callee, position - has_receiver);
    char *cause = spell_sentence("%T is boxed to pass it to %M as '%T%s%s'.", type, callee, box->target,
                                 name ? " " : "", name ? name : "");
    return conversion(box, cause, fix_for_argument(box, callee));
}

/* Lists */

static bool calls_helper(const BodyFlow *flow, const Step *step, const char *prefix)
{
    const Method *method = step_method(flow, step);
    return method && !strncmp(method->name, prefix, strlen(prefix));
}

/* The value that is the whole array or span which the box is stored in, or NULL. For a `params` span the compiler
 * fills an inline array in a local, or points at a local if there is one element. */
static const Step *enclosing_list(const Box *box)
{
    const BodyFlow *flow = box->flow;
    const Step *store = box->consumer, *place = step_source(flow, step_operand(store, 0));
    if (step_is(store, CIL_STORE_ELEMENT))
        return step_is(place, CIL_NEW_VECTOR) ? place : NULL;
    if (step_is(store, CIL_STORE_LOCAL) && store + 1 < flow->end && step_is(store + 1, CIL_LOCAL_ADDRESS) &&
        step_is(store[1].consumer, CIL_NEW_OBJECT) &&
        type_is_named(step_type(flow, store[1].consumer), "System", "ReadOnlySpan`1"))
        return store[1].consumer;
    if (!step_is(store, CIL_STORE_INDIRECT) || !calls_helper(flow, place, "InlineArray"))
        return NULL;
    int64_t local = step_operand(place, 0)->instruction.integer;
    for (const Step *step = store; step < flow->end; step++)
        if (step_is(step, CIL_LOCAL_ADDRESS) && step->instruction.integer == local && step->consumer &&
            calls_helper(flow, step->consumer, "InlineArrayAs"))
            return step->consumer;
    return NULL;
}

static bool is_params(const Method *method, uint32_t index)
{
    const Image *image = method->owner->assembly->image;
    Token row = image_parameter(image, method->token, index + 1);
    return attribute_find(image, row, "System", "ParamArrayAttribute") ||
           attribute_find(image, row, "System.Runtime.CompilerServices", "ParamCollectionAttribute");
}

static Diagnosis diagnose_element(const Box *box, const Step *list)
{
    Type *type = box->type;
    const Step *call = list ? list->consumer : NULL;
    Method *callee = call ? step_method(box->flow, call) : NULL;
    if (callee && is_formatter(callee))
        return diagnose_formatting(box, call, callee);
    uint32_t index = callee ? list->position - (!method_is_static(callee) && !step_is(call, CIL_NEW_OBJECT)) : 0;
    if (!callee || !is_params(callee, index))
        return (Diagnosis){
            RULE_PARAMS,
            {spell_sentence("%T is boxed to be an element of an array of %T.", type, box->target),
             fix_by_sharing(box, spell_sentence("Use an array of %T, a tuple or a typed call instead", type))}};
    char *fix =
        callee->owner->assembly == box->flow->scope.assembly
            ? spell_sentence(
                  "Give it generic overloads, or if all the items are alike, one with 'params ReadOnlySpan<%T>'", type)
            : spell_sentence("Call an overload that takes %T as it is", type);
    return (Diagnosis){
        RULE_PARAMS,
        {spell_sentence("%T is boxed into the 'params' list of %M, which holds %T.", type, callee, box->target),
         fix_by_sharing(box, fix)}};
}

/* Results and variables */

static Diagnosis diagnose_returned_enumerator(const Box *box)
{
    Type *collection = box->flow->method->owner;
    char *cause =
        spell_sentence("%T is boxed to return it as %T, for each loop through that interface.", box->type, box->target);
    return (Diagnosis){
        RULE_ENUMERATOR,
        {cause, type_has_struct_enumerator(collection)
                    ? spell_sentence("The interface demands it; a loop over the %T itself boxes nothing.", collection)
                    : spell_sentence("Have a public GetEnumerator() return %T, which foreach prefers.", box->type)}};
}

/* Whether another `ret`, or another store to the same local, is given something else. Those nearby tell enough. */
static bool has_other_kinds(const Box *box, const Step *sink)
{
    enum { REACH = 500 };
    const Step *first = sink - box->flow->steps > REACH ? sink - REACH : box->flow->steps;
    for (const Step *step = first; step < box->flow->end && step - sink < REACH; step++) {
        if (step->instruction.op != sink->instruction.op || step->instruction.integer != sink->instruction.integer ||
            !step->operand_count)
            continue;
        for (const Step *value = step_operand(step, 0); value; value = value->alternative)
            if (!step_is(value, CIL_NULL) && step_type(box->flow, value) != step_type(box->flow, box->step))
                return true;
    }
    return false;
}

/* An override, or the implementation of an interface's method. */
static bool has_inherited_signature(const Method *method)
{
    return method_is_virtual(method) &&
           (!(method->attributes & METHOD_ATTRIBUTE_NEW_SLOT) || method->attributes & METHOD_ATTRIBUTE_FINAL);
}

static Diagnosis diagnose_result(const Box *box)
{
    const Method *method = box->flow->method;
    if (type_is_enumerator(box->type) && type_is_interface(box->target))
        return diagnose_returned_enumerator(box);
    const char *fix = type_is_interface(box->target) ? "Return %T itself, or make it a class" : "Return %T itself";
    if (has_inherited_signature(method))
        fix = "The signature is inherited, so offer callers that know the type a member that returns %T";
    else if (generated_name_parse(method->name).letter == GENERATED_LAMBDA)
        fix = "Use a delegate that returns %T";
    else if (box->is_one_of_many || has_other_kinds(box, box->consumer))
        fix = "It returns several types, so offer callers that know theirs a method that returns %T";
    return conversion(box, spell_sentence("%T is boxed to return it as %T.", box->type, box->target),
                      spell_sentence(fix, box->variable ? box->variable : box->type));
}

static Diagnosis diagnose_field(const Box *box, const Field *field)
{
    Type *named = box->variable ? box->variable : box->type;
    char *cause = spell_sentence("%T is boxed to store it in the field '%T %F'.", box->type, box->target, field);
    if (field->home != FIELD_INSTANCE && method_is_named(box->flow->method, ".cctor"))
        return (Diagnosis){type_is_interface(box->target) ? RULE_INTERFACE : RULE_CONVERSION,
                           {cause, spell_sentence("None is needed: this box is made once, and shared.")}};
    return conversion(
        box, cause,
        spell_sentence("If '%F' holds nothing else, declare it as %T; otherwise give %T a field of its own", field,
                       named, named));
}

static Diagnosis diagnose_store(const Box *box)
{
    Type *type = box->type, *target = box->target, *named = box->variable ? box->variable : type;
    const Step *store = box->consumer;
    const Field *field = step_field(box->flow, store);
    if (field && *field->owner->name != '<')
        return diagnose_field(box, field);
    bool is_indirect = step_is(store, CIL_STORE_INDIRECT);
    char *field_name = field ? spell_field(field) : NULL;
    const char *name = field   ? field_name
                       : store ? step_variable_name(box->flow, is_indirect ? step_operand(store, 0) : store)
                               : NULL;
    Diagnosis diagnosis;
    if (!name)
        diagnosis = conversion(box, spell_sentence("%T is boxed by a conversion to %T.", type, target),
                               spell_sentence("Keep it as %T", named));
    else
        diagnosis = conversion(
            box,
            spell_sentence("%T is boxed to store it in the %s '%T %s'.", type, is_indirect ? "reference" : "variable",
                           target, name),
            spell_sentence(is_indirect ? "Add an overload in which '%s' is of type %T" : "Declare '%s' as %T", name,
                           named));
    free(field_name);
    return diagnosis;
}

static Diagnosis diagnose_by_consumer(const Box *box)
{
    const Step *consumer = box->consumer;
    Method *callee = consumer && step_is_call(consumer) ? step_method(box->flow, consumer) : NULL;
    const Step *list = consumer ? enclosing_list(box) : NULL;
    if (callee)
        return diagnose_argument(box, callee);
    if (list || step_is(consumer, CIL_STORE_ELEMENT))
        return diagnose_element(box, list);
    if (step_is(consumer, CIL_UNBOX_VALUE))
        return DIAGNOSE(CONVERSION,
                        ("%T is boxed to meet an object in one expression, and then unboxed again.", box->type),
                        ("Unbox the object instead, so that both sides are of type %T.", box->type));
    return step_is(consumer, CIL_RETURN) ? diagnose_result(box) : diagnose_store(box);
}

/* The type parameter that the instruction names, or NULL. */
static Type *variable_named_by(const BodyFlow *flow, const Step *step)
{
    const Method *method = flow->method;
    BodyFlow open = {.scope = {.assembly = flow->scope.assembly,
                               .type_arguments = method->owner->definition->arguments,
                               .method_arguments = method->definition->arguments}};
    Type *type = step_named_type(&open, step);
    return type && (type->kind == ELEMENT_TYPE_VARIABLE || type->kind == ELEMENT_METHOD_VARIABLE) ? type : NULL;
}

static bool only_tests(const Step *consumer_or_null)
{
    return !consumer_or_null || step_is(consumer_or_null, CIL_BRANCH_ON_ZERO) ||
           step_is(consumer_or_null, CIL_COMPARE) || step_is(consumer_or_null, CIL_TEST_TYPE);
}

/* Where a local is the compiler's, or holds several types, its type is not what to change: the box is for whatever
 * reads the local next. */
static void pass_through_local(Box *box)
{
    const Step *store = box->value->consumer;
    if (!step_is(store, CIL_STORE_LOCAL))
        return;
    bool is_one_of_many = has_other_kinds(box, store);
    if (step_variable_name(box->flow, store) && !is_one_of_many)
        return;
    for (const Step *load = store; load < box->flow->end; load++)
        if (step_is(load, CIL_LOAD_LOCAL) && load->instruction.integer == store->instruction.integer &&
            !only_tests(load->consumer)) {
            if (step_is(load->consumer, CIL_UNBOX_VALUE) ||
                (step_is(load->consumer, CIL_CALL_VIRTUAL) && load->position == 0))
                return;
            box->value = load;
            box->is_one_of_many = is_one_of_many;
            return;
        }
}

static Box follow_box(const BodyFlow *flow, const Step *step, Type *type)
{
    Box box = {flow, step, step, .type = type, .variable = variable_named_by(flow, step)};
    final_consumer(&box.value);
    pass_through_local(&box);
    box.consumer = box.value->consumer;
    box.target = step_destination_type(flow, box.value);
    if (!box.target || box.target->storage != STORAGE_REFERENCE)
        box.target = core.object;
    return box;
}

static void prepend(char **sentence, char *prefix)
{
    char *joined = spell_sentence("%s%s", prefix, *sentence);
    free(*sentence);
    free(prefix);
    *sentence = joined;
}

Diagnosis diagnose_own_box(const BodyFlow *flow, const Step *step, Type *type)
{
    if (method_is_union_constructor(flow->method))
        return diagnose_union_box(type, flow->method->owner);
    Method *declared = step_is(step, CIL_BOX) ? NULL : step_method(flow, step);
    Box box = follow_box(flow, step, type);
    Diagnosis diagnosis = declared ? diagnose_inherited(type, declared, "") : diagnose_by_consumer(&box);
    Type *variable = declared && step_constraint(flow, step) ? variable_named_by(flow, step - 1) : box.variable;
    if (!variable)
        return diagnosis;
    prepend(&diagnosis.explanation.cause, spell_sentence("Where %T is a value type: ", variable));
    if (diagnosis.rule == RULE_CONVERSION || diagnosis.rule == RULE_INTERFACE)
        diagnosis.rule = RULE_GENERIC;
    return diagnosis;
}

Diagnosis diagnose_removed_box(const BodyFlow *flow, const Step *step, Type *type)
{
    const Step *value = step, *consumer = final_consumer(&value);
    Method *callee = consumer ? step_method(flow, consumer) : NULL;
    char *cause = callee ? spell_sentence("%T is boxed for %M, but only in unoptimised code.", type, callee)
                         : spell_sentence("%T is boxed to be tested or cast, but only in unoptimised code.", type);
    return (Diagnosis){RULE_REMOVED,
                       {cause, spell_sentence("None is needed: measure a Release build, once it has warmed up.")}};
}
