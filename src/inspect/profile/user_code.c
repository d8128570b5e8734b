#include "inspect/profile/user_code.h"

#include "base/text.h"
#include "inspect/flow/known.h"
#include "inspect/names/generated_names.h"
#include "metadata/pdb.h"

#include <fnmatch.h>
#include <string.h>

static Assembly *program_assembly;
static UserCodeOptions chosen;

void user_code_start(Assembly *program, const UserCodeOptions *options)
{
    program_assembly = program;
    chosen = *options;
}

static bool assembly_matches(const Assembly *assembly, const char *glob)
{
    return fnmatch(glob, assembly->name, FNM_CASEFOLD) == 0 || strcasecmp(glob, basename(assembly->path)) == 0;
}

static bool is_listed(const Assembly *assembly, const Names *globs)
{
    VECTOR_EACH (glob, globs)
        if (assembly_matches(assembly, *glob))
            return true;
    return false;
}

bool assembly_is_users(Assembly *assembly)
{
    if (is_listed(assembly, &chosen.excluded))
        return false;
    return assembly == program_assembly || is_listed(assembly, &chosen.included) ||
           (!assembly->is_framework && assembly_pdb(assembly));
}

bool place_position(CodePlace place, SourcePosition *position)
{
    if (method_is_union_constructor(place.method))
        return false;
    if (method_source_position(place.method, place.offset, position))
        return true;
    const Image *pdb = place.method->token ? assembly_pdb(place.method->owner->assembly) : NULL;
    if (!pdb)
        return false;
    SequencePointReader reader = pdb_read_points(pdb, place.method->token);
    while (pdb_next_point(&reader))
        if (reader.point.line)
            return method_source_position(place.method, reader.point.offset, position);
    return false;
}

/* Names */

static void append_scope(Text *text, const Type *definition)
{
    const Type *enclosing = type_enclosing(definition);
    if (enclosing)
        append_scope(text, enclosing);
    else
        text_format(text, ".%s", definition->namespace);
    const char *name = written_type_name(definition->name);
    if (*name != '<')
        text_format(text, ".%.*s", (int)strcspn(name, "`"), name);
}

/* Appends nothing for a lambda, which has no name. */
static void append_member(Text *text, const char *name)
{
    GeneratedName generated = generated_name_parse(name);
    if (generated.letter == GENERATED_LOCAL_FUNCTION) {
        const char *own = generated.suffix + strspn(generated.suffix, "_");
        text_format(text, "%.*s", (int)strcspn(own, "|"), own);
    } else if (generated.letter == GENERATED_STATE_MACHINE || generated.letter == GENERATED_ENTRY_POINT) {
        char *source = text_printf("%.*s", generated.source_length, generated.source);
        append_member(text, source);
        free(source);
    } else if (!generated.letter) {
        text_append(text, name + (*name == '.'));
    }
}

/* With one dot before each part, and without type arguments or parameters. */
static char *normalize(const char *name)
{
    Text text = {0};
    text_append(&text, ".");
    for (int depth = 0; *name && *name != '('; name++) {
        depth += *name == '<';
        if (depth == 0 && !strchr(".:+", *name))
            text_append_bytes(&text, name, 1);
        else if (depth == 0 && text.bytes[text.length - 1] != '.')
            text_append(&text, ".");
        depth -= *name == '>';
    }
    return text_take(&text);
}

static bool member_answers_to(const Type *definition, const char *member, const char *name)
{
    Text full = {0};
    append_scope(&full, definition);
    text_append(&full, ".");
    append_member(&full, type_is_state_machine(definition) ? definition->name : member);
    char *wanted = normalize(name);
    size_t length = strlen(wanted);
    bool answers =
        wanted[length - 1] != '.' && length <= full.length && strcmp(full.bytes + full.length - length, wanted) == 0;
    free(wanted);
    free(full.bytes);
    return answers;
}

bool method_answers_to(Method *method, const char *name)
{
    return member_answers_to(method->owner->definition, method->name, name);
}

static bool type_declares(Assembly *assembly, Token token, const char *name)
{
    const Type *type = IGNORING_FAILURE(type_definition(assembly, token, &ignored));
    TokenRange methods = image_list(assembly->image, token, TYPE_DEF_METHODS);
    for (Token method = methods.first; type && method < methods.end; method++)
        if (member_answers_to(type, image_string(assembly->image, method, METHOD_DEF_NAME), name))
            return true;
    return false;
}

bool user_code_declares(const char *name)
{
    for (Assembly *assembly = assembly_next(NULL); assembly; assembly = assembly_next(assembly)) {
        TokenRange types = assembly_is_users(assembly) ? image_rows(assembly->image, TABLE_TYPE_DEF) : (TokenRange){0};
        for (Token token = types.first; token < types.end; token++)
            if (type_declares(assembly, token, name))
                return true;
    }
    return false;
}
