/* The grammar is that of ECMA-335 II.5, II.7, II.15 and VI.C. */
#include "inspect/il/cil_text.h"

#include "base/check.h"
#include "metadata/type_rows.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Text *text;
    const Image *image;
    Token method;
    bool names_variables; /* Not in a member's own signature, where !0 is a variable of that member's owner. */
    int depth;
} Printer;

static const char *const primitive_names[] = {
    [ELEMENT_VOID] = "void",
    [ELEMENT_BOOLEAN] = "bool",
    [ELEMENT_CHAR] = "char",
    [ELEMENT_I1] = "int8",
    [ELEMENT_U1] = "uint8",
    [ELEMENT_I2] = "int16",
    [ELEMENT_U2] = "uint16",
    [ELEMENT_I4] = "int32",
    [ELEMENT_U4] = "uint32",
    [ELEMENT_I8] = "int64",
    [ELEMENT_U8] = "uint64",
    [ELEMENT_R4] = "float32",
    [ELEMENT_R8] = "float64",
    [ELEMENT_STRING] = "string",
    [ELEMENT_TYPED_REFERENCE] = "typedref",
    [ELEMENT_NATIVE_INT] = "native int",
    [ELEMENT_NATIVE_UINT] = "native uint",
    [ELEMENT_OBJECT] = "object",
};

static void put(Printer *printer, const char *text)
{
    text_append(printer->text, text);
}

/* The assembler's words that are likely names too. */
static bool is_reserved(const char *name)
{
    static const char *const words[] = {"value",    "object", "string",  "method",  "field",    "class",   "type",
                                        "assembly", "error",  "filter",  "handler", "instance", "default", "flags",
                                        "init",     "to",     "at",      "as",      "in",       "out",     "opt",
                                        "property", "event",  "request", "stream"};
    for (size_t index = 0; index < COUNT_OF(words); index++)
        if (*words[index] == *name && !strcmp(words[index], name))
            return true;
    for (size_t index = 0; index < CIL_OPCODE_COUNT && islower((unsigned char)*name); index++)
        if (cil_opcodes[index].name && *cil_opcodes[index].name == *name && !strcmp(cil_opcodes[index].name, name))
            return true;
    return false;
}

/* In quotes, unless it is an identifier. */
static void append_name(Text *text, const char *name)
{
    bool is_plain = *name && !isdigit((unsigned char)*name) && !is_reserved(name);
    for (const char *next = name; *next; next++)
        is_plain &= isalnum((unsigned char)*next) || strchr("_$@`?.", *next);
    text_append(text, is_plain ? "" : "'");
    for (; *name; name++) {
        text_append(text, *name == '\'' || *name == '\\' ? "\\" : "");
        text_append_bytes(text, name, 1);
    }
    text_append(text, is_plain ? "" : "'");
}

static void print_type(Printer *printer, Cursor *cursor);

static void print_qualified(Printer *printer, Token row, Column namespace, Column name)
{
    if (*image_string(printer->image, row, namespace)) {
        append_name(printer->text, image_string(printer->image, row, namespace));
        put(printer, ".");
    }
    append_name(printer->text, image_string(printer->image, row, name));
}

static void print_type_token(Printer *printer, Token token)
{
    const Image *image = printer->image;
    uint32_t table = token_table(token);
    if (!image_has(image, token) || printer->depth >= SIGNATURE_DEEPEST) {
        text_format(printer->text, "[invalid token 0x%08X]", token);
        return;
    }
    printer->depth++;
    Token outer =
        table == TABLE_TYPE_REF ? image_token(image, token, TYPE_REF_SCOPE) : type_row_enclosing(image, token);
    if (token_table(outer) == TABLE_ASSEMBLY_REF) {
        put(printer, "[");
        append_name(printer->text, image_string(image, outer, ASSEMBLY_REF_NAME));
        put(printer, "]");
    } else if (token_table(outer) == table && outer) {
        print_type_token(printer, outer);
        put(printer, "/");
    }
    Cursor specification = cursor_of(image_blob(image, token, TYPE_SPEC_SIGNATURE));
    if (table == TABLE_TYPE_SPEC)
        print_type(printer, &specification);
    else if (table == TABLE_TYPE_DEF)
        print_qualified(printer, token, TYPE_DEF_NAMESPACE, TYPE_DEF_NAME);
    else if (table == TABLE_TYPE_REF)
        print_qualified(printer, token, TYPE_REF_NAMESPACE, TYPE_REF_NAME);
    else
        text_format(printer->text, "[.module %s]", image_string(image, token, MODULE_REF_NAME));
    /* A specification may name itself twice over, so once too deep, stay so. */
    printer->depth -= printer->depth < SIGNATURE_DEEPEST;
}

