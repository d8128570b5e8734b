/* Any file, as an assembly: it goes through the loader, the readers of `boxes` and `il`, and the baseline compiler.
 * None of its code runs. */
#include "base/check.h"
#include "base/settings.h"
#include "host/application.h"
#include "inspect/boxes/finder.h"
#include "inspect/flow/survey.h"
#include "inspect/il/cil_text.h"
#include "ir/watch.h"
#include "types/dispatch.h"
#include "types/names.h"
#include "vm/compile.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

enum { MOST_MEMBERS = 200 }; /* Damage can give every type every method. */

static void print_cil(const Method *method)
{
    Arena arena = {0};
    Error error = {0};
    MethodBody body;
    CilInstruction instruction = {0};
    Text text = {0};
    if (method_read_body(method, &arena, &body, &error))
        while (instruction.next < body.code.size && cil_decode(body.code, instruction.next, &instruction))
            cil_append_instruction(&text, (CilContext){method->owner->assembly->image, method->token}, body.code,
                                   &instruction);
    free(text.bytes);
    error_clear(&error);
    arena_free(&arena);
}

static void try_method(Method *method)
{
    Error error = {0};
    free(method_name(method));
    print_cil(method);
    if (method_signature(method, &error) && dispatch_resolve(method->owner, method, &error) &&
        !method->owner->is_open && !method->arguments.count && method_has_body(method))
        compile_baseline(method, &error);
    error_clear(&error);
}

static void try_type(Assembly *assembly, Token row)
{
    Error error = {0};
    Type *type = type_definition(assembly, row, &error);
    if (type && type_load(type, &error)) {
        char *name = type_name(type);
        assembly_find_type(assembly, name, &error);
        free(name);
        for (uint32_t index = 0; index < type_method_count(type) && index < MOST_MEMBERS; index++)
            try_method(type_method_at(type, index));
    }
    error_clear(&error);
}

/* FUZZ_HOST is any program: it chooses the framework. */
static void start(void)
{
    Error error = {0};
    settings.tiering = TIERING_BASELINE;
    settings.verify_ir = true;
    if (!application_load(getenv("FUZZ_HOST"), &error) || !survey_start(&error))
        fatal("%s", error.message);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static uintptr_t context;
    if (!context++)
        start();
    Error error = {0};
    Image *image = image_from_bytes((Blob){bytes, size}, "", &error);
    Assembly *assembly = image ? assembly_load_image(image, context, &error) : NULL;
    error_clear(&error);
    if (!assembly)
        return 0;
    TokenRange rows = image_rows(image, TABLE_TYPE_DEF);
    __typeof__(watcher) surveyor = watcher;
    watcher = (__typeof__(watcher)){0};
    for (Token row = rows.first; row < rows.end && token_row(row) < MOST_MEMBERS; row++)
        try_type(assembly, row);
    watcher = surveyor;
    BoxReport report = boxes_find(assembly);
    boxes_free(&report);
    return 0;
}

/* Most changes that move bytes only spoil the headers, so nearly all are made in place: in the methods' bodies, which a
 * compiler puts before the metadata, or in the metadata. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    enum { FIRST_BODY = 0x250, WINDOW = 8 };
    const uint8_t *found = memmem(bytes, size, "BSJB", 4);
    size_t metadata = found ? (size_t)(found - bytes) : 0;
    if (metadata <= FIRST_BODY || size < metadata + 2 * WINDOW || seed % 16 == 0)
        return LLVMFuzzerMutate(bytes, size, capacity);
    size_t start = seed % 2 ? FIRST_BODY : metadata, end = seed % 2 ? metadata : size - WINDOW;
    LLVMFuzzerMutate(bytes + start + seed / 16 % (end - start), WINDOW, WINDOW);
    return size;
}
