#include "inspect/names/spelling.h"

#include "base/check.h"
#include "base/text.h"
#include "inspect/names/generated_names.h"
#include "metadata/attribute.h"
#include "types/assembly.h"
#include "types/async.h"
#include "types/core.h"
#include "types/names.h"

#include <stdlib.h>
#include <string.h>

enum { METHOD_ATTRIBUTE_SPECIAL_NAME = 0x800, TUPLE_REST = 7 };

typedef struct {
    const char *metadata, *source;
} Spelling;

static const Spelling keywords[] = {
    {"Boolean", "bool"},  {"Char", "char"},       {"SByte", "sbyte"}, {"Byte", "byte"},     {"Int16", "short"},
    {"UInt16", "ushort"}, {"Int32", "int"},       {"UInt32", "uint"}, {"Int64", "long"},    {"UInt64", "ulong"},
    {"Single", "float"},  {"Double", "double"},   {"IntPtr", "nint"}, {"UIntPtr", "nuint"}, {"Object", "object"},
    {"String", "string"}, {"Decimal", "decimal"}, {"Void", "void"},
};

static const Spelling operators[] = {
    {"Addition", "+"},        {"Subtraction", "-"},   {"Multiply", "*"},
    {"Division", "/"},        {"Modulus", "%"},       {"Equality", "=="},
    {"Inequality", "!="},     {"LessThan", "<"},      {"LessThanOrEqual", "<="},
    {"GreaterThan", ">"},     {"BitwiseAnd", "&"},    {"GreaterThanOrEqual", ">="},
    {"BitwiseOr", "|"},       {"ExclusiveOr", "^"},   {"LeftShift", "<<"},
    {"RightShift", ">>"},     {"UnaryNegation", "-"}, {"UnsignedRightShift", ">>>"},
    {"UnaryPlus", "+"},       {"LogicalNot", "!"},    {"OnesComplement", "~"},
    {"Increment", "++"},      {"Decrement", "--"},    {"Implicit", "implicit"},
    {"Explicit", "explicit"}, {"True", "true"},       {"False", "false"},
    {"Multiplication", "*"},
};

static const char *look_up(const Spelling *table, size_t count, const char *metadata)
{
    for (size_t index = 0; index < count; index++)
        if (!strcmp(table[index].metadata, metadata))
            return table[index].source;
    return NULL;
}

Type *type_of_keyword(const char *keyword)
{
    for (size_t index = 0; index < COUNT_OF(keywords); index++) {
        if (strcmp(keywords[index].source, keyword) != 0)
            continue;
        char *name = text_printf("System.%s", keywords[index].metadata);
        Type *type = core_type(name);
        free(name);
        return type;
    }
    return NULL;
}

static bool is_in_system(const Type *type)
{
    return type->assembly == core.assembly && !strcmp(type->namespace, "System");
}

static bool is_tuple(const Type *type)
{
    return is_in_system(type) && !strncmp(type->name, "ValueTuple`", strlen("ValueTuple`"));
}

static void append_type(Text *text, Type *type);
static void append_named(Text *text, Type *definition, TypeList arguments);

static void append_list(Text *text, TypeList types, uint32_t first)
{
    for (uint32_t index = first; index < types.count; index++) {
        text_append(text, index > first ? ", " : "");
        if (type_is_vast(types.items[index]))
            text_append(text, "...");
        else
            append_type(text, types.items[index]);
    }
}

static void append_arguments(Text *text, TypeList arguments, uint32_t first)
{
    if (first >= arguments.count)
        return;
    text_append(text, "<");
    append_list(text, arguments, first);
    text_append(text, ">");
}

static void append_tuple_items(Text *text, TypeList items)
{
    bool continues = items.count > TUPLE_REST && is_tuple(items.items[TUPLE_REST]);
    append_list(text, (TypeList){items.items, continues ? TUPLE_REST : items.count}, 0);
    if (continues) {
        text_append(text, ", ");
        append_tuple_items(text, items.items[TUPLE_REST]->arguments);
    }
}

