/* codegen/llvm/trends.h: how the values of a loop change from turn to turn. Private to this folder. */
#pragma once

#include "codegen/llvm/loops.h"

typedef enum { COURSE_INVARIANT, COURSE_LINEAR, COURSE_UNKNOWN } Course;

/* A linear value is an I32 that gains the same in each turn. */
typedef struct {
    LLVMValueRef value;
    Course course;
    LLVMValueRef in_turn[2]; /* Computed before the loop, for its first two turns. */
    bool never_wraps[2];     /* As an unsigned and as a signed number: a test before the loop has made sure. */
} Trend;

typedef struct {
    Translator *translator;
    const Loop *loop;
    Table by_value;
    VECTOR(LLVMValueRef) writers;
} Trends;

/* False if an instruction of the loop may do anything. */
bool trends_find_writers(Trends *trends);
/* Takes the blocks in the loop's order. `is_certain` says that every turn which begins gets to this one, so that what
 * it computes is safe to compute ahead of time. */
void trends_add_block(Trends *trends, LLVMBasicBlockRef block, bool is_certain);
void trends_free(Trends *trends);

Trend *trend_of(const Trends *trends, LLVMValueRef value); /* NULL for a value from outside. */
Course trend_course(const Trends *trends, LLVMValueRef value);
Course trend_operand_course(const Trends *trends, LLVMValueRef value, unsigned index);
/* Computes an invariant or linear value for turn 0 or 1, where the builder stands. That is before the loop. */
LLVMValueRef trend_in_turn(Trends *trends, LLVMValueRef value, unsigned turn);
