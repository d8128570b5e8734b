/* Any CIL, as the body of one method of a seed program, through `il`, `boxes` and the baseline compiler.
 *
 *     Input ::= Program Row ClauseCount SmallClause* Code
 *
 * The other methods of the program only throw, so that the time goes to the input. */
#include "metadata/cil.h"
#include "base/check.h"
#include "metadata/cursor.h"
#include "target.h"

typedef struct {
    const Program *program;
    Token method;
    Blob clauses, code;
} Parts;

static Parts split(Blob input)
{
    Cursor cursor = cursor_of(input);
    Parts parts = {.program = &programs[cursor_u8(&cursor) % PROGRAM_COUNT]};
    uint32_t index = cursor_u8(&cursor) % image_row_count(parts.program->assembly->image, TABLE_METHOD_DEF);
    parts.method = token_make(TABLE_METHOD_DEF, index + 1);
    parts.clauses = cursor_bytes(&cursor, (size_t)cursor_u8(&cursor) * SMALL_CLAUSE_SIZE);
    parts.code = cursor_rest(&cursor);
    return parts;
}

static bool read_original(const Image *image, Token method, Arena *arena, MethodBody *body)
{
    Error error = {0};
    uint32_t rva = image_number(image, method, METHOD_DEF_RVA);
    return rva && body_read(image, rva, arena, body, &error);
}

static void append_number(Text *text, uint32_t number, size_t size)
{
    text_append_bytes(text, (const char *)&number, size);
}

static Blob seed_of(uint32_t program, Token method, const MethodBody *body)
{
    Text seed = {0};
    append_number(&seed, program | (token_row(method) - 1) << 8 | body->clause_count << 16, 3);
    for (const BodyClause *clause = body->clauses; clause < body->clauses + body->clause_count; clause++) {
        append_number(&seed, clause->kind, 2);
        append_number(&seed, clause->try_start | (clause->try_end - clause->try_start) << 16, 3);
        append_number(&seed, clause->handler_start | (clause->handler_end - clause->handler_start) << 16, 3);
        append_number(&seed, clause->filter_start | clause->catch_type, 4);
    }
    text_append_bytes(&seed, (const char *)body->code.bytes, body->code.size);
    return (Blob){(const uint8_t *)seed.bytes, seed.length};
}

static void gather(Seeds *seeds)
{
    Arena arena = {0};
    MethodBody body;
    for (uint32_t program = 0; program < PROGRAM_COUNT; program++) {
        TokenRange methods = image_rows(programs[program].assembly->image, TABLE_METHOD_DEF);
        for (Token method = methods.first; method < methods.end; method++)
            if (read_original(programs[program].assembly->image, method, &arena, &body))
                VECTOR_PUSH(seeds, seed_of(program, method, &body));
    }
    arena_free(&arena);
}

static Token random_token(const Image *image)
{
    static const uint8_t tables[] = {TABLE_TYPE_REF,   TABLE_TYPE_DEF,   TABLE_TYPE_SPEC,   TABLE_FIELD,
                                     TABLE_METHOD_DEF, TABLE_MEMBER_REF, TABLE_METHOD_SPEC, TABLE_STANDALONE_SIG};
    uint32_t table = tables[random_below(COUNT_OF(tables))];
    return token_make(table, 1 + random_below(image_row_count(image, table)));
}

/* With an operand that is likely to mean something. `bytes` has room for any instruction that it makes. */
static Blob random_instruction(const Image *image, uint8_t bytes[16])
{
    enum { TWO_BYTE_PREFIX = 0xFE };
    uint32_t number;
    while (!cil_opcodes[number = random_below(CIL_OPCODE_COUNT)].name)
        continue;
    uint32_t operand = cil_opcodes[number].operand == CIL_OPERAND_TOKEN ? random_token(image) : random_below(3);
    uint8_t *next = memset(bytes, 0, 16);
    if (number > UINT8_MAX)
        *next++ = TWO_BYTE_PREFIX;
    *next++ = (uint8_t)number;
    memcpy(next, &operand, sizeof operand);
    CilInstruction instruction;
    CHECK(cil_decode((Blob){bytes, 16}, 0, &instruction), "an opcode of the table cannot be decoded");
    return (Blob){bytes, instruction.next};
}

