#include "inspect/names/type_search.h"

#include "base/file.h"
#include "base/vector.h"
#include "inspect/flow/known.h"
#include "inspect/names/generated_names.h"
#include "inspect/names/name_search.h"
#include "inspect/names/spelling.h"
#include "types/core.h"
#include "types/generics.h"
#include "types/names.h"

#include <ctype.h>
#include <dirent.h>
#include <string.h>

enum { DEEPEST_NAME = 64, TUPLE_ITEMS = 7, HIGHEST_RANK = 32 };

typedef VECTOR(Type *) Types;

typedef struct {
    Assembly *home;
    const char *whole, *next;
    int depth;
    Arena arena;
    Error *error;
} Parser;

/* Finding a definition */

static void load_references(Assembly *home)
{
    TokenRange rows = image_rows(home->image, TABLE_ASSEMBLY_REF);
    for (Token row = rows.first; row < rows.end; row++)
        IGNORING_FAILURE(assembly_reference(home, row, &ignored));
}

static void load_framework(void)
{
    char *directory = path_directory(core.assembly->path);
    DIR *listing = opendir(directory);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *extension = path_extension(entry->d_name);
        char *name = text_printf("%.*s", (int)(extension - entry->d_name), entry->d_name);
        if (!strcmp(extension, ".dll"))
            IGNORING_FAILURE(assembly_load_name(name, &ignored));
        free(name);
    }
    if (listing)
        closedir(listing);
    free(directory);
}

static bool is_public(const Image *image, Token row)
{
    uint32_t visibility = image_number(image, row, TYPE_DEF_FLAGS) & VISIBILITY_MASK;
    return visibility == VISIBILITY_PUBLIC || visibility == VISIBILITY_NESTED_PUBLIC;
}

typedef struct {
    const char *dotted; /* With arities. */
    Types found;
    bool has_whole_match; /* Then `found` has only those whose namespace was given in full. */
} Lookup;

static void look_in(Parser *parser, Lookup *lookup, Assembly *assembly, bool must_be_public)
{
    const Image *image = assembly->image;
    const char *last = strrchr(lookup->dotted, '.') ? strrchr(lookup->dotted, '.') + 1 : lookup->dotted;
    TokenRange rows = image_rows(image, TABLE_TYPE_DEF);
    for (Token row = rows.first; row < rows.end; row++) {
        if (strcmp(written_type_name(image_string(image, row, TYPE_DEF_NAME)), last) != 0 ||
            (must_be_public && !is_public(image, row)))
            continue;
        Text name = {0};
        append_dotted_name(&name, image, row, true);
        bool is_whole = !strcmp(name.bytes, lookup->dotted);
        if (is_whole && !lookup->has_whole_match)
            lookup->found.count = 0;
        lookup->has_whole_match |= is_whole;
        Type *type = is_whole || (!lookup->has_whole_match && dotted_name_matches(name.bytes, lookup->dotted))
                         ? type_definition(assembly, row, parser->error)
                         : NULL;
        if (type)
            VECTOR_PUSH_IN(&parser->arena, &lookup->found, type);
        free(name.bytes);
    }
}

static void look_in_all_loaded(Parser *parser, Lookup *lookup, bool must_be_public)
{
    for (Assembly *assembly = assembly_next(NULL); assembly; assembly = assembly_next(assembly))
        look_in(parser, lookup, assembly, must_be_public);
}

/* With its namespace, and with its type parameters, which show how many arguments it takes. */
static char *spell_in_full(Type *definition)
{
    const Type *outermost = definition;
    while (type_enclosing(outermost))
        outermost = type_enclosing(outermost);
    bool is_keyword =
        definition->assembly == core.assembly && definition->kind != ELEMENT_VALUE_TYPE && definition->is_value_type;
    if (is_keyword || definition == core.string || definition == core.object || !*outermost->namespace)
        return spell_type(definition);
    return spell_sentence("%s.%T", outermost->namespace, definition);
}

static void suggest_from(Suggestions *suggestions, Assembly *assembly, bool must_be_public)
{
    const Image *image = assembly->image;
    TokenRange rows = image_rows(image, TABLE_TYPE_DEF);
    for (Token row = rows.first + 1; row < rows.end; row++) {
        if ((must_be_public && !is_public(image, row)) ||
            *written_type_name(image_string(image, row, TYPE_DEF_NAME)) == '<')
            continue;
        Text name = {0};
        append_dotted_name(&name, image, row, false);
        Type *type = suggestions_would_take(suggestions, name.bytes)
                         ? IGNORING_FAILURE(type_definition(assembly, row, &ignored))
                         : NULL;
        if (type)
            suggestions_offer(suggestions, name.bytes, spell_in_full(type));
        free(name.bytes);
    }
}

