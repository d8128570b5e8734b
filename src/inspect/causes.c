#include "inspect/causes.h"

#include "inspect/generated_names.h"
#include "types/core.h"

AllocationKind allocation_kind_of(Type *type)
{
    if (type->is_value_type)
        return type_is_state_machine(type) ? ALLOCATION_STATE_MACHINE : ALLOCATION_BOX;
    if (type_is_array(type))
        return ALLOCATION_ARRAY;
    if (type == core.string)
        return ALLOCATION_STRING;
    if (type_is_closure(type))
        return ALLOCATION_CLOSURE;
    if (type_is_state_machine(type) || type_suspended_state_machine(type))
        return ALLOCATION_STATE_MACHINE;
    return type_is_delegate(type) ? ALLOCATION_DELEGATE : ALLOCATION_OBJECT;
}

const char *allocation_kind_name(AllocationKind kind)
{
#define ALLOCATION_AS_TEXT(name, text) text,
    static const char *const names[] = {ALLOCATION_KINDS(ALLOCATION_AS_TEXT)};
#undef ALLOCATION_AS_TEXT
    return names[kind];
}
