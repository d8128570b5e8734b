#include "report/il.h"

#include "inspect/il/cil_text.h"
#include "inspect/il/step_marks.h"
#include "inspect/names/spelling.h"
#include "inspect/source_text.h"
#include "metadata/pdb.h"
#include "report/words.h"
#include "types/source.h"

#include <string.h>

enum { INDENT = 2, MARK_COLUMN = 60, MOST_LINES_OF_A_STATEMENT = 8 };

typedef struct {
    Text *text;
    const Output *output;
    Assembly *assembly;
    CilContext context;
    MethodBody body;
    const Survey *survey; /* Or NULL. */
    int depth;

    const Image *pdb;
    SequencePointReader points;
    bool has_point;
    Token document; /* Of the lines last shown. */
    uint32_t first_line, last_line;
} Listing;

/* Takes over both texts. The comment may be NULL. */
static void append_line(Listing *listing, char *code, Colour colour, char *comment)
{
    size_t start = listing->text->length;
    text_format(listing->text, "%*s", INDENT * listing->depth, "");
    text_append_printable(listing->text, code);
    if (comment) {
        int used = (int)(listing->text->length - start);
        text_format(listing->text, "%*s", !*code ? 0 : used + INDENT < MARK_COLUMN ? MARK_COLUMN - used : INDENT, "");
        output_paint(listing->output, listing->text, colour, comment);
    }
    text_append(listing->text, "\n");
    free(code);
    free(comment);
}

static void append_code(Listing *listing, char *code)
{
    append_line(listing, code, COLOUR_NONE, NULL);
}

static void append_comment(Listing *listing, Colour colour, char *comment)
{
    append_line(listing, text_printf("%s", ""), colour, comment);
}

static void open_block(Listing *listing)
{
    append_code(listing, text_printf("{"));
    listing->depth++;
}

static void close_block(Listing *listing)
{
    listing->depth -= listing->depth > 0;
    append_code(listing, text_printf("}"));
}

/* Source */

static void append_source_line(Listing *listing, const char *line, uint32_t number)
{
    append_comment(listing, COLOUR_GREEN, without_tabs(text_printf("// %u: %s", number, line + strspn(line, " \t"))));
}

/* The statements of one line share it. */
static void append_statement(Listing *listing, const SequencePoint *point)
{
    bool is_same_file = point->document == listing->document;
    if (is_same_file && point->line >= listing->first_line && point->end_line <= listing->last_line)
        return;
    char *file = pdb_document_name(listing->pdb, point->document);
    const SourceText *source = source_text_of(listing->assembly, file);
    if (!is_same_file)
        append_comment(listing, COLOUR_DIM,
                       text_printf("// %s%s", path_as_shown(file),
                                   !source               ? ", which was not found"
                                   : source->has_changed ? ", which has changed since it was compiled"
                                                         : ""));
    for (uint32_t number = point->line; number <= point->end_line && number - point->line < MOST_LINES_OF_A_STATEMENT;
         number++)
        if (source_text_line(source, number))
            append_source_line(listing, source_text_line(source, number), number);
        else if (number == point->line)
            append_comment(listing, COLOUR_GREEN, text_printf("// line %u", number));
    listing->document = point->document;
    listing->first_line = point->line;
    listing->last_line = point->end_line;
    free(file);
}

static void append_source(Listing *listing, uint32_t offset)
{
    for (; listing->has_point && listing->points.point.offset <= offset;
         listing->has_point = pdb_next_point(&listing->points))
        if (listing->points.point.line)
            append_statement(listing, &listing->points.point);
}

/* Exception clauses */

static bool repeats_try(const MethodBody *body, uint32_t index)
{
    return index && body->clauses[index - 1].try_start == body->clauses[index].try_start &&
           body->clauses[index - 1].try_end == body->clauses[index].try_end;
}

