#include "types/native_signature.h"

#include "metadata/attribute.h"
#include "types/assembly.h"
#include "types/core.h"

#include <string.h>

#define INTEROP "System.Runtime.InteropServices"

/* ECMA-335 II.23.1.13. */
enum { PARAMETER_IN = 0x1, PARAMETER_OUT = 0x2 };

typedef struct {
    Assembly *assembly;
    FormRules rules;
    NativeSignature *native;
    Error *error;
} Reader;

static bool is_plain(const Type *type)
{
    return type->storage < STORAGE_REFERENCE && type != core.boolean && type != core.character;
}

bool signature_is_plain(const Signature *signature)
{
    for (uint32_t index = 0; index < signature->parameters.count; index++)
        if (!is_plain(signature->parameters.items[index]))
            return false;
    return is_plain(signature->result);
}

NativeForm native_passed_form(const NativeParameter *parameter)
{
    return parameter->is_byref ? native_form_same(core.native_int) : parameter->form;
}

/* The result is number 0. */
static Token find_row(const Method *declaration, uint32_t number)
{
    return declaration ? image_parameter(declaration->owner->assembly->image, declaration->token, number) : 0;
}

/* A blittable object is pinned where it can be, so C's changes show whatever the attributes say. */
static void choose_directions(NativeParameter *parameter, uint32_t flags)
{
    const NativeForm *form = &parameter->form;
    bool is_shared = !parameter->is_byref && form->kind == FORM_OBJECT && form->element->is_blittable;
    if (is_shared || !(flags & (PARAMETER_IN | PARAMETER_OUT)))
        flags =
            PARAMETER_IN | (is_shared || parameter->is_byref || form->kind == FORM_TEXT_BUILDER ? PARAMETER_OUT : 0);
    parameter->is_in = flags & PARAMETER_IN;
    parameter->is_out = flags & PARAMETER_OUT;
}

/* Whether it is, or contains, a struct of CoreLib whose name has that text in it. */
static bool holds(const NativeForm *form, const char *name)
{
    if (form->type->assembly == core.assembly && strstr(form->type->name, name))
        return true;
    for (uint32_t index = 0; index < form->member_count; index++)
        if (holds(&form->members[index].form, name))
            return true;
    return false;
}

/* Why a form cannot be in this position, or NULL. */
static const char *find_objection(const Reader *reader, const NativeParameter *parameter, bool is_result)
{
    const NativeForm *form = &parameter->form;
    const Method *declaration = reader->native->declaration;
    bool only_by_value =
        (form->kind >= FORM_HANDLE_REFERENCE && form->kind <= FORM_ARRAY_WITH_OFFSET) || form->kind == FORM_ANY;
    if (parameter->is_byref && reader->rules.is_raw)
        return "Cannot marshal managed types when the runtime marshalling system is disabled.";
    if (is_result && (parameter->is_byref || form->kind == FORM_ARRAY))
        return "Invalid managed/unmanaged type combination.";
    if (only_by_value && (parameter->is_byref || is_result))
        return "This type cannot be marshaled ByRef or as a return value.";
    if (form->kind == FORM_ARRAY_WITH_OFFSET && !(parameter->is_in && parameter->is_out))
        return "ArrayWithOffsets can only be marshaled as inout, non-ByRef, managed-to-unmanaged parameters.";
    if (form->kind == FORM_TEXT && form->is_wide && !parameter->is_byref && !is_result && parameter->is_out &&
        declaration && method_is_static(declaration))
        return "Cannot marshal a string by-value with the [Out] attribute.";
    if (!parameter->is_byref && holds(form, "Int128"))
        return "System.Int128 and System.UInt128 cannot be passed by value to unmanaged.";
    if (!parameter->is_byref && (holds(form, "Decimal32") || holds(form, "Decimal64") || holds(form, "Decimal128")))
        return "System.Numerics.Decimal32, System.Numerics.Decimal64, and System.Numerics.Decimal128 cannot be passed "
               "by value to unmanaged.";
    if (form->count_parameter >= (int32_t)reader->native->count)
        return "Array size control parameter index is out of range.";
    return NULL;
}

static bool fail_at(const Reader *reader, uint32_t number, const char *reason)
{
    if (number == 0)
        return error_set(reader->error, ERROR_MARSHAL_DIRECTIVE, "Cannot marshal 'return value': %s", reason);
    return error_set(reader->error, ERROR_MARSHAL_DIRECTIVE, "Cannot marshal 'parameter #%u': %s", number, reason);
}

