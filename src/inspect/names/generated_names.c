#include "inspect/names/generated_names.h"

#include "metadata/attribute.h"
#include "types/assembly.h"
#include "types/core.h"

#include <stdlib.h>
#include <string.h>

static const char closure_prefix[] = "<>c__DisplayClass";

GeneratedName generated_name_parse(const char *name)
{
    int depth = 0;
    for (const char *next = name; *name == '<' && *next; next++) {
        depth += (*next == '<') - (*next == '>');
        if (!depth)
            return (GeneratedName){name + 1, (int)(next - name - 1), next[1], next[1] ? next + 2 : ""};
    }
    return (GeneratedName){.source = name, .source_length = (int)strlen(name), .suffix = ""};
}

bool type_is_closure(const Type *type)
{
    return !strncmp(type->name, closure_prefix, strlen(closure_prefix));
}

bool type_is_state_machine(const Type *type)
{
    return generated_name_parse(type->name).letter == GENERATED_STATE_MACHINE;
}

bool type_is_iterator(const Type *type)
{
    if (!type_is_state_machine(type))
        return false;
    const Image *image = type->assembly->image;
    TokenRange fields = image_list(image, type->token, TYPE_DEF_FIELDS);
    for (Token field = fields.first; field < fields.end; field++)
        if (!strcmp(image_string(image, field, FIELD_NAME), CURRENT_FIELD_NAME))
            return true;
    return false;
}

bool is_extension_block_name(const char *type_name)
{
    return generated_name_parse(type_name).letter == '$';
}

bool method_is_union_constructor(const Method *method)
{
    const Type *owner = method->owner;
    return owner->is_value_type && !strcmp(method->name, ".ctor") &&
           attribute_find(owner->assembly->image, owner->token, "System.Runtime.CompilerServices", "UnionAttribute") &&
           method_has_attribute(method, "System.Runtime.CompilerServices", "CompilerGeneratedAttribute");
}

Type *type_suspended_state_machine(const Type *type)
{
    bool is_holder = type->assembly == core.assembly && type->arguments.count &&
                     (!strcmp(type->name, "AsyncStateMachineBox`1") || !strcmp(type->name, "StateMachineBox`1"));
    return is_holder ? type->arguments.items[type->arguments.count - 1] : NULL;
}

/* The compiler numbers each method, and puts that number in the names of its closures, and of its lambdas
 * ("b__3_0") and local functions ("g__Name|3_0") that lie outside them. Negative for any other name. */
static long method_ordinal(const char *name)
{
    GeneratedName parsed = generated_name_parse(name);
    const char *digits = NULL;
    if (!strncmp(name, closure_prefix, strlen(closure_prefix)))
        digits = name + strlen(closure_prefix);
    else if (parsed.letter == GENERATED_LAMBDA)
        digits = parsed.suffix + strspn(parsed.suffix, "_");
    else if (parsed.letter == GENERATED_LOCAL_FUNCTION && strchr(parsed.suffix, '|'))
        digits = strchr(parsed.suffix, '|') + 1;
    return digits && strchr(digits, '_') ? strtol(digits, NULL, 10) : -1;
}

static const char *find_function(const Image *image, Token type, long ordinal_or_any)
{
    TokenRange methods = image_list(image, type, TYPE_DEF_METHODS);
    for (Token method = methods.first; method < methods.end; method++) {
        const char *name = image_string(image, method, METHOD_DEF_NAME);
        char letter = generated_name_parse(name).letter;
        if ((letter == GENERATED_LAMBDA || letter == GENERATED_LOCAL_FUNCTION) &&
            (ordinal_or_any < 0 || method_ordinal(name) == ordinal_or_any))
            return name;
    }
    return NULL;
}

const char *closure_function_name(const Type *closure)
{
    const Image *image = closure->assembly->image;
    const Type *enclosing = type_enclosing(closure);
    long ordinal = method_ordinal(closure->name);
    const char *name = find_function(image, closure->token, -1);
    if (name || !enclosing || ordinal < 0)
        return name;
    /* The closures of one method are neighbours. */
    for (int step = -1; step <= 1; step += 2)
        for (Token row = closure->token + step;
             !name && method_ordinal(image_string(image, row, TYPE_DEF_NAME)) == ordinal; row += step)
            name = find_function(image, row, -1);
    return name ? name : find_function(image, enclosing->token, ordinal);
}

const char *written_type_name(const char *name)
{
    GeneratedName parsed = generated_name_parse(name);
    const char *separator = parsed.letter == GENERATED_FILE_TYPE ? strstr(parsed.suffix, "__") : NULL;
    return separator ? separator + 2 : name;
}
