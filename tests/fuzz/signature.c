/* Any bytes, as a signature in the first seed program: skipped, copied, printed, compared, resolved and laid out. */
#include "base/check.h"
#include "inspect/il/cil_text.h"
#include "inspect/names/spelling.h"
#include "target.h"
#include "types/core.h"
#include "types/loader.h"
#include "types/names.h"

static void gather_column(Seeds *seeds, const Image *image, Column column)
{
    TokenRange rows = image_rows(image, image->columns[column].table);
    for (Token row = rows.first; row < rows.end; row++)
        VECTOR_PUSH(seeds, image_blob(image, row, column));
}

static void gather(Seeds *seeds)
{
    static const Column columns[] = {FIELD_SIGNATURE, METHOD_DEF_SIGNATURE, MEMBER_REF_SIGNATURE, TYPE_SPEC_SIGNATURE};
    for (size_t index = 0; index < COUNT_OF(columns); index++)
        gather_column(seeds, programs[0].assembly->image, columns[index]);
}

static void mutate(Input *input)
{
    uint8_t element = (uint8_t)random_below(ELEMENT_HANDLE + 1);
    size_t offset = random_below(input->size + 1);
    if (random_below(2))
        mutate_blindly(input);
    else
        replace_bytes(input, offset, offset < input->size && random_below(2), (Blob){&element, 1});
}

static Token same_token(Token type, void *context)
{
    (void)context;
    return type;
}

static void try_text(const Scope *scope, Blob input)
{
    Text text = {0};
    Cursor cursor = cursor_of(input);
    CilContext context = {scope->assembly->image, token_make(TABLE_METHOD_DEF, 1)};
    cil_append_type(&text, context, &cursor);
    signature_append_member(&text, scope->assembly, input, core.object, "Member");
    signature_translate(input, same_token, NULL, &text);
    free(text.bytes);
}

static void try_method(const Scope *scope, Blob input)
{
    Arena arena = {0};
    Error error = {0};
    CHECK(!resolve_signature(scope, input, &arena, &error) == error_is_set(&error), "a failure has no error");
    signatures_match((ScopedSignature){*scope, input}, (ScopedSignature){*scope, input});
    error_clear(&error);
    arena_free(&arena);
}

static void try_type(const Scope *scope, Blob input)
{
    Error error = {0};
    Cursor resolved = cursor_at(input, input.size && *input.bytes == SIGNATURE_FIELD), skipped = resolved;
    signature_skip_type(&skipped);
    Type *type = resolve_type_at(scope, &resolved, &error);
    if (type) {
        CHECK(!skipped.failed && skipped.next == resolved.next, "two readers disagree on where a type ends");
        free(type_name(type));
        free(spell_type(type));
    }
    TypeList interfaces;
    if (type && type_load(type, &error) && !type_is_descriptor(type) && !type->is_open && type != core.void_type &&
        type_interfaces(type, &interfaces, &error))
        try_layout(scope->assembly, type);
    error_clear(&error);
}

static void run(Blob input)
{
    Type *arguments[] = {core.string, type_of_element(ELEMENT_I4), core.nullable->arguments.items[0]};
    TypeList list = {arguments, COUNT_OF(arguments)};
    Scope scope = {programs[0].assembly, list, list, NULL};
    try_text(&scope, input);
    try_method(&scope, input);
    try_type(&scope, input);
}

const Target fuzz_signature = {"signature", gather, mutate, run};
