#include "ir/import/facts.h"

#include "ir/async.h"
#include "ir/import/importer.h"

bool error_set_invalid_program(Error *error)
{
    return error_set_default(error, ERROR_INVALID_PROGRAM);
}

typedef struct {
    Arena *arena;
    BodyScan *scan;
    bool *starts_instruction, *starts_block; /* By offset. While scanning, BodyScan.block_numbers holds loop ends. */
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
    scanner->starts_block[target] = true;
    uint32_t *loop_end = &scanner->scan->block_numbers[target];
    if (target < source_end && *loop_end < source_end)
        *loop_end = source_end;
    return true;
}

/* ECMA-335 III.2. Another prefix may come between. */
static bool may_follow(CilOp previous, CilOp op)
{
    bool is_call = op == CIL_CALL || op == CIL_CALL_VIRTUAL;
    switch (previous) {
    case CIL_TAIL: return is_call || op == CIL_CALL_INDIRECT || op == CIL_CONSTRAINED;
    case CIL_CONSTRAINED: return is_call || op == CIL_METHOD_ADDRESS || op == CIL_TAIL;
    case CIL_READONLY: return is_call || op == CIL_ELEMENT_ADDRESS;
    case CIL_VOLATILE:
        return op == CIL_LOAD_INDIRECT || op == CIL_STORE_INDIRECT || op == CIL_LOAD_FIELD || op == CIL_STORE_FIELD ||
               op == CIL_LOAD_STATIC || op == CIL_STORE_STATIC || op == CIL_COPY_BYTES || op == CIL_FILL_BYTES ||
               op == CIL_HINT;
    default: return true;
    }
}

static bool note_instruction(Scanner *scanner, const CilInstruction *instruction, CilOp previous)
{
    BodyScan *scan = scanner->scan;
    CilOp op = instruction->op;
    if (!may_follow(previous, op))
        return false;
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
        scanner->starts_block[instruction->next] = true;
    for (uint32_t index = 0; index < instruction->target_count; index++)
        if (!note_target(scanner, cil_target(scan->body.code, instruction, index), instruction->next))
            return false;
    return true;
}

/* Most instructions tell the scan nothing, and need not be decoded. */
static bool is_plain(const CilOpcode *opcode, CilOp previous)
{
    static const bool is_noted[CIL_OP_COUNT] = {
        [CIL_ARGUMENT_ADDRESS] = true,
        [CIL_LOCAL_ADDRESS] = true,
        [CIL_STORE_ARGUMENT] = true,
        [CIL_STORE_LOCAL] = true,
        [CIL_BRANCH] = true,
        [CIL_BRANCH_ON_ZERO] = true,
        [CIL_BRANCH_ON_COMPARE] = true,
        [CIL_SWITCH] = true,
        [CIL_RETURN] = true,
        [CIL_JUMP_TO_METHOD] = true,
        [CIL_LEAVE] = true,
        [CIL_END_FINALLY] = true,
        [CIL_THROW] = true,
        [CIL_CONVERT] = true,
    };
    static const bool is_prefix[CIL_OP_COUNT] = {
        [CIL_TAIL] = true, [CIL_CONSTRAINED] = true, [CIL_READONLY] = true, [CIL_VOLATILE] = true};
    /* The first byte of a longer opcode has no name. */
    return opcode->name && !is_noted[opcode->op] && !is_prefix[previous];
}