static void print_list(Printer *printer, Cursor *cursor, uint32_t count, const char *separator)
{
    for (uint32_t index = 0; index < count && !cursor->failed; index++) {
        put(printer, index ? separator : "");
        print_type(printer, cursor);
    }
}

static void print_variable(Printer *printer, bool is_of_method, uint32_t number)
{
    Token owner = is_of_method ? printer->method : image_list_owner(printer->image, printer->method, TYPE_DEF_METHODS);
    TokenRange rows = image_find_all(printer->image, GENERIC_PARAM_OWNER, owner);
    put(printer, is_of_method ? "!!" : "!");
    if (printer->names_variables && number < range_count(rows))
        append_name(printer->text, image_string(printer->image, rows.first + number, GENERIC_PARAM_NAME));
    else
        text_format(printer->text, "%u", number);
}

/* Leaves the cursor at the parameters. */
static SignatureHeader print_result(Printer *printer, Cursor *cursor)
{
    static const char *const conventions[SIGNATURE_KIND_MASK + 1] = {
        [1] = "unmanaged cdecl ",    [2] = "unmanaged stdcall ",     [3] = "unmanaged thiscall ",
        [4] = "unmanaged fastcall ", [SIGNATURE_VARARG] = "vararg ", [SIGNATURE_UNMANAGED] = "unmanaged "};
    SignatureHeader header = signature_read_header(cursor);
    const char *convention = conventions[header.flags & SIGNATURE_KIND_MASK];
    put(printer, header.flags & SIGNATURE_HAS_THIS ? "instance " : "");
    put(printer, header.flags & SIGNATURE_EXPLICIT_THIS ? "explicit " : "");
    put(printer, convention ? convention : "");
    print_type(printer, cursor);
    return header;
}

static void print_parameters(Printer *printer, Cursor *cursor, uint32_t count)
{
    put(printer, "(");
    print_list(printer, cursor, count, ", ");
    put(printer, ")");
}

static void print_call_site(Printer *printer, Cursor *cursor, const char *name)
{
    uint32_t count = print_result(printer, cursor).parameter_count;
    put(printer, name);
    print_parameters(printer, cursor, count);
}

static void print_array_shape(Printer *printer, Cursor *cursor)
{
    uint32_t rank = signature_read_array_shape(cursor);
    for (uint32_t dimension = 0; dimension < rank && dimension <= UINT8_MAX; dimension++)
        put(printer, dimension ? ",0..." : "[0...");
    put(printer, "]");
}

static void print_constructed(Printer *printer, Cursor *cursor, uint8_t element)
{
    if (element == PREFIX_REQUIRED_MODIFIER || element == PREFIX_OPTIONAL_MODIFIER) {
        Token modifier = cursor_type_token(cursor);
        print_type(printer, cursor);
        put(printer, element == PREFIX_REQUIRED_MODIFIER ? " modreq(" : " modopt(");
        print_type_token(printer, modifier);
        put(printer, ")");
        return;
    }
    put(printer, element == PREFIX_SENTINEL ? "..., " : "");
    print_type(printer, cursor);
    switch (element) {
    case PREFIX_SENTINEL: break;
    case PREFIX_PINNED: put(printer, " pinned"); break;
    case ELEMENT_POINTER: put(printer, "*"); break;
    case ELEMENT_BYREF: put(printer, "&"); break;
    case ELEMENT_VECTOR: put(printer, "[]"); break;
    case ELEMENT_ARRAY: print_array_shape(printer, cursor); break;
    case ELEMENT_INSTANTIATION:
        put(printer, "<");
        print_list(printer, cursor, cursor_count(cursor), ",");
        put(printer, ">");
        break;
    default: cursor_fail(cursor);
    }
}