/* A nested type repeats the arguments of those around it before its own. */
static TypeList arguments_of_enclosing(const Type *enclosing, TypeList arguments)
{
    uint32_t count = enclosing ? enclosing->arguments.count : 0;
    return (TypeList){arguments.items, count < arguments.count ? count : arguments.count};
}

static bool is_made_for_body(const Type *definition)
{
    return generated_name_parse(definition->name).letter == GENERATED_CLOSURE || type_is_state_machine(definition);
}

/* The type that the programmer wrote, around any that the compiler made for a method's body. */
static void append_written_owner(Text *text, Type *definition, TypeList arguments)
{
    for (Type *enclosing; is_made_for_body(definition);) {
        if (!(enclosing = type_enclosing(definition)))
            break;
        arguments = arguments_of_enclosing(enclosing, arguments);
        definition = enclosing;
    }
    if (is_made_for_body(definition))
        text_append(text, definition->name);
    else
        append_named(text, definition, arguments);
}

/* An explicit implementation's name starts with its interface's, which is left out. */
static const char *without_interface(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot + 1 : name;
}

static bool skip_prefix(const char **name, const char *prefix)
{
    bool has_it = !strncmp(*name, prefix, strlen(prefix));
    *name += has_it ? strlen(prefix) : 0;
    return has_it;
}

/* "op_" ["Checked"] operator ["Assignment"]. Gives false for any other name. */
static bool append_operator(Text *text, const char *name)
{
    if (!skip_prefix(&name, "op_"))
        return false;
    bool is_checked = skip_prefix(&name, "Checked");
    for (const Spelling *row = operators; row < operators + COUNT_OF(operators); row++) {
        const char *rest = name;
        if (!skip_prefix(&rest, row->metadata) || (*rest && strcmp(rest, "Assignment") != 0))
            continue;
        bool steps = !strcmp(row->source, "++") || !strcmp(row->source, "--");
        text_format(text, "operator %s%s%s", is_checked ? "checked " : "", row->source, *rest && !steps ? "=" : "");
        return true;
    }
    return false;
}

static void append_special_name(Text *text, const char *name)
{
    static const char *const accessors[] = {"get", "set", "add", "remove"};
    for (size_t index = 0; index < COUNT_OF(accessors); index++) {
        size_t length = strlen(accessors[index]);
        if (!strncmp(name, accessors[index], length) && name[length] == '_') {
            const char *member = name + length + 1;
            text_format(text, "%s.%s", strcmp(member, "Item") ? member : "this[]", accessors[index]);
            return;
        }
    }
    if (!append_operator(text, name))
        text_append(text, name);
}

typedef struct {
    Type *definition;
    TypeList arguments;
} Owner;

static void append_member(Text *text, Owner owner, const char *name, bool may_be_special);

/* The member that stands between the brackets of a generated name. */
static void append_source_member(Text *text, Owner owner, GeneratedName name)
{
    char *source = text_printf("%.*s", name.source_length, name.source);
    /* Type names cannot hold dots, so the compiler writes those of an explicit implementation as dashes. */
    for (char *dash = source; (dash = strchr(dash, '-'));)
        *dash = '.';
    append_member(text, owner, source, true);
    free(source);
}

static void append_member(Text *text, Owner owner, const char *name, bool may_be_special)
{
    GeneratedName generated = generated_name_parse(name);
    if (generated.letter == GENERATED_LAMBDA) {
        text_append(text, "lambda in ");
    } else if (generated.letter == GENERATED_LOCAL_FUNCTION) {
        const char *function = generated.suffix + (strncmp(generated.suffix, "__", 2) ? 0 : 2);
        text_format(text, "%.*s in ", (int)strcspn(function, "|"), function);
    } else if (generated.letter != GENERATED_ENTRY_POINT) {
        bool is_constructor = !strcmp(name, ".ctor"), is_initializer = !strcmp(name, ".cctor");
        text_append(text, is_constructor ? "new " : is_initializer ? "static " : "");
        append_written_owner(text, owner.definition, owner.arguments);
        if (is_constructor || is_initializer)
            return;
        text_append(text, ".");
        (may_be_special ? append_special_name : text_append)(text, without_interface(name));
        return;
    }
    append_source_member(text, owner, generated);
}

