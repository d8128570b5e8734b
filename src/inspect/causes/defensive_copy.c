#include "inspect/causes/defensive_copy.h"

#include "inspect/names/spelling.h"
#include "metadata/attribute.h"
#include "types/assembly.h"

#include <stdlib.h>
#include <string.h>

static bool names_local(const Step *step, CilOp op, int64_t local)
{
    return step_is(step, op) && step->instruction.integer == local;
}

/* The compiler's temporaries have no name, and serve only for `stloc; ldloca`, each time with a new value. */
static bool is_temporary(const BodyFlow *flow, const Step *address)
{
    int64_t local = address->instruction.integer;
    if (step_variable_name(flow, address))
        return false;
    for (const Step *step = address + 1; step < flow->end; step++) {
        if (names_local(step, CIL_STORE_LOCAL, local))
            return true;
        if (names_local(step, CIL_LOAD_LOCAL, local) || names_local(step, CIL_LOCAL_ADDRESS, local))
            return step_is(step->consumer, CIL_ZERO_VALUE);
    }
    return true;
}

static bool is_marked_readonly(const Assembly *assembly, Token token)
{
    return attribute_find(assembly->image, token, "System.Runtime.CompilerServices", "IsReadOnlyAttribute");
}

static bool is_readonly_member(const Method *method)
{
    return is_marked_readonly(method->owner->assembly, method->token) ||
           is_marked_readonly(method->owner->assembly, method->owner->token);
}

/* A field is readonly too where the struct that holds it is: C# would otherwise have taken its address. */
static bool find_source(const BodyFlow *flow, const Step *original, CopySource *source)
{
    const Field *field = step_field(flow, original);
    const Method *getter = step_method(flow, original);
    if (field) {
        *source = COPY_OF_READONLY_FIELD;
        return field->attributes & FIELD_ATTRIBUTE_INIT_ONLY ||
               (field->owner->is_value_type && field->home == FIELD_INSTANCE &&
                !step_is_call(step_operand(original, 0)));
    }
    *source = getter ? COPY_OF_PROPERTY : step_is(original, CIL_UNBOX_VALUE) ? COPY_OF_BOX : COPY_OF_READONLY_REFERENCE;
    return getter ? !strncmp(getter->name, "get_", 4)
                  : step_is(original, CIL_UNBOX_VALUE) || step_is(original, CIL_LOAD_INDIRECT);
}

bool hidden_copy_at(const BodyFlow *flow, const Step *call, HiddenCopy *copy)
{
    if ((!step_is(call, CIL_CALL) && !step_is(call, CIL_CALL_VIRTUAL)) || !call->operand_count)
        return false;
    const Step *address = step_operand(call, 0);
    while (step_is(address, CIL_FIELD_ADDRESS))
        address = step_operand(address, 0);
    if (!step_is(address, CIL_LOCAL_ADDRESS) || address == flow->steps || address->is_label || address->alternative ||
        !names_local(address - 1, CIL_STORE_LOCAL, address->instruction.integer))
        return false;
    *copy = (HiddenCopy){
        .callee = step_reached_method(flow, call), .original = step_operand(address - 1, 0), .store = address - 1};
    const Type *pointer = step_type(flow, address);
    copy->type = pointer ? known_loaded(pointer->element) : NULL;
    if (!copy->callee || method_is_static(copy->callee) || !copy->type || copy->type->storage != STORAGE_STRUCT)
        return false;
    return !copy->original->alternative && find_source(flow, copy->original, &copy->source) &&
           is_temporary(flow, address);
}

/* Mutation */

static bool points_into_argument(const Step *address, uint32_t argument)
{
    while (step_is(address, CIL_FIELD_ADDRESS) || step_is(address, CIL_DUPLICATE))
        address = step_operand(address, 0);
    return step_is(address, CIL_LOAD_ARGUMENT) && address->instruction.integer == argument;
}

static bool writes_through(Method *method, uint32_t argument, int *budget);