static void print_type(Printer *printer, Cursor *cursor)
{
    uint8_t element = printer->depth < SIGNATURE_DEEPEST ? cursor_u8(cursor) : cursor_fail(cursor);
    printer->depth++;
    if (cursor->failed) {
        put(printer, "[invalid signature]");
    } else if (element < COUNT_OF(primitive_names) && primitive_names[element]) {
        put(printer, primitive_names[element]);
    } else if (element == ELEMENT_CLASS || element == ELEMENT_VALUE_TYPE) {
        put(printer, element == ELEMENT_CLASS ? "class " : "valuetype ");
        print_type_token(printer, cursor_type_token(cursor));
    } else if (element == ELEMENT_TYPE_VARIABLE || element == ELEMENT_METHOD_VARIABLE) {
        print_variable(printer, element == ELEMENT_METHOD_VARIABLE, cursor_compressed(cursor));
    } else if (element == ELEMENT_FUNCTION_POINTER) {
        put(printer, "method ");
        print_call_site(printer, cursor, " *");
    } else {
        print_constructed(printer, cursor, element);
    }
    printer->depth -= printer->depth < SIGNATURE_DEEPEST;
}

typedef struct {
    Token parent;
    const char *name;
    Blob signature;
} Member;

static Member member_of(const Image *image, Token token)
{
    if (token_table(token) == TABLE_FIELD)
        return (Member){image_list_owner(image, token, TYPE_DEF_FIELDS), image_string(image, token, FIELD_NAME),
                        image_blob(image, token, FIELD_SIGNATURE)};
    if (token_table(token) == TABLE_METHOD_DEF)
        return (Member){image_list_owner(image, token, TYPE_DEF_METHODS), image_string(image, token, METHOD_DEF_NAME),
                        image_blob(image, token, METHOD_DEF_SIGNATURE)};
    Token parent = image_token(image, token, MEMBER_REF_PARENT);
    return (Member){token_table(parent) == TABLE_METHOD_DEF ? member_of(image, parent).parent : parent,
                    image_string(image, token, MEMBER_REF_NAME), image_blob(image, token, MEMBER_REF_SIGNATURE)};
}

static bool is_field(Member member)
{
    return member.signature.size && member.signature.bytes[0] == SIGNATURE_FIELD;
}

static void print_member(Printer *printer, Token token)
{
    Cursor arguments = cursor_at(image_blob(printer->image, token, METHOD_SPEC_ARGUMENTS), 1);
    bool is_instantiation = token_table(token) == TABLE_METHOD_SPEC;
    Member member =
        member_of(printer->image, is_instantiation ? image_token(printer->image, token, METHOD_SPEC_METHOD) : token);
    Printer numbered = *printer;
    numbered.names_variables = false;
    Cursor signature = cursor_at(member.signature, is_field(member));
    SignatureHeader header = {0};
    if (is_field(member))
        print_type(&numbered, &signature);
    else
        header = print_result(&numbered, &signature);
    put(printer, " ");
    print_type_token(printer, member.parent);
    put(printer, "::");
    append_name(printer->text, member.name);
    if (is_instantiation) {
        put(printer, "<");
        print_list(printer, &arguments, cursor_count(&arguments), ",");
        put(printer, ">");
    }
    if (!is_field(member))
        print_parameters(&numbered, &signature, header.parameter_count);
}

static void print_string(Printer *printer, Blob utf16)
{
    static const char special[] = "\"\\\n\r\t", escapes[] = "\"\\nrt";
    uint16_t *units = memory_allocate(utf16.size + sizeof(uint16_t));
    memcpy(units, utf16.bytes, utf16.size);
    put(printer, "\"");
    for (size_t start = 0, end, count = utf16.size / sizeof(uint16_t); start < count; start = end + 1) {
        for (end = start; end < count && units[end] >= ' ' && units[end] != '"' && units[end] != '\\';)
            end++;
        char *plain = text_from_utf16(units + start, end - start);
        put(printer, plain);
        free(plain);
        const char *escaped = end < count && units[end] ? strchr(special, units[end]) : NULL;
        if (escaped)
            text_format(printer->text, "\\%c", escapes[escaped - special]);
        else if (end < count)
            text_format(printer->text, "\\%03o", units[end]);
    }
    put(printer, "\"");
    free(units);
}