static void append_closure(Text *text, Owner closure)
{
    const char *function = closure_function_name(closure.definition);
    text_append(text, "closure of ");
    if (function)
        append_source_member(text, closure, generated_name_parse(function));
    else
        append_written_owner(text, closure.definition, closure.arguments);
}

static void append_anonymous(Text *text, Type *definition)
{
    text_append(text, "new {");
    for (uint32_t index = 0; index < definition->arguments.count; index++) {
        GeneratedName member = generated_name_parse(definition->arguments.items[index]->name);
        text_format(text, "%s %.*s", index ? "," : "", member.source_length, member.source);
    }
    text_append(text, " }");
}

static bool append_generated(Text *text, Owner type, GeneratedName name)
{
    if (type_is_closure(type.definition)) {
        append_closure(text, type);
    } else if (name.letter == GENERATED_CLOSURE) {
        text_append(text, "lambdas of ");
        append_written_owner(text, type.definition, type.arguments);
    } else if (name.letter == GENERATED_STATE_MACHINE) {
        text_append(text, type_is_iterator(type.definition) ? "iterator of " : "state machine of ");
        append_source_member(text, type, name);
    } else if (name.letter == GENERATED_ANONYMOUS_TYPE && strstr(name.suffix, "AnonymousType")) {
        append_anonymous(text, type.definition);
    } else if (is_extension_block_name(type.definition->name) && type_enclosing(type.definition)) {
        Type *enclosing = type_enclosing(type.definition);
        text_append(text, is_extension_block_name(enclosing->name) ? "" : "extension block of ");
        append_named(text, enclosing, (TypeList){0});
    } else if (name.letter == GENERATED_FIXED_BUFFER) {
        text_format(text, "fixed buffer %.*s", name.source_length, name.source);
    } else if (name.letter == GENERATED_COLLECTION) {
        text_append(text, "collection expression of ");
        append_list(text, type.arguments, 0);
    } else {
        return false;
    }
    return true;
}

static void append_named(Text *text, Type *definition, TypeList arguments)
{
    const char *name = definition->name;
    const char *keyword = is_in_system(definition) ? look_up(keywords, COUNT_OF(keywords), name) : NULL;
    GeneratedName generated = generated_name_parse(name);
    if (generated.letter && append_generated(text, (Owner){definition, arguments}, generated))
        return;
    Type *enclosing = type_enclosing(definition);
    TypeList outer = arguments_of_enclosing(enclosing, arguments);
    if (enclosing) {
        append_named(text, enclosing, outer);
        text_append(text, ".");
    }
    name = keyword ? keyword : written_type_name(name);
    text_append_bytes(text, name, arguments.count > outer.count ? strcspn(name, "`") : strlen(name));
    append_arguments(text, arguments, outer.count);
}

/* C# writes the ranks of an array of arrays outermost first. */
static void append_array(Text *text, Type *array)
{
    Type *innermost = array;
    while (type_is_array(innermost))
        innermost = innermost->element;
    append_type(text, innermost);
    for (; array != innermost; array = array->element) {
        text_append(text, array->kind == ELEMENT_ARRAY && array->rank == 1 ? "[*" : "[");
        for (uint32_t dimension = 1; dimension < array->rank; dimension++)
            text_append(text, ",");
        text_append(text, "]");
    }
}

static void append_function_pointer(Text *text, const Signature *signature)
{
    text_append(text, signature->convention ? "delegate* unmanaged<" : "delegate*<");
    append_list(text, signature->parameters, 0);
    text_append(text, signature->parameters.count ? ", " : "");
    append_type(text, signature->result);
    text_append(text, ">");
}

