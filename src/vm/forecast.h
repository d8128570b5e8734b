/* vm/forecast.h: guesses which methods a program will call next, from the code of those that it has called. */
#pragma once

#include "ir/ir.h"

/* What one method may call. Near and permanent. */
typedef struct Forecast Forecast;

/* Of high-level IR. NULL if it has nothing to say. */
const Forecast *forecast_make(const IrFunction *function);

/* A method, and the chance that it will be called. */
typedef struct {
    Method *method;
    float chance;
} Guess;

/* A heap with the likeliest guess first. A zeroed one is empty. Not thread-safe. */
typedef VECTOR(Guess) Guesses;

void guesses_add(Guesses *guesses, const Forecast *forecast_or_null, float chance_of_caller);
bool guesses_take(Guesses *guesses, Guess *likeliest); /* False if there is none. */