static Printer printer_for(Text *text, CilContext context)
{
    return (Printer){text, context.image, context.method, .names_variables = true};
}

static bool names_member(Token token)
{
    uint32_t table = token_table(token);
    return table == TABLE_FIELD || table == TABLE_METHOD_DEF || table == TABLE_MEMBER_REF || table == TABLE_METHOD_SPEC;
}

void cil_append_token(Text *text, CilContext context, Token token)
{
    Printer printer = printer_for(text, context);
    Cursor call_site = cursor_of(image_blob(context.image, token, STANDALONE_SIG_SIGNATURE));
    Blob utf16;
    if (image_user_string(context.image, token, &utf16))
        print_string(&printer, utf16);
    else if (names_member(token) && image_has(context.image, token))
        print_member(&printer, token);
    else if (cursor_remaining(&call_site))
        print_call_site(&printer, &call_site, "");
    else
        print_type_token(&printer, token);
}

void cil_append_type(Text *text, CilContext context, Cursor *signature)
{
    Printer printer = printer_for(text, context);
    print_type(&printer, signature);
}

/* The fewest digits that give the number back. What has no digits is written as its bytes. */
static void append_real(Text *text, double value, bool is_single)
{
    float single = (float)value;
    if (!isfinite(value)) {
        const uint8_t *bytes = is_single ? (const uint8_t *)&single : (const uint8_t *)&value;
        for (size_t index = 0; index < (is_single ? sizeof single : sizeof value); index++)
            text_format(text, "%c%02X", index ? ' ' : '(', bytes[index]);
        text_append(text, ")");
        return;
    }
    char digits[32];
    for (int precision = is_single ? 6 : 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (is_single ? strtof(digits, NULL) == single : strtod(digits, NULL) == value)
            break;
    }
    text_format(text, "%s%s", digits, strpbrk(digits, ".e") ? "" : ".");
}

static void append_argument(Text *text, CilContext context, uint32_t number)
{
    bool is_static = image_number(context.image, context.method, METHOD_DEF_FLAGS) & METHOD_ATTRIBUTE_STATIC;
    const char *name =
        image_string(context.image, image_parameter(context.image, context.method, number + is_static), PARAM_NAME);
    if (*name)
        append_name(text, name);
    else
        text_format(text, "%u", number);
}

static void append_number(Text *text, CilContext context, const CilInstruction *instruction)
{
    CilOp op = instruction->op;
    if (op == CIL_LOAD_ARGUMENT || op == CIL_STORE_ARGUMENT || op == CIL_ARGUMENT_ADDRESS)
        append_argument(text, context, (uint32_t)instruction->integer);
    else if (op == CIL_LOAD_LOCAL || op == CIL_STORE_LOCAL || op == CIL_LOCAL_ADDRESS)
        text_format(text, "V_%" PRId64, instruction->integer);
    else
        text_format(text, "%" PRId64, instruction->integer);
}

void cil_append_instruction(Text *text, CilContext context, Blob code, const CilInstruction *instruction)
{
    CilOperand operand = instruction->opcode->operand;
    text_format(text, operand == CIL_OPERAND_NONE ? "%s" : "%-10s ", instruction->opcode->name);
    switch (operand) {
    case CIL_OPERAND_NONE: break;
    case CIL_OPERAND_INT32: text_format(text, "0x%" PRIx32, (uint32_t)instruction->integer); break;
    case CIL_OPERAND_INT64: text_format(text, "0x%" PRIx64, (uint64_t)instruction->integer); break;
    case CIL_OPERAND_FLOAT32:
    case CIL_OPERAND_FLOAT64: append_real(text, instruction->real, operand == CIL_OPERAND_FLOAT32); break;
    case CIL_OPERAND_TOKEN:
        if (instruction->op == CIL_LOAD_TOKEN && names_member(instruction->token))
            text_append(text, is_field(member_of(context.image, instruction->token)) ? "field " : "method ");
        cil_append_token(text, context, instruction->token);
        break;
    case CIL_OPERAND_TARGET8:
    case CIL_OPERAND_TARGET32:
    case CIL_OPERAND_TARGETS:
        text_append(text, operand == CIL_OPERAND_TARGETS ? "(" : "");
        for (uint32_t index = 0; index < instruction->target_count; index++)
            text_format(text, "%sIL_%04x", index ? ", " : "", (uint32_t)cil_target(code, instruction, index));
        text_append(text, operand == CIL_OPERAND_TARGETS ? ")" : "");
        break;
    default: append_number(text, context, instruction);
    }
}