static Type *fail_to_find(Parser *parser, const char *plain, size_t argument_count)
{
    Suggestions suggestions = {.wanted = plain};
    suggest_from(&suggestions, parser->home, false);
    for (Assembly *assembly = assembly_next(NULL); assembly; assembly = assembly_next(assembly))
        suggest_from(&suggestions, assembly, true);
    char *nearest = suggestions_take(&suggestions);
    char *arity = text_printf(" with %zu type argument%s", argument_count, argument_count == 1 ? "" : "s");
    error_set(parser->error, ERROR_TYPE_LOAD, "there is no type '%s'%s%s", plain, argument_count ? arity : "",
              *nearest ? nearest : "; with no TYPE, the assembly's types are listed");
    free(nearest);
    free(arity);
    return NULL;
}

static Type *fail_as_ambiguous(Parser *parser, const char *plain, const Types *found)
{
    Text choices = {0};
    for (size_t index = 0; index < found->count && index < MOST_SUGGESTIONS; index++) {
        char *name = spell_in_full(found->items[index]);
        text_format(&choices, "%s%s", !index ? "" : index + 1 < found->count ? ", " : " or ", name);
        free(name);
    }
    error_set(parser->error, ERROR_TYPE_LOAD, "'%s' could be %s%s; give more of its name", plain, choices.bytes,
              found->count > MOST_SUGGESTIONS ? " or others" : "");
    free(choices.bytes);
    return NULL;
}

/* Each step loads more, so the first that finds any is the last. */
static Types find_definitions(Parser *parser, const char *dotted)
{
    Lookup lookup = {.dotted = dotted};
    look_in(parser, &lookup, parser->home, false);
    if (!lookup.found.count)
        look_in(parser, &lookup, core.assembly, true);
    if (!lookup.found.count) {
        load_references(parser->home);
        look_in_all_loaded(parser, &lookup, true);
    }
    if (!lookup.found.count) {
        load_framework();
        look_in_all_loaded(parser, &lookup, true);
    }
    if (!lookup.found.count)
        look_in_all_loaded(parser, &lookup, false);
    return lookup.found;
}

/* Parsing */

static bool accept(Parser *parser, const char *symbol)
{
    parser->next += strspn(parser->next, " \t");
    bool is_next = !strncmp(parser->next, symbol, strlen(symbol));
    parser->next += is_next ? strlen(symbol) : 0;
    return is_next;
}

static void *fail_to_parse(Parser *parser, const char *expected)
{
    error_set(parser->error, ERROR_ARGUMENT, "'%s' is not a type's name: %s should %s%s%s", parser->whole, expected,
              *parser->next ? "come before '" : "follow", parser->next, *parser->next ? "'" : "");
    return NULL;
}

static size_t identifier_length(Parser *parser)
{
    accept(parser, "@");
    size_t length = 0;
    while (isalnum((unsigned char)parser->next[length]) || parser->next[length] == '_' || parser->next[length] & 0x80)
        length++;
    return length;
}

static Type *parse_type(Parser *parser);

/* List ::= Type [name] ("," Type [name])* closer */
static bool parse_list(Parser *parser, const char *closer, Types *types)
{
    do {
        Type *type = parse_type(parser);
        if (!type)
            return false;
        VECTOR_PUSH_IN(&parser->arena, types, type);
        parser->next += *closer == ')' ? identifier_length(parser) : 0;
    } while (accept(parser, ","));
    return accept(parser, closer) || fail_to_parse(parser, *closer == ')' ? "')'" : *closer == '>' ? "'>'" : "']'");
}

static Type *instantiate(Parser *parser, Type *definition, Type *const *arguments, size_t count)
{
    if (definition->arguments.count != count) {
        char *name = spell_type(definition);
        error_set(parser->error, ERROR_ARGUMENT, "the layout of %s depends on its type arguments; name a type for each",
                  name);
        free(name);
        return NULL;
    }
    Type *type = type_instantiate(definition, (TypeList){arguments, (uint32_t)count});
    return !count || type_check_constraints(type, parser->error) ? type : NULL;
}

/* The items after the seventh are a tuple of their own. */
static Type *tuple_of(Parser *parser, Type **items, size_t count)
{
    if (count > TUPLE_ITEMS) {
        if (!(items[TUPLE_ITEMS] = tuple_of(parser, items + TUPLE_ITEMS, count - TUPLE_ITEMS)))
            return NULL;
        count = TUPLE_ITEMS + 1;
    }
    char *name = text_printf("System.ValueTuple`%zu", count);
    Type *definition = core_type(name);
    free(name);
    return instantiate(parser, definition, items, count);
}

typedef struct {
    Text dotted, plain; /* With and without arities. */
    Types arguments;
} Name;

/* Part ::= identifier ["`" digits] ["<" List]. As in typeof(List<>), the list may be commas alone. */
static bool parse_part(Parser *parser, Name *name)
{
    size_t length = identifier_length(parser), before = name->arguments.count;
    if (!length)
        return fail_to_parse(parser, "a name");
    text_format(&name->plain, "%s%.*s", name->plain.length ? "." : "", (int)length, parser->next);
    length += parser->next[length] == '`' ? 1 + strspn(parser->next + length + 1, "0123456789") : 0;
    text_format(&name->dotted, "%s%.*s", name->dotted.length ? "." : "", (int)length, parser->next);
    parser->next += length;
    if (!accept(parser, "<"))
        return true;
    size_t commas = strspn(parser->next, ",");
    bool is_open = parser->next[commas] == '>';
    parser->next += is_open ? commas + 1 : 0;
    if (!is_open && !parse_list(parser, ">", &name->arguments))
        return false;
    text_format(&name->dotted, "`%zu", is_open ? commas + 1 : name->arguments.count - before);
    return true;
}

