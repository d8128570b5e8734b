/* Any text, through each of our parsers of names: that of `layout` and vitro_find_type(), that of `il`, the loader's,
 * and that of the compiler's generated names. The class library parses those of reflection and attributes. */
#include "base/check.h"
#include "inspect/names/generated_names.h"
#include "inspect/names/method_search.h"
#include "inspect/names/type_search.h"
#include "target.h"

static const char *const examples[] = {"Square",
                                       "Pair<Colour>.Inner",
                                       "Pair`1+Inner[System.Int32]",
                                       "(byte a, long, Overlay?)[,][]",
                                       "int*[]",
                                       "global::System.Collections.Generic.Dictionary<string, Base<object>>",
                                       "(int,int,int,int,int,int,int,char)",
                                       "Program.Box<T>(T)",
                                       "Square::Make",
                                       "Prog*",
                                       "<Main>g__Local|0_0",
                                       "Window+<name>e__FixedBuffer"};

static const char *const words[] = {"<",           ">",          "(",
                                    ")",           "[",          "]",
                                    "[]",          "[,]",        ",",
                                    "?",           "*",          ".",
                                    "+",           "/",          "`1",
                                    "`2",          "@",          " ",
                                    "::",          "<>",         "int",
                                    "void",        "string",     "dynamic",
                                    "Pair",        "Pair<",      "Inner",
                                    "Window",      "Colour",     "Finder",
                                    "IShape<",     "Base<",      "System.",
                                    "Nullable<",   "Span<",      "List<",
                                    "ValueTuple<", "Vector128<", "TypedReference",
                                    "Void",        " of "};

static Blob blob_of(const char *text)
{
    return (Blob){(const uint8_t *)text, strlen(text)};
}

static void gather(Seeds *seeds)
{
    for (size_t index = 0; index < COUNT_OF(examples); index++)
        VECTOR_PUSH(seeds, blob_of(examples[index]));
}

/* Words are kept whole, since a name that is not found ends the parse. */
static void mutate(Input *input)
{
    size_t start = random_below(input->size + 1), end = start;
    while (start && input->bytes[start - 1] >= 'A' && input->bytes[start - 1] != '[' && input->bytes[start - 1] != ']')
        start--;
    while (end < input->size && input->bytes[end] >= 'A' && input->bytes[end] != '[' && input->bytes[end] != ']')
        end++;
    Blob word =
        blob_of(random_below(8) ? words[random_below(COUNT_OF(words))] : examples[random_below(COUNT_OF(examples))]);
    switch (random_below(4)) {
    case 0: mutate_blindly(input); break;
    case 1: replace_bytes(input, start, end - start, word); break;
    default: replace_bytes(input, random_below(2) ? start : end, 0, word);
    }
}

static void try_type(Assembly *assembly, const char *name)
{
    Error error = {0};
    Type *type = type_search(assembly, name, &error);
    CHECK(!type == (error.message != NULL), "a name gave neither a type nor a message, or both");
    if (type)
        try_layout(assembly, type);
    error_clear(&error);
    CHECK(!assembly_find_type(assembly, name, &error) == error_is_set(&error), "a failure has no error");
    error_clear(&error);
}

static void try_method(const Image *image, const char *name)
{
    Error error = {0};
    bool *chosen = memory_allocate(image_row_count(image, TABLE_METHOD_DEF) + 1);
    CHECK(method_search(image, name, chosen, &error) != error_is_set(&error), "a failure has no error");
    error_clear(&error);
    free(chosen);
}

static void run(Blob input)
{
    char *name = memcpy(memory_allocate(input.size + 1), input.bytes, input.size);
    GeneratedName generated = generated_name_parse(name);
    CHECK(!generated.letter || generated.source + generated.source_length <= name + input.size, "a part lies outside");
    written_type_name(name);
    try_type(programs[0].assembly, name);
    try_method(programs[input.size % PROGRAM_COUNT].assembly->image, name);
    free(name);
}

const Target fuzz_names = {"names", gather, mutate, run};