static bool call_writes(const BodyFlow *flow, const Step *call, uint32_t argument, int *budget)
{
    for (uint32_t position = 0; position < call->operand_count; position++) {
        Method *callee = points_into_argument(step_operand(call, position), argument) ? step_method(flow, call) : NULL;
        Type *constraint = callee ? step_constraint(flow, call) : NULL;
        if (constraint)
            callee = constraint->is_value_type ? known_implementation(constraint, callee) : NULL;
        bool is_on_box = callee && position == 0 && !method_is_static(callee) && !callee->owner->is_value_type;
        if (callee && !is_on_box && writes_through(callee, position, budget))
            return true;
    }
    return false;
}

static bool writes_through(Method *method, uint32_t argument, int *budget)
{
    if (type_is_named(method->owner, "System.Threading", "Interlocked"))
        return strcmp(method->name, "Read") != 0;
    if (type_is_named(method->owner, "System.Threading", "Volatile"))
        return !strcmp(method->name, "Write");
    Arena arena = {0};
    const BodyFlow *flow = --*budget > 0 ? body_flow_read(method, &arena) : NULL;
    bool writes = false;
    for (const Step *step = flow ? flow->steps : NULL; flow && step < flow->end && !writes; step++) {
        CilOp op = step->instruction.op;
        if (op == CIL_STORE_FIELD || op == CIL_STORE_INDIRECT || op == CIL_ZERO_VALUE || op == CIL_COPY_VALUE)
            writes = points_into_argument(step_operand(step, 0), argument);
        else if (op == CIL_CALL || op == CIL_CALL_VIRTUAL)
            writes = call_writes(flow, step, argument, budget);
    }
    arena_free(&arena);
    return writes;
}

bool method_mutates_receiver(Method *method)
{
    enum { MOST_METHODS_READ = 32 };
    return method->owner->is_value_type && !method_is_static(method) && !is_readonly_member(method) &&
           writes_through(method, 0, &(int){MOST_METHODS_READ});
}

/* Explanations */

static char *describe_original(const BodyFlow *flow, const HiddenCopy *copy)
{
    const char *variable = step_variable_name(flow, step_operand(copy->original, 0));
    switch (copy->source) {
    case COPY_OF_BOX: return spell_sentence("the value in the box");
    case COPY_OF_PROPERTY: return spell_sentence("the value that %M returns", step_method(flow, copy->original));
    case COPY_OF_READONLY_FIELD: return spell_sentence("the readonly field '%F'", step_field(flow, copy->original));
    default: return spell_sentence(variable ? "the readonly reference '%s'" : "a readonly reference", variable);
    }
}

Explanation explain_hidden_copy(const BodyFlow *flow, const HiddenCopy *copy)
{
    static const char *const remedies[] = {
        [COPY_OF_READONLY_FIELD] = "Remove 'readonly' from the field, or from the member or reference that reaches it.",
        [COPY_OF_READONLY_REFERENCE] = "Pass it by 'ref', or remove 'readonly' from the member or reference.",
        [COPY_OF_BOX] =
            "Change the box in place through an interface or Unsafe.Unbox<T>, or store the changed value back.",
        [COPY_OF_PROPERTY] =
            "Copy it to a variable, change that and store it back, or reach it through a field or a 'ref'.",
    };
    Method *callee = copy->callee;
    char *original = describe_original(flow, copy);
    Explanation explanation;
    if (method_mutates_receiver(callee))
        explanation = (Explanation){spell_sentence("%M changes a %scopy of %s, so the change is lost.", callee,
                                                   hidden_copy_is_defensive(copy) ? "defensive " : "", original),
                                    spell_sentence("%s", remedies[copy->source])};
    else
        explanation =
            (Explanation){spell_sentence("%M is not readonly, so it is called on a %u-byte copy of %s.", callee,
                                         copy->type->size, original),
                          callee->owner->is_value_type
                              ? spell_sentence("Mark %M readonly, or make %T a readonly struct.", callee, callee->owner)
                              : spell_sentence("Give %T a readonly %s of its own.", copy->type, callee->name)};
    free(original);
    return explanation;
}
