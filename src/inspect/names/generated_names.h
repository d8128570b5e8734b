/* inspect/names/generated_names.h: the names that the C# compiler gives to what it makes, such as "<Main>b__0_1". */
#pragma once

#include "types/method.h"

/* The letter after the brackets. */
enum {
    GENERATED_HOISTED_LOCAL = '5',
    GENERATED_LAMBDA = 'b',
    GENERATED_CLOSURE = 'c',
    GENERATED_STATE_MACHINE = 'd',
    GENERATED_FIXED_BUFFER = 'e',
    GENERATED_ANONYMOUS_TYPE = 'f',
    GENERATED_LOCAL_FUNCTION = 'g',
    GENERATED_ANONYMOUS_FIELD = 'i',
    GENERATED_BACKING_FIELD = 'k',
    GENERATED_COLLECTION = 'z',
    GENERATED_FILE_TYPE = 'F',
    GENERATED_PRIMARY_PARAMETER = 'P',
    GENERATED_ENTRY_POINT = '$',
};

#define STATE_FIELD_NAME "<>1__state"     /* Of a state machine. */
#define CURRENT_FIELD_NAME "<>2__current" /* Of an iterator. */

/* "<" source ">" letter suffix. The source may be a generated name itself. */
typedef struct {
    const char *source;
    int source_length;
    char letter; /* 0 if the name is not of this form. */
    const char *suffix;
} GeneratedName;

GeneratedName generated_name_parse(const char *name);

bool type_is_closure(const Type *type);       /* The class or struct that holds captured variables. */
bool type_is_state_machine(const Type *type); /* Of an iterator or an async method. */
bool type_is_iterator(const Type *type);

/* Whether it only describes an `extension` block to the compiler. The code is in static methods of the class around. */
bool is_extension_block_name(const char *type_name);

/* One that the compiler wrote for a `union`, which keeps its argument as an object. */
bool method_is_union_constructor(const Method *method);

/* The state machine that one of CoreLib's tasks holds while its method is suspended, or NULL for any other type. */
Type *type_suspended_state_machine(const Type *type);

/* The name of a lambda or local function that uses the closure, or NULL. */
const char *closure_function_name(const Type *closure);

/* The name of a `file` type without the compiler's prefix. Any other name as it is. */
const char *written_type_name(const char *name);