static void open_handler(Listing *listing, const BodyClause *clause)
{
    Text head = {0};
    text_append(&head, clause->kind == CLAUSE_CATCH ? "catch " : clause->kind == CLAUSE_FINALLY ? "finally" : "fault");
    if (clause->kind == CLAUSE_CATCH)
        cil_append_token(&head, listing->context, clause->catch_type);
    if (clause->kind == CLAUSE_FILTER)
        close_block(listing);
    else
        append_code(listing, text_take(&head));
    free(head.bytes);
    open_block(listing);
}

/* Inner clauses come first, so blocks open in the reverse order. */
static void append_clause_edges(Listing *listing, uint32_t offset)
{
    const MethodBody *body = &listing->body;
    for (uint32_t index = 0; index < body->clause_count; index++) {
        if (body->clauses[index].try_end == offset && !repeats_try(body, index))
            close_block(listing);
        if (body->clauses[index].handler_end == offset)
            close_block(listing);
    }
    for (uint32_t index = body->clause_count; index-- > 0;) {
        const BodyClause *clause = &body->clauses[index];
        bool opens_try = clause->try_start == offset && !repeats_try(body, index);
        if (opens_try || (clause->kind == CLAUSE_FILTER && clause->filter_start == offset)) {
            append_code(listing, text_printf("%s", opens_try ? ".try" : "filter"));
            open_block(listing);
        }
        if (clause->handler_start == offset)
            open_handler(listing, clause);
    }
}

/* Instructions */

/* Without its types, a method still shows which opcodes these are. */
static StepMark mark_by_opcode(const CilInstruction *instruction)
{
    CilOp op = instruction->op;
    MarkKind kind = op == CIL_BOX ? MARK_BOX : op == CIL_UNBOX || op == CIL_UNBOX_VALUE ? MARK_UNBOX : MARK_ALLOCATION;
    if (kind == MARK_ALLOCATION && op != CIL_NEW_OBJECT && op != CIL_NEW_VECTOR)
        return (StepMark){0};
    return (StepMark){kind, text_printf("%s: a type that cannot be loaded", kind == MARK_BOX     ? "box"
                                                                            : kind == MARK_UNBOX ? "unbox"
                                                                                                 : "new")};
}

static StepMark mark_of(const Listing *listing, const CilInstruction *instruction)
{
    const Step *step = listing->survey ? step_at(listing->survey->flow, instruction->offset) : NULL;
    StepMark mark = step ? step_mark(listing->survey, step) : (StepMark){0};
    bool is_resolved = step && (mark.kind || step_type(listing->survey->flow, step));
    return is_resolved ? mark : mark_by_opcode(instruction);
}

static void append_instruction(Listing *listing, const CilInstruction *instruction)
{
    static const Colour colours[] = {[MARK_BOX] = COLOUR_RED,
                                     [MARK_REMOVED_BOX] = COLOUR_DIM,
                                     [MARK_UNBOX] = COLOUR_MAGENTA,
                                     [MARK_ALLOCATION] = COLOUR_YELLOW};
    Text code = {0};
    text_format(&code, "IL_%04x:  ", instruction->offset);
    cil_append_instruction(&code, listing->context, listing->body.code, instruction);
    StepMark mark = mark_of(listing, instruction);
    append_line(listing, code.bytes, colours[mark.kind], mark.kind ? text_printf("// <-- %s", mark.text) : NULL);
    free(mark.text);
}

static void append_instructions(Listing *listing, Gaps *gaps)
{
    CilInstruction instruction = {0};
    while (instruction.next < listing->body.code.size) {
        uint32_t offset = instruction.next;
        append_clause_edges(listing, offset);
        append_source(listing, offset);
        if (!cil_decode(listing->body.code, offset, &instruction)) {
            append_comment(listing, COLOUR_RED, text_printf("// The bytes from IL_%04x are not CIL.", offset));
            gaps->methods++;
            break;
        }
        append_instruction(listing, &instruction);
    }
    while (listing->depth > 1)
        close_block(listing);
}

