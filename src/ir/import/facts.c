#include "ir/import/facts.h"

#include "ir/async.h"
#include "ir/import/importer.h"

bool error_set_invalid_program(Error *error)
{
    return error_set_default(error, ERROR_INVALID_PROGRAM);
}

enum { MARK_INSTRUCTION = 1, MARK_BLOCK = 2 };

typedef struct {
    Arena *arena;
    BodyScan *scan;
    uint8_t *marks; /* By offset. While scanning, BodyScan.block_numbers holds loop ends. */
} Scanner;

static void note_use(Scanner *scanner, bool is_argument, int64_t number, uint8_t use)
{
    __typeof__(scanner->scan->local_uses) *uses =
        is_argument ? &scanner->scan->argument_uses : &scanner->scan->local_uses;
    while (uses->count <= (size_t)number)
        VECTOR_PUSH_IN(scanner->arena, uses, 0);
    uses->items[number] |= use | (uses->items[number] & use & USE_STORE ? USE_SECOND_STORE : 0);
}

/* Control can reach `target` from code that ends at `source_end`. */
static bool note_target(Scanner *scanner, int64_t target, uint32_t source_end)
{
    if (target < 0 || (size_t)target >= scanner->scan->body.code.size)
        return false;
    scanner->marks[target] |= MARK_BLOCK;
    uint32_t *loop_end = &scanner->scan->block_numbers[target];
    if (target < source_end && *loop_end < source_end)
        *loop_end = source_end;
    return true;
}

static bool note_instruction(Scanner *scanner, const CilInstruction *instruction, CilOp previous)
{
    BodyScan *scan = scanner->scan;
    CilOp op = instruction->op;
    if (previous == CIL_TAIL && op != CIL_CALL && op != CIL_CALL_VIRTUAL && op != CIL_CALL_INDIRECT &&
        op != CIL_CONSTRAINED)
        return false;
    scanner->marks[instruction->offset] |= MARK_INSTRUCTION;
    if (op == CIL_ARGUMENT_ADDRESS || op == CIL_LOCAL_ADDRESS)
        note_use(scanner, op == CIL_ARGUMENT_ADDRESS, instruction->integer, USE_ADDRESS);
    if (op == CIL_STORE_ARGUMENT || op == CIL_STORE_LOCAL)
        note_use(scanner, op == CIL_STORE_ARGUMENT, instruction->integer, USE_STORE);
    scan->returns |= op == CIL_RETURN || op == CIL_JUMP_TO_METHOD;
    scan->has_tail_calls |= op == CIL_JUMP_TO_METHOD || op == CIL_TAIL;
    scan->allocates_stack |= op == CIL_STACK_ALLOCATE;
    scan->takes_pointer_to_variable |=
        op == CIL_CONVERT && (previous == CIL_ARGUMENT_ADDRESS || previous == CIL_LOCAL_ADDRESS);
    if (instruction->target_count || op == CIL_SWITCH || !cil_falls_through(op))
        scanner->marks[instruction->next] |= MARK_BLOCK;
    for (uint32_t index = 0; index < instruction->target_count; index++)
        if (!note_target(scanner, cil_target(scan->body.code, instruction, index), instruction->next))
            return false;
    return true;
}

static void note_filter_uses(Scanner *scanner, const BodyClause *clause)
{
    CilInstruction instruction = {.next = clause->filter_start};
    while (instruction.next < clause->handler_start &&
           cil_decode(scanner->scan->body.code, instruction.next, &instruction)) {
        CilOp op = instruction.op;
        bool is_argument = op == CIL_LOAD_ARGUMENT || op == CIL_STORE_ARGUMENT || op == CIL_ARGUMENT_ADDRESS;
        if (is_argument || op == CIL_LOAD_LOCAL || op == CIL_STORE_LOCAL || op == CIL_LOCAL_ADDRESS)
            note_use(scanner, is_argument, instruction.integer, USE_IN_FILTER);
    }
}

static bool note_clause(Scanner *scanner, const BodyClause *clause)
{
    if (clause->kind == CLAUSE_FILTER)
        note_filter_uses(scanner, clause);
    scanner->marks[clause->try_end] |= MARK_BLOCK;
    scanner->marks[clause->handler_end] |= MARK_BLOCK;
    return note_target(scanner, clause->try_start, 0) && note_target(scanner, clause->handler_start, clause->try_end) &&
           (clause->kind != CLAUSE_FILTER || note_target(scanner, clause->filter_start, clause->try_end));
}