/* Method heads */

typedef struct {
    uint32_t mask, value;
    const char *word;
} Flag;

/* ECMA-335 II.23.1.10, II.23.1.11 and II.23.1.13, in ildasm's order. */
static const Flag method_flags[] = {
    {7, 0, " privatescope"},
    {7, 1, " private"},
    {7, 2, " famandassem"},
    {7, 3, " assembly"},
    {7, 4, " family"},
    {7, 5, " famorassem"},
    {7, 6, " public"},
    {0x80, 0x80, " hidebysig"},
    {0x100, 0x100, " newslot"},
    {0x800, 0x800, " specialname"},
    {0x1000, 0x1000, " rtspecialname"},
    {0x10, 0x10, " static"},
    {0x400, 0x400, " abstract"},
    {0x200, 0x200, " strict"},
    {0x40, 0x40, " virtual"},
    {0x20, 0x20, " final"},
    {0x2000, 0x2000, " pinvokeimpl"},
    {0},
};
static const Flag implementation_flags[] = {
    {3, 0, " cil"},
    {3, 1, " native"},
    {3, 3, " runtime"},
    {4, 0, " managed"},
    {4, 4, " unmanaged"},
    {0x80, 0x80, " preservesig"},
    {0x1000, 0x1000, " internalcall"},
    {0x20, 0x20, " synchronized"},
    {8, 8, " noinlining"},
    {0x100, 0x100, " aggressiveinlining"},
    {0x40, 0x40, " nooptimization"},
    {0x200, 0x200, " aggressiveoptimization"},
    {0x2000, 0x2000, " async"},
    {0},
};
static const Flag parameter_flags[] = {{1, 1, "[in] "}, {2, 2, "[out] "}, {0x10, 0x10, "[opt] "}, {0}};

static void append_flags(Text *text, const Flag *flags, uint32_t value)
{
    for (; flags->word; flags++)
        text_append(text, (value & flags->mask) == flags->value ? flags->word : "");
}

void cil_append_method_head(Text *text, CilContext context)
{
    const Image *image = context.image;
    Printer printer = printer_for(text, context);
    Member member = member_of(image, context.method);
    Cursor signature = cursor_of(member.signature);
    text_append(text, ".method");
    append_flags(text, method_flags, image_number(image, context.method, METHOD_DEF_FLAGS));
    text_append(text, " ");
    SignatureHeader header = print_result(&printer, &signature);
    text_append(text, " ");
    append_name(text, member.name);
    TokenRange variables = image_find_all(image, GENERIC_PARAM_OWNER, context.method);
    for (Token row = variables.first; row < variables.end; row++) {
        text_append(text, row == variables.first ? "<" : ",");
        append_name(text, image_string(image, row, GENERIC_PARAM_NAME));
    }
    text_append(text, range_count(variables) ? ">(" : "(");
    for (uint32_t index = 0; index < header.parameter_count && !signature.failed; index++) {
        Token row = image_parameter(context.image, context.method, index + 1);
        text_append(text, index ? ", " : "");
        append_flags(text, parameter_flags, image_number(image, row, PARAM_FLAGS));
        print_type(&printer, &signature);
        if (*image_string(image, row, PARAM_NAME)) {
            text_append(text, " ");
            append_name(text, image_string(image, row, PARAM_NAME));
        }
    }
    text_append(text, ")");
    append_flags(text, implementation_flags, image_number(image, context.method, METHOD_DEF_IMPLEMENTATION));
}