/* A shorter instruction is followed by nops, so that branches keep their targets. */
static void mutate(Input *input)
{
    Parts parts = split((Blob){input->bytes, input->size});
    CilInstruction old = {0};
    uint32_t chosen = random_below(parts.code.size), choice = random_below(8);
    bool is_whole = true;
    while (is_whole && old.next <= chosen)
        is_whole = cil_decode(parts.code, old.next, &old);
    size_t start = (size_t)(parts.code.bytes - input->bytes) + old.offset, size = old.next - old.offset;
    uint8_t bytes[16];
    const Image *image = parts.program->assembly->image;
    Blob fresh = random_instruction(image, bytes);
    if (!is_whole || choice == 0)
        mutate_blindly(input);
    else if (choice == 1)
        mutate_in_place(input->bytes, input->size);
    else if (choice == 2)
        replace_bytes(input, start, 0, fresh);
    else if (choice < 6 && old.opcode->operand == CIL_OPERAND_TOKEN)
        memcpy(input->bytes + start + size - sizeof(Token), &(Token){random_token(image)}, sizeof(Token));
    else
        replace_bytes(input, start, size, (Blob){bytes, size > fresh.size && size < sizeof bytes ? size : fresh.size});
}

/* Overwrites the bodies, which a compiler puts together before the metadata. False if the new one is too long. */
static bool write_bodies(const Parts *parts, const Text *body, uint8_t *file)
{
    static const uint8_t only_throws[4] = {2 << 2 | 2, 0x14, 0x7A};
    const Image *image = parts->program->assembly->image;
    const TableLayout *table = &image->tables[TABLE_METHOD_DEF];
    uint32_t first = UINT32_MAX;
    for (uint32_t row = 1; row <= table->row_count; row++) {
        uint32_t rva = image_number(image, token_make(TABLE_METHOD_DEF, row), METHOD_DEF_RVA);
        first = rva && rva < first ? rva : first;
    }
    const uint8_t *start = image_at(image, first).bytes;
    if (sizeof only_throws + body->length > (size_t)(image->metadata.bytes - start))
        return false;
    memcpy(mempcpy(file + (start - image->file.bytes), only_throws, sizeof only_throws), body->bytes, body->length);
    for (uint32_t row = 1; row <= table->row_count; row++) {
        uint32_t rva = row == token_row(parts->method) ? first + sizeof only_throws : first;
        if (image_number(image, token_make(TABLE_METHOD_DEF, row), METHOD_DEF_RVA))
            memcpy(file + (table->rows - image->file.bytes) + (size_t)(row - 1) * table->row_size, &rva, sizeof rva);
    }
    return true;
}

static Assembly *load(const Parts *parts)
{
    enum { DEEPEST_STACK = 16 };
    Arena arena = {0};
    Text bytes = {0};
    MethodBody body;
    Assembly *assembly = NULL;
    Blob original = parts->program->file;
    uint8_t *file = memory_duplicate(original.bytes, original.size);
    if (read_original(parts->program->assembly->image, parts->method, &arena, &body)) {
        body.code = parts->code;
        body.max_stack = DEEPEST_STACK;
        if (body_read_clauses(parts->clauses, false, &arena, &body))
            body_write(&body, &bytes);
    }
    if (bytes.length && write_bodies(parts, &bytes, file))
        assembly = stage_load((Blob){file, original.size}, parts->program->symbols);
    free(file);
    free(bytes.bytes);
    arena_free(&arena);
    return assembly;
}

static void run(Blob input)
{
    Parts parts = split(input);
    Assembly *assembly = load(&parts);
    if (!assembly)
        return;
    TokenRange method = {parts.method, parts.method + 1};
    try_compiling(assembly, method);
    try_il(assembly, method);
    try_boxes(assembly);
}

const Target fuzz_cil = {"cil", gather, mutate, run};
