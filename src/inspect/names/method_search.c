#include "inspect/names/method_search.h"

#include "inspect/names/generated_names.h"
#include "inspect/names/name_search.h"
#include "metadata/type_rows.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_NESTING = 64 };

/* With dots between its parts, and without lists. Brackets that open a part belong to a generated name. */
static char *normalize(const char *name)
{
    Text text = {0};
    text_append(&text, "");
    for (int depth = 0; *name && *name != '('; name++) {
        bool starts_part = !text.length || strchr(".<", text.bytes[text.length - 1]);
        if (depth || (*name == '<' && !starts_part))
            depth += (*name == '<') - (*name == '>');
        else if (*name == '`')
            name += strspn(name + 1, "0123456789");
        else if (*name != ' ' && !(*name == ':' && name[1] == ':'))
            text_append_bytes(&text, strchr(":+/", *name) ? "." : name, 1);
    }
    return text_take(&text);
}

typedef struct {
    const char *pattern;
    Suggestions *suggestions; /* If set, names are offered to it, and none matches. */
} Search;

static bool try_name(const Search *search, const char *owner, const char *member, int length)
{
    char *name = text_printf("%s.%.*s", owner, length, member);
    bool matches = !search->suggestions && dotted_name_matches(name, search->pattern);
    if (search->suggestions && !strchr(name, '<') && suggestions_would_take(search->suggestions, name))
        suggestions_offer(search->suggestions, name, name);
    else
        free(name);
    return matches;
}

/* Tries each name that the source has for the member, or for the one that the compiler made it from. */
static bool try_member(const Search *search, const char *owner, const char *member)
{
    GeneratedName generated = generated_name_parse(member);
    if (try_name(search, owner, member, (int)strlen(member)))
        return true;
    if (generated.letter == GENERATED_LOCAL_FUNCTION && !strncmp(generated.suffix, "__", 2) &&
        try_name(search, owner, generated.suffix + 2, (int)strcspn(generated.suffix + 2, "|")))
        return true;
    if (generated.letter || *member == '<') {
        char *source = text_printf("%.*s", generated.source_length, generated.source);
        bool matches = strcmp(source, member) != 0 && try_member(search, owner, source);
        free(source);
        return matches;
    }
    const char *type = strrchr(owner, '.') ? strrchr(owner, '.') + 1 : owner;
    if (!strcmp(member, ".ctor"))
        return !search->suggestions && strchr(search->pattern, '.') && try_name(search, owner, type, (int)strlen(type));
    const char *last = member + strlen(member); /* An explicit implementation's name starts with its interface's. */
    while (last > member && !strchr(".-", last[-1]))
        last--;
    last += !strncmp(last, "get_", 4) || !strncmp(last, "set_", 4) ? 4 : 0;
    return last != member && try_name(search, owner, last, (int)strlen(last));
}

/* The type that the programmer wrote, around any that the compiler made for a method's body. */
static Token written_owner(const Image *image, Token type)
{
    for (int depth = 0; depth < DEEPEST_NESTING && *written_type_name(image_string(image, type, TYPE_DEF_NAME)) == '<';
         depth++) {
        Token enclosing = type_row_enclosing(image, type);
        type = enclosing ? enclosing : type;
    }
    return type;
}

static bool search_type(const Search *search, const Image *image, Token type, bool *chosen)
{
    Text owner = {0}, exact = {0};
    append_dotted_name(&owner, image, written_owner(image, type), false);
    append_dotted_name(&exact, image, type, false);
    const char *name = image_string(image, type, TYPE_DEF_NAME);
    bool is_state_machine = generated_name_parse(name).letter == GENERATED_STATE_MACHINE, found = false;
    bool takes_all = !search->suggestions && (dotted_name_matches(owner.bytes, search->pattern) ||
                                              dotted_name_matches(exact.bytes, search->pattern));
    if (search->suggestions && !strchr(owner.bytes, '<') && suggestions_would_take(search->suggestions, owner.bytes))
        suggestions_offer(search->suggestions, owner.bytes, text_printf("%s", owner.bytes));
    TokenRange methods = image_list(image, type, TYPE_DEF_METHODS);
    for (Token method = methods.first; method < methods.end; method++) {
        const char *member = image_string(image, method, METHOD_DEF_NAME);
        bool is_body = is_state_machine && (!strcmp(member, "MoveNext") || *member == '<');
        bool is_written = *member == '<' && !is_state_machine;
        bool matches = takes_all || (is_body && try_member(search, owner.bytes, name)) ||
                       try_member(search, is_written ? owner.bytes : exact.bytes, member);
        chosen[token_row(method)] |= matches;
        found |= matches;
    }
    free(owner.bytes);
    free(exact.bytes);
    return found;
}

static bool search_all(const Search *search, const Image *image, bool *chosen)
{
    bool found = false;
    TokenRange types = image_rows(image, TABLE_TYPE_DEF);
    for (Token type = types.first; type < types.end; type++)
        if (!is_extension_block_name(image_string(image, type, TYPE_DEF_NAME)))
            found |= search_type(search, image, type, chosen);
    return found;
}

bool method_search(const Image *image, const char *name, bool *chosen, Error *error)
{
    char *pattern = normalize(name);
    bool found = *pattern && search_all(&(Search){pattern, NULL}, image, chosen);
    if (!found) {
        Suggestions suggestions = {.wanted = pattern};
        search_all(&(Search){pattern, &suggestions}, image, chosen);
        char *nearest = suggestions_take(&suggestions);
        error_set(error, ERROR_MISSING_METHOD, "there is no method '%s'%s", name,
                  *nearest ? nearest : "; with no METHOD, all are printed");
        free(nearest);
    }
    free(pattern);
    return found;
}