/* Name ::= Part (("." | "+" | "/") Part)* ["[" List] */
static bool parse_name(Parser *parser, Name *name)
{
    accept(parser, "global::");
    do
        if (!parse_part(parser, name))
            return false;
    while (accept(parser, ".") || accept(parser, "+") || accept(parser, "/"));
    bool has_reflection_list = *parser->next == '[' && !strchr(",]", parser->next[1]) && !name->arguments.count;
    return !has_reflection_list || (accept(parser, "[") && parse_list(parser, "]", &name->arguments));
}

static Type *resolve_name(Parser *parser, const Name *name)
{
    Type *keyword = type_of_keyword(strcmp(name->dotted.bytes, "dynamic") ? name->dotted.bytes : "object");
    if (keyword)
        return keyword;
    Types found = find_definitions(parser, name->dotted.bytes);
    if (found.count == 1)
        return instantiate(parser, found.items[0], name->arguments.items, name->arguments.count);
    return found.count ? fail_as_ambiguous(parser, name->plain.bytes, &found)
                       : fail_to_find(parser, name->plain.bytes, name->arguments.count);
}

static Type *parse_primary(Parser *parser)
{
    Name name = {0};
    Type *type = NULL;
    if (!accept(parser, "("))
        type = parse_name(parser, &name) ? resolve_name(parser, &name) : NULL;
    else if (parse_list(parser, ")", &name.arguments))
        type = name.arguments.count > 1 ? tuple_of(parser, name.arguments.items, name.arguments.count)
                                        : name.arguments.items[0];
    free(name.dotted.bytes);
    free(name.plain.bytes);
    return type;
}

/* Ranks ::= ("[" ","* "]")*. The first is the outermost array's. */
static Type *parse_ranks(Parser *parser, Type *element)
{
    if (++parser->depth > DEEPEST_NAME || !accept(parser, "["))
        return element;
    uint32_t rank = 1;
    while (rank < HIGHEST_RANK && accept(parser, ","))
        rank++;
    if (!accept(parser, "]"))
        return fail_to_parse(parser, "']'");
    element = parse_ranks(parser, element);
    return !element ? NULL : rank == 1 ? type_vector_of(element) : type_array_of(element, rank);
}

/* Type ::= (Name | "(" List) ("?" | "*" | Ranks)* */
static Type *parse_type(Parser *parser)
{
    int depth = parser->depth++;
    Type *type = depth < DEEPEST_NAME ? parse_primary(parser) : NULL;
    for (; type && parser->depth < DEEPEST_NAME; parser->depth++) {
        if (accept(parser, "?"))
            type = type->is_value_type ? instantiate(parser, core.nullable, &type, 1) : type;
        else if (accept(parser, "*"))
            type = type_pointer_to(type);
        else if (*parser->next == '[')
            type = parse_ranks(parser, type);
        else
            break;
    }
    if (parser->depth >= DEEPEST_NAME)
        error_set(parser->error, ERROR_ARGUMENT, "a type's name may be nested %d deep at most", DEEPEST_NAME);
    parser->depth = depth;
    return error_is_set(parser->error) ? NULL : type;
}

/* What the compiler made has a name that C# cannot write, so it goes by either of those that a listing shows. */
static Type *find_generated(Assembly *assembly, const char *wanted)
{
    TokenRange rows = image_rows(assembly->image, TABLE_TYPE_DEF);
    Type *found = NULL;
    for (Token row = rows.first; row < rows.end && !found; row++) {
        const char *name = image_string(assembly->image, row, TYPE_DEF_NAME);
        Type *type = strpbrk(name, "<=") ? IGNORING_FAILURE(type_definition(assembly, row, &ignored)) : NULL;
        if (!type || type->is_open)
            continue;
        char *full = type_name(type), *spelled = spell_type(type);
        found = !strcmp(full, wanted) || !strcmp(spelled, wanted) || !strcmp(name, wanted) ? type : NULL;
        free(full);
        free(spelled);
    }
    return found;
}

Type *type_search(Assembly *assembly, const char *name, Error *error)
{
    Parser parser = {assembly, name, name, .error = error};
    bool may_be_generated = *name == '<' || strstr(name, "+<") || strstr(name, " of ") || strchr(name, '=');
    Type *type = may_be_generated ? find_generated(assembly, name) : NULL;
    if (!type && (type = parse_type(&parser)) && *parser.next)
        type = fail_to_parse(&parser, "its end");
    arena_free(&parser.arena);
    if (type == core.void_type) {
        error_set(error, ERROR_ARGUMENT, "'void' has no values, and so no layout");
        return NULL;
    }
    if (type && type_is_descriptor(type)) {
        error_set(error, ERROR_ARGUMENT, "'%s' is a pointer: it takes 8 bytes, and has no fields", name);
        return NULL;
    }
    return type && type_load(type, error) ? type : NULL;
}