static bool read_parameter(const Reader *reader, uint32_t number, Type *type, NativeParameter *parameter)
{
    parameter->row = find_row(reader->native->declaration, number);
    parameter->is_byref = type->kind == ELEMENT_BYREF;
    Error reason = {0};
    if (!native_form_of(parameter->is_byref ? type->element : type, native_descriptor(reader->assembly, parameter->row),
                        reader->rules, &parameter->form, &reason)) {
        if (reason.kind == ERROR_MARSHAL_DIRECTIVE)
            fail_at(reader, number, reason.message);
        error_copy(reader->error, &reason);
        error_clear(&reason);
        return false;
    }
    choose_directions(parameter,
                      number ? image_number(reader->assembly->image, parameter->row, PARAM_FLAGS) : PARAMETER_OUT);
    const char *objection = find_objection(reader, parameter, number == 0);
    return !objection || fail_at(reader, number, objection);
}

static bool check_counts(const Reader *reader)
{
    const NativeSignature *native = reader->native;
    for (uint32_t index = 0; index < native->count; index++) {
        int32_t counter = native->parameters[index].form.count_parameter;
        const NativeForm *form = counter < 0 ? NULL : &native->parameters[counter].form;
        if (form && (form->kind != FORM_SAME || form->type->storage > STORAGE_I64))
            return fail_at(reader, index + 1, "Array size control parameter type not supported.");
    }
    return true;
}

static bool read_parameters(Reader *reader, const Signature *signature, Arena *arena)
{
    NativeSignature *native = reader->native;
    reader->rules.is_raw = attribute_find(reader->assembly->image, token_make(TABLE_ASSEMBLY, 1),
                                          "System.Runtime.CompilerServices", "DisableRuntimeMarshallingAttribute");
    if (reader->rules.is_raw && (native->sets_last_error || native->returns_status))
        return error_set(reader->error, ERROR_MARSHAL_DIRECTIVE,
                         "Setting %s is not supported when runtime marshalling is disabled.",
                         native->sets_last_error ? "SetLastError to 'true'" : "PreserveSig to false for a P/Invoke");
    native->count = signature->parameters.count;
    native->parameters = ARENA_ARRAY(arena, NativeParameter, native->count);
    for (uint32_t index = 0; index < native->count; index++)
        if (!read_parameter(reader, index + 1, signature->parameters.items[index], &native->parameters[index]))
            return false;
    return check_counts(reader) && (signature->result->storage == STORAGE_VOID ||
                                    read_parameter(reader, 0, signature->result, &native->result));
}

static void read_delegate_options(Reader *reader, const Type *delegate)
{
    enum { CHARACTER_SET_UNICODE = 3 };
    const Image *image = reader->assembly->image;
    Token row = attribute_find(image, delegate->token, INTEROP, "UnmanagedFunctionPointerAttribute");
    Cursor named = cursor_at(attribute_arguments(image, row), sizeof(uint32_t)); /* After the calling convention. */
    reader->rules.is_wide = attribute_named_argument(named, "CharSet").number == CHARACTER_SET_UNICODE;
    reader->native->sets_last_error = attribute_named_argument(named, "SetLastError").number;
}

bool method_is_unmanaged_callers_only(const Method *method)
{
    return method_is_static(method) && method_has_attribute(method, INTEROP, "UnmanagedCallersOnlyAttribute");
}

bool native_signature_of_method(Method *method, Arena *arena, NativeSignature *native, Error *error)
{
    *native = (NativeSignature){.declaration = method};
    Reader reader = {.assembly = method->owner->assembly, .native = native, .error = error};
    NativeImport import;
    if (method_native_import(method, &import)) {
        reader.rules.is_wide = (import.flags & IMPORT_CHARACTER_SET_MASK) == IMPORT_UNICODE;
        native->sets_last_error = import.flags & IMPORT_SETS_LAST_ERROR;
        native->returns_status = !(method->implementation & METHOD_IMPLEMENTATION_PRESERVE_SIGNATURE);
    } else if (!method_is_static(method)) {
        read_delegate_options(&reader, method->owner);
    }
    const Signature *signature = method_signature(method, error);
    return signature && read_parameters(&reader, signature, arena);
}

bool native_signature_of_call(const Signature *signature, Assembly *caller, Arena *arena, NativeSignature *native,
                              Error *error)
{
    *native = (NativeSignature){0};
    return read_parameters(&(Reader){.assembly = caller, .native = native, .error = error}, signature, arena);
}