static void append_type(Text *text, Type *type)
{
    Type *suspended = type_suspended_state_machine(type);
    if (type->signature) {
        append_function_pointer(text, type->signature);
    } else if (type_is_array(type)) {
        append_array(text, type);
    } else if (type->kind == ELEMENT_POINTER || type->kind == ELEMENT_BYREF) {
        text_append(text, type->kind == ELEMENT_BYREF ? "ref " : "");
        append_type(text, type->element);
        text_append(text, type->kind == ELEMENT_POINTER ? "*" : "");
    } else if (type_is_descriptor(type)) {
        text_append(text, type->name);
    } else if (type->definition == core.nullable && type->arguments.count == 1) {
        append_type(text, type->arguments.items[0]);
        text_append(text, "?");
    } else if (is_tuple(type) && type->arguments.count > 1) {
        text_append(text, "(");
        append_tuple_items(text, type->arguments);
        text_append(text, ")");
    } else if (suspended && type_is_state_machine(suspended)) {
        /* A struct lies in its task, so the two are one object. A debug build's class is a second object. */
        text_append(text, suspended->is_value_type ? "" : "task of the ");
        append_type(text, suspended);
    } else if (type_continued_method(type)) {
        char *method = spell_method(type_continued_method(type));
        text_format(text, "continuation of %s", method);
        free(method);
    } else {
        append_named(text, type->definition, type->arguments);
    }
}

char *spell_type(Type *type)
{
    Text text = {0};
    append_type(&text, type);
    return text_take(&text);
}

/* The code of an extension property or operator is in a method that has its special name, but not the flag. */
static bool may_have_special_name(const Method *method)
{
    const Type *owner = method->owner;
    return method->attributes & METHOD_ATTRIBUTE_SPECIAL_NAME ||
           (strchr(method->name, '_') && method_is_static(method) &&
            attribute_find(owner->assembly->image, owner->token, "System.Runtime.CompilerServices",
                           "ExtensionAttribute"));
}

char *spell_method(Method *method)
{
    Text text = {0};
    Type *type = method->owner;
    Owner owner = {type->definition, type->arguments};
    bool is_written = *type->name != '<';
    if (type_is_state_machine(type) && !strcmp(method->name, "MoveNext")) {
        append_source_member(&text, owner, generated_name_parse(type->name));
    } else if (*method->name != '<' && (!is_written || type_is_array(type))) {
        bool is_constructor = !strcmp(method->name, ".ctor");
        text_append(&text, is_constructor ? "new " : "");
        append_type(&text, type);
        if (!is_constructor) {
            text_append(&text, ".");
            append_special_name(&text, without_interface(method->name));
        }
    } else {
        append_member(&text, owner, method->name, may_have_special_name(method));
    }
    if (*method->name != '<')
        append_arguments(&text, method->arguments, 0);
    return text_take(&text);
}

char *spell_field(const Field *field)
{
    GeneratedName name = generated_name_parse(field->name);
    if (!strcmp(field->name, "<>4__this"))
        return text_printf("this");
    if (!name.letter)
        return strncmp(field->name, "CS$<", 4) ? text_printf("%s", field->name) : NULL;
    bool is_from_source = name.letter == GENERATED_BACKING_FIELD || name.letter == GENERATED_HOISTED_LOCAL ||
                          name.letter == GENERATED_ANONYMOUS_FIELD || name.letter == GENERATED_PRIMARY_PARAMETER;
    return is_from_source && name.source_length ? text_printf("%.*s", name.source_length, name.source) : NULL;
}

static char *spell_conversion(char conversion, va_list *arguments)
{
    if (conversion == 'F') {
        const Field *field = va_arg(*arguments, const Field *);
        char *name = spell_field(field);
        return name ? name : text_printf("%s", field->name);
    }
    switch (conversion) {
    case 'T': return spell_type(va_arg(*arguments, Type *));
    case 'M': return spell_method(va_arg(*arguments, Method *));
    case 's': return text_printf("%s", va_arg(*arguments, const char *));
    case 'u': return text_printf("%u", va_arg(*arguments, unsigned));
    default: fatal("a sentence has the unknown conversion '%c'", conversion);
    }
}

char *spell_sentence(const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    for (const char *mark; (mark = strchr(format, '%')); format = mark + 2) {
        char *part = spell_conversion(mark[1], &arguments);
        text_format(&text, "%.*s%s", (int)(mark - format), format, part);
        free(part);
    }
    va_end(arguments);
    text_append(&text, format);
    return text_take(&text);
}