static bool note_instructions(Scanner *scanner)
{
    Blob code = scanner->scan->body.code;
    size_t offset = 0;
    for (CilOp previous = CIL_NOP; offset < code.size;) {
        const CilOpcode *opcode = &cil_opcodes[code.bytes[offset]];
        CilInstruction instruction;
        scanner->starts_instruction[offset] = true;
        if (is_plain(opcode, previous)) {
            offset += 1 + cil_operand_sizes[opcode->operand];
            previous = opcode->op;
        } else if (cil_decode(code, (uint32_t)offset, &instruction) &&
                   note_instruction(scanner, &instruction, previous)) {
            offset = instruction.next;
            previous = instruction.op;
        } else {
            return false;
        }
    }
    return offset == code.size;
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

typedef struct {
    uint32_t start, end;
} Range;

static Range try_range(const BodyClause *clause)
{
    return (Range){clause->try_start, clause->try_end};
}

/* With its filter. */
static Range handler_range(const BodyClause *clause)
{
    return (Range){clause->kind == CLAUSE_FILTER ? clause->filter_start : clause->handler_start, clause->handler_end};
}

static bool are_apart(Range one, Range other)
{
    return one.end <= other.start || other.end <= one.start;
}

static bool contains(Range outer, Range inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}

/* ECMA-335 I.12.4.2.7: a clause lies wholly within one block of a later one or wholly outside it, or else they only
 * share their try block. */
static bool may_precede(const BodyClause *first, const BodyClause *later)
{
    Range own_try = try_range(first), own_handler = handler_range(first);
    Range blocks[] = {try_range(later), handler_range(later)};
    bool shares_try = contains(own_try, blocks[0]) && contains(blocks[0], own_try);
    for (size_t index = shares_try; index < COUNT_OF(blocks); index++) {
        bool is_inside = contains(blocks[index], own_try) && contains(blocks[index], own_handler);
        if (!is_inside && !(are_apart(blocks[index], own_try) && are_apart(blocks[index], own_handler)))
            return false;
    }
    return true;
}

static bool is_well_formed(const MethodBody *body, const BodyClause *clause)
{
    for (const BodyClause *later = clause + 1; later < body->clauses + body->clause_count; later++)
        if (!may_precede(clause, later))
            return false;
    return clause->try_start < clause->try_end && clause->handler_start < clause->handler_end &&
           (clause->kind != CLAUSE_FILTER || clause->filter_start < clause->handler_start) &&
           are_apart(try_range(clause), handler_range(clause));
}

static bool note_clause(Scanner *scanner, const BodyClause *clause)
{
    if (!is_well_formed(&scanner->scan->body, clause))
        return false;
    if (clause->kind == CLAUSE_FILTER)
        note_filter_uses(scanner, clause);
    scanner->starts_block[clause->try_end] = true;
    scanner->starts_block[clause->handler_end] = true;
    return note_target(scanner, clause->try_start, 0) && note_target(scanner, clause->handler_start, clause->try_end) &&
           (clause->kind != CLAUSE_FILTER || note_target(scanner, clause->filter_start, clause->try_end));
}

static bool number_blocks(Scanner *scanner)
{
    BodyScan *scan = scanner->scan;
    const bool *starts = scanner->starts_block, *end = starts + scan->body.code.size;
    for (const bool *start = starts; (start = memchr(start, true, (size_t)(end - start))); start++) {
        uint32_t offset = (uint32_t)(start - starts);
        if (!scanner->starts_instruction[offset])
            return false;
        scan->loop_count += scan->block_numbers[offset] != 0;
        VECTOR_PUSH_IN(scanner->arena, &scan->blocks, (ScannedBlock){offset, scan->block_numbers[offset], 0});
        scan->block_numbers[offset] = (uint32_t)scan->blocks.count;
    }
    return true;
}

/* Compilers put the test of a `for` or `while` last, and jump to it from the block before the loop. */
static uint32_t test_of_loop(const BodyScan *scan, size_t head)
{
    ScannedBlock loop = scan->blocks.items[head];
    CilInstruction last = {.next = head ? scan->blocks.items[head - 1].offset : loop.offset};
    while (last.next < loop.offset && cil_decode(scan->body.code, last.next, &last))
        continue;
    int64_t target = head && last.op == CIL_BRANCH ? cil_target(scan->body.code, &last, 0) : 0;
    return target > loop.offset && target < loop.loop_end ? (uint32_t)target : loop.offset;
}

static void find_loop_tests(BodyScan *scan)
{
    for (size_t head = 0; scan->loop_count && head < scan->blocks.count; head++)
        if (scan->blocks.items[head].loop_end)
            scan->blocks.items[scan->block_numbers[test_of_loop(scan, head)] - 1].tested_head =
                scan->blocks.items[head].offset + 1;
}

bool scan_body(const Method *method, Arena *arena, BodyScan *scan, Error *error)
{
    *scan = (BodyScan){0};
    if (!method_read_body(method, arena, &scan->body, error))
        return false;
    Blob code = scan->body.code;
    Scanner scanner = {arena, scan, ARENA_ARRAY(arena, bool, 2 * code.size + 1), NULL};
    scanner.starts_block = scanner.starts_instruction + code.size;
    scan->block_numbers = ARENA_ARRAY(arena, uint32_t, code.size + 1);
    bool is_valid = note_target(&scanner, 0, 0) && note_instructions(&scanner);
    for (uint32_t index = 0; is_valid && index < scan->body.clause_count; index++)
        is_valid = note_clause(&scanner, &scan->body.clauses[index]);
    if (!is_valid || !number_blocks(&scanner))
        return error_set_invalid_program(error);
    find_loop_tests(scan);
    return true;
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

MethodFacts *facts_make(Method *method)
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
