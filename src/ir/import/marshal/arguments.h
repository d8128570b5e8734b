/* ir/import/marshal/arguments.h: one argument of a call to C, from the stub's start to its end. */
#pragma once

#include "ir/import/marshal/marshaller.h"

typedef struct Passing Passing;

/* The operands are addresses. */
typedef struct {
    const NativeParameter *parameter;
    const Passing *passing;
    Pair pair;
    const Pair *neighbours; /* Those of all the call's parameters. */
    IrOperand passed;       /* Of what C is given. */
    IrOperand state;        /* Of a pin, a buffer or an object that is held, as the way of passing needs. */
    IrOperand made_handle, is_held;
} Argument;

typedef enum { MOMENT_BEFORE, MOMENT_AFTER, MOMENT_CLEAN_UP } Moment;

/* Makes its variables, which nothing can interrupt. `managed` is the address of the value, or the byref. */
Argument argument_declare(Marshaller *marshaller, const NativeParameter *parameter, IrOperand managed,
                          const Pair *neighbours);
bool argument_needs_clean_up(const Argument *argument);
void argument_emit(Marshaller *marshaller, const Argument *argument, Moment moment);