/* A slot may serve several variables in turn. This gives the first that has a name. */
static const char *local_name(const Listing *listing, uint32_t slot)
{
    TokenRange scopes =
        listing->pdb ? image_find_all(listing->pdb, LOCAL_SCOPE_METHOD, listing->context.method) : (TokenRange){0};
    for (Token scope = scopes.first; scope < scopes.end; scope++) {
        TokenRange variables = image_list(listing->pdb, scope, LOCAL_SCOPE_VARIABLES);
        for (Token variable = variables.first; variable < variables.end; variable++)
            if (image_number(listing->pdb, variable, LOCAL_VARIABLE_INDEX) == slot)
                return image_string(listing->pdb, variable, LOCAL_VARIABLE_NAME);
    }
    return NULL;
}

static void append_locals(Listing *listing)
{
    Cursor cursor = cursor_at(image_blob(listing->context.image, listing->body.locals, STANDALONE_SIG_SIGNATURE), 1);
    const char *head = listing->body.zeroes_locals ? ".locals init (" : ".locals (";
    for (uint32_t slot = 0, count = cursor_count(&cursor); slot < count && !cursor.failed; slot++) {
        Text code = {0};
        text_format(&code, "%*s[%u] ", (int)strlen(head), slot ? "" : head, slot);
        cil_append_type(&code, listing->context, &cursor);
        text_format(&code, " V_%u%s", slot, slot + 1 < count ? "," : ")");
        const char *name = local_name(listing, slot);
        append_line(listing, code.bytes, COLOUR_DIM, name ? text_printf("// %s", name) : NULL);
    }
}

static void append_body(Listing *listing, Gaps *gaps)
{
    if (listing->context.method == listing->context.image->entry_point)
        append_code(listing, text_printf(".entrypoint"));
    append_comment(listing, COLOUR_DIM,
                   text_printf("// Code size %zu (0x%zx)", listing->body.code.size, listing->body.code.size));
    append_code(listing, text_printf(".maxstack  %u", listing->body.max_stack));
    append_locals(listing);
    if (listing->pdb) {
        listing->points = pdb_read_points(listing->pdb, listing->context.method);
        listing->has_point = pdb_next_point(&listing->points);
    }
    append_instructions(listing, gaps);
}

static void append_head(Listing *listing, Method *method_or_null)
{
    Text owner = {0}, head = {0};
    cil_append_token(&owner, listing->context,
                     image_list_owner(listing->context.image, listing->context.method, TYPE_DEF_METHODS));
    append_comment(listing, COLOUR_BOLD,
                   method_or_null ? spell_sentence("// %M, in %s", method_or_null, owner.bytes)
                                  : text_printf("// In %s", owner.bytes));
    cil_append_method_head(&head, listing->context);
    append_code(listing, head.bytes);
    free(owner.bytes);
}

void il_append_method(Text *text, const Output *output, Assembly *assembly, Token token, Gaps *gaps)
{
    Arena arena = {0};
    Error error = {0}, unreadable = {0};
    Listing listing = {text, output, assembly, {assembly->image, token}, .pdb = assembly_pdb(assembly)};
    Method *method = resolve_method(&(Scope){.assembly = assembly}, token, &error);
    uint32_t rva = image_number(assembly->image, token, METHOD_DEF_RVA);
    bool has_cil =
        rva && !(image_number(assembly->image, token, METHOD_DEF_IMPLEMENTATION) & METHOD_IMPLEMENTATION_RUNTIME);
    listing.survey = method && has_cil ? survey_method(method, &arena, &error) : NULL;
    if (error_is_set(&error))
        gaps_note(gaps, &error);
    text_append(text, text->length ? "\n" : "");
    append_head(&listing, method);
    open_block(&listing);
    if (has_cil && body_read(assembly->image, rva, &arena, &listing.body, &unreadable))
        append_body(&listing, gaps);
    else if (has_cil)
        append_comment(&listing, COLOUR_RED, text_printf("// Its body is damaged."));
    close_block(&listing);
    error_clear(&unreadable);
    arena_free(&arena);
}
