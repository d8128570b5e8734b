#include "vm/forecast.h"

#include "ir/stubs.h"
#include "vm/method_state.h"

#include <string.h>

struct Forecast {
    size_t count;
    Guess guesses[];
};

/* Measured on short programs. A branch's targets get more than all of its chance between them, since most run often. */
static const float least_chance = 0.1F, branch_gain = 1.4F, share_of_callee = 0.8F;

static Method *callee_of(const IrInstruction *instruction)
{
    if (instruction->op == IR_CALL && instruction->call->through_cell)
        return instruction->call->callee;
    if (instruction->op != IR_INITIALIZE_CLASS)
        return NULL;
    Error error = {0};
    Method *constructor = type_class_constructor(instruction->type);
    Method *invoker = method_signature(constructor, &error) ? stub_for(STUB_INVOKE, constructor) : NULL;
    error_clear(&error);
    return invoker;
}

/* The targets that are not cold share a block's chance evenly. */
static void pass_on(const IrBlock *block, float *chances)
{
    uint32_t warm_count = 0;
    for (uint32_t index = 0; index < block->target_count; index++)
        warm_count += !block->targets[index]->is_cold;
    float share = chances[block->index] * (warm_count > 1 ? branch_gain / (float)warm_count : 1);
    for (uint32_t index = 0; index < block->target_count; index++)
        if (!block->targets[index]->is_cold)
            chances[block->targets[index]->index] += share;
}

/* Blocks lie nearly in the order of the flow between them, so one pass is enough. */
const Forecast *forecast_make(const IrFunction *function)
{
    Guesses found = {0};
    float *chances = ARENA_ARRAY(function->arena, float, function->block_count);
    chances[function->first_block->index] = 1;
    IR_EACH_BLOCK (block, function) {
        if (chances[block->index] > 1)
            chances[block->index] = 1;
        pass_on(block, chances);
        if (chances[block->index] < least_chance)
            continue;
        IR_EACH_INSTRUCTION (instruction, block) {
            Method *callee = callee_of(instruction);
            if (callee && !state_of(callee)->is_taken)
                VECTOR_PUSH_IN(function->arena, &found, (Guess){callee, chances[block->index]});
        }
    }
    if (!found.count)
        return NULL;
    Forecast *forecast = near_allocate(sizeof(Forecast) + found.count * sizeof(Guess));
    forecast->count = found.count;
    memcpy(forecast->guesses, found.items, found.count * sizeof(Guess));
    return forecast;
}

static void add(Guesses *guesses, Guess guess)
{
    VECTOR_PUSH(guesses, guess);
    size_t place = guesses->count - 1;
    for (; place && guesses->items[(place - 1) / 2].chance <= guess.chance; place = (place - 1) / 2)
        guesses->items[place] = guesses->items[(place - 1) / 2];
    guesses->items[place] = guess;
}

void guesses_add(Guesses *guesses, const Forecast *forecast_or_null, float chance_of_caller)
{
    for (size_t index = 0; forecast_or_null && index < forecast_or_null->count; index++) {
        Guess guess = forecast_or_null->guesses[index];
        guess.chance *= chance_of_caller * share_of_callee;
        if (guess.chance >= least_chance)
            add(guesses, guess);
    }
}

bool guesses_take(Guesses *guesses, Guess *likeliest)
{
    if (!guesses->count)
        return false;
    Guess *items = guesses->items, last = items[--guesses->count];
    *likeliest = items[0];
    size_t place = 0;
    for (size_t child; (child = 2 * place + 1) < guesses->count; place = child) {
        child += child + 1 < guesses->count && items[child + 1].chance > items[child].chance;
        if (items[child].chance <= last.chance)
            break;
        items[place] = items[child];
    }
    items[place] = last;
    return true;
}