static bool number_blocks(Scanner *scanner)
{
    BodyScan *scan = scanner->scan;
    for (uint32_t offset = 0; offset < scan->body.code.size; offset++) {
        if (!(scanner->marks[offset] & MARK_BLOCK))
            continue;
        if (!(scanner->marks[offset] & MARK_INSTRUCTION))
            return false;
        scan->loop_count += scan->block_numbers[offset] != 0;
        VECTOR_PUSH_IN(scanner->arena, &scan->blocks, (ScannedBlock){offset, scan->block_numbers[offset]});
        scan->block_numbers[offset] = (uint32_t)scan->blocks.count;
    }
    return true;
}

bool scan_body(const Method *method, Arena *arena, BodyScan *scan, Error *error)
{
    *scan = (BodyScan){0};
    if (!method_read_body(method, arena, &scan->body, error))
        return false;
    Blob code = scan->body.code;
    Scanner scanner = {arena, scan, ARENA_ARRAY(arena, uint8_t, code.size + 1)};
    scan->block_numbers = ARENA_ARRAY(arena, uint32_t, code.size + 1);
    bool is_valid = note_target(&scanner, 0, 0);
    CilInstruction instruction = {.op = CIL_NOP};
    while (is_valid && instruction.next < code.size) {
        CilOp previous = instruction.op;
        is_valid =
            cil_decode(code, instruction.next, &instruction) && note_instruction(&scanner, &instruction, previous);
    }
    for (uint32_t index = 0; is_valid && index < scan->body.clause_count; index++)
        is_valid = note_clause(&scanner, &scan->body.clauses[index]);
    return (is_valid && number_blocks(&scanner)) || error_set_invalid_program(error);
}

bool reads_own_cil(Method *method)
{
    return method_has_body(method) && async_role(method) != ASYNC_TASK_ENTRY;
}

static uint32_t code_size_of(Method *method)
{
    Arena arena = {0};
    Error error = {0};
    MethodBody body;
    bool has_body = reads_own_cil(method) && method_read_body(method, &arena, &body, &error);
    error_clear(&error);
    arena_free(&arena);
    return has_body ? (uint32_t)body.code.size : 0;
}

MethodFacts *facts_of(Method *method)
{
    MethodFacts *existing = method->facts;
    if (existing && method->written && !existing->code_size) { /* It has been given a body since. */
        existing->code_size = code_size_of(method);
        existing->shape = SHAPE_UNKNOWN;
    }
    if (existing)
        return existing;
    MethodFacts *facts = near_allocate(sizeof(MethodFacts));
    facts->expander = expander_for(method);
    facts->code_size = code_size_of(method);
    return atomic_compare_exchange_strong(&method->facts, &existing, facts) ? facts : existing;
}

uint32_t ir_code_size(Method *method)
{
    return facts_of(method)->code_size;
}

/* A variant without a `ret` may yet return, by suspending. */
static BodyShape shape_of(const Method *method, const BodyScan *scan)
{
    if (!scan->returns)
        return scan->loop_count || stub_borrows_cil(method) ? SHAPE_NOT_INLINABLE : SHAPE_NEVER_RETURNS;
    if (scan->body.clause_count > MOST_INLINED_CLAUSES || scan->allocates_stack || scan->has_tail_calls)
        return SHAPE_NOT_INLINABLE;
    /* A stack trace ends with the frame that catches, which must then be a real one. */
    for (uint32_t index = 0; index < scan->body.clause_count; index++)
        if (scan->body.clauses[index].kind == CLAUSE_CATCH || scan->body.clauses[index].kind == CLAUSE_FILTER)
            return SHAPE_NOT_INLINABLE;
    if (scan->body.clause_count)
        return SHAPE_PROTECTED;
    if (scan->loop_count)
        return SHAPE_LOOPING;
    return scan->blocks.count == 1 ? SHAPE_STRAIGHT : SHAPE_BRANCHING;
}

BodyShape facts_shape(Method *method, Arena *scratch)
{
    MethodFacts *facts = facts_of(method);
    if (facts->shape == SHAPE_UNKNOWN) {
        Error error = {0};
        BodyScan scan;
        facts->shape = facts->code_size && scan_body(method, scratch, &scan, &error) ? shape_of(method, &scan)
                                                                                     : SHAPE_NOT_INLINABLE;
        error_clear(&error);
    }
    return facts->shape;
}
