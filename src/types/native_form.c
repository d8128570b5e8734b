#include "types/native_form.h"

#include "metadata/cursor.h"
#include "types/assembly.h"
#include "types/core.h"

#include <string.h>

#define INTEROP "System.Runtime.InteropServices."
#define MISMATCH "Invalid managed/unmanaged type combination "

/* UnmanagedType, less those that only COM has. */
typedef enum {
    AS_UNSTATED = 0x00,
    AS_BOOL = 0x02,
    AS_I1,
    AS_U1,
    AS_I2,
    AS_U2,
    AS_I4,
    AS_U4,
    AS_I8,
    AS_U8,
    AS_R4,
    AS_R8,
    AS_CURRENCY = 0x0F,
    AS_BSTR = 0x13,
    AS_LPSTR,
    AS_LPWSTR,
    AS_LPTSTR,
    AS_FIXED_STRING,
    AS_STRUCT = 0x1B,
    AS_FIXED_ARRAY = 0x1E,
    AS_NATIVE_INT,
    AS_NATIVE_UINT,
    AS_ANSI_BSTR = 0x23,
    AS_TBSTR,
    AS_FUNCTION = 0x26,
    AS_ANY = 0x28,
    AS_ARRAY = 0x2A,
    AS_LPSTRUCT,
    AS_CUSTOM,
    AS_ERROR,
    AS_UTF8 = 0x30,
    AS_UNSTATED_ELEMENT = 0x50,
} NativeType;

typedef struct {
    Type *type;
    NativeType as;
    Cursor details; /* The rest of the descriptor. */
    FormRules rules;
    NativeForm *form;
    Error *error;
} Request;

static bool refuse(const Request *request, const char *reason)
{
    return error_set(request->error, ERROR_MARSHAL_DIRECTIVE, "%s", reason);
}

static bool choose(const Request *request, FormKind kind, uint32_t size)
{
    *request->form = (NativeForm){kind, request->type, size, size, kind == FORM_SAME, .count_parameter = -1};
    return true;
}

static bool choose_word(const Request *request, FormKind kind)
{
    return choose(request, kind, sizeof(void *));
}

static bool choose_text(const Request *request, FormKind kind, bool is_wide)
{
    choose_word(request, kind);
    request->form->is_wide = is_wide;
    return true;
}

/* With `element`, either behind a pointer or in place. */
static bool choose_holder(const Request *request, FormKind kind, const NativeForm *element)
{
    if (!element)
        return false;
    choose_word(request, kind);
    request->form->element = element;
    if (!form_is_pointer(request->form)) {
        request->form->size = element->size;
        request->form->alignment = element->alignment;
    }
    return true;
}

static bool repeat_in_place(const Request *request, uint32_t count)
{
    NativeForm *form = request->form;
    form->count = count;
    if (count == 0 || (uint64_t)count * form->size > INT32_MAX)
        return refuse(request, "The size of an embedded array or string must be above zero and below 2 GB.");
    form->size *= count;
    return true;
}

static bool derives_from(const Type *type, const Type *base)
{
    while (type && type != base)
        type = type->parent;
    return type != NULL;
}

/* Scalars */

static bool suits_number(const Type *type, NativeType as)
{
    switch (type->storage) {
    case STORAGE_I8:
    case STORAGE_U8: return as == AS_I1 || as == AS_U1;
    case STORAGE_I16:
    case STORAGE_U16: return as == AS_I2 || as == AS_U2;
    case STORAGE_I32: return as == AS_I4 || as == AS_U4 || as == AS_ERROR;
    case STORAGE_F32: return as == AS_R4;
    case STORAGE_F64: return as == AS_R8;
    default: return as == AS_I8 || as == AS_U8 || as == AS_NATIVE_INT || as == AS_NATIVE_UINT || as == AS_FUNCTION;
    }
}

static bool form_of_scalar(const Request *request)
{
    NativeType as = request->as;
    bool is_byte = as == AS_I1 || as == AS_U1;
    if (request->type == core.boolean) {
        if (is_byte || as == AS_UNSTATED || as == AS_BOOL)
            return choose(request, FORM_BOOLEAN, is_byte ? 1 : sizeof(int32_t));
        return refuse(request, MISMATCH "(Boolean must be paired with I1, U1, or Bool).");
    }
    if (request->type == core.character && (is_byte || (as == AS_UNSTATED && !request->rules.is_wide)))
        return choose(request, FORM_NARROW_CHARACTER, 1);
    if (as == AS_UNSTATED || suits_number(request->type, as))
        return choose(request, FORM_SAME, request->type->size);
    return refuse(request, MISMATCH "(a number must be paired with a native type of its own size).");
}

/* Structs */

static bool is_core(const Type *type, const char *name)
{
    return type->assembly == core.assembly && strcmp(type->name, name) == 0;
}

static bool is_vector(const Type *type)
{
    return type->assembly == core.assembly && type->arguments.count && !strncmp(type->name, "Vector", strlen("Vector"));
}

static bool form_of_structure(const Request *request)
{
    Type *type = request->type;
    const NativeForm *structure = native_structure_at_depth(type, request->rules.depth, request->error);
    if (!structure)
        return false;
    if (!request->rules.is_field && type->arguments.count && (!structure->is_blittable || is_vector(type)))
        return refuse(request, "Non-blittable generic types cannot be marshaled.");
    if (request->as == AS_LPSTRUCT && !request->rules.is_field && (is_core(type, "Guid") || is_core(type, "Decimal")))
        return choose_holder(request, FORM_POINTED, structure);
    if (request->as != AS_UNSTATED && request->as != AS_STRUCT)
        return refuse(request, MISMATCH "(this value type must be paired with Struct).");
    *request->form = *structure;
    return true;
}

static bool form_of_struct(const Request *request)
{
    const Type *type = request->type;
    if (is_core(type, "DateTime"))
        return choose(request, FORM_DATE, sizeof(double));
    if (is_core(type, "Decimal") && request->as == AS_CURRENCY)
        return choose(request, FORM_CURRENCY, sizeof(int64_t));
    if (is_core(type, "HandleRef") && !request->rules.is_field)
        return choose_word(request, FORM_HANDLE_REFERENCE);
    if (is_core(type, "ArrayWithOffset") && !request->rules.is_field)
        return choose_word(request, FORM_ARRAY_WITH_OFFSET);
    if ((is_core(type, "RuntimeTypeHandle") || is_core(type, "RuntimeMethodHandle") ||
         is_core(type, "RuntimeFieldHandle")) &&
        !request->rules.is_field)
        return choose_word(request, FORM_RUNTIME_HANDLE);
    return form_of_structure(request);
}

/* Text */

static bool form_of_terminated_text(const Request *request, FormKind kind)
{
    switch (request->as) {
    case AS_UNSTATED: return choose_text(request, kind, request->rules.is_wide);
    case AS_LPSTR:
    case AS_UTF8: return choose_text(request, kind, false);
    case AS_LPWSTR:
    case AS_LPTSTR: return choose_text(request, kind, true);
    default: return refuse(request, MISMATCH "(text must be paired with LPStr, LPWStr, LPUTF8Str or LPTStr).");
    }
}

/* descriptor := FIXED_STRING count */
static bool form_of_string(Request *request)
{
    if (request->as == AS_BSTR || request->as == AS_TBSTR || request->as == AS_ANSI_BSTR)
        return choose_text(request, FORM_COUNTED_TEXT, request->as != AS_ANSI_BSTR);
    if (request->as != AS_FIXED_STRING || !request->rules.is_field)
        return form_of_terminated_text(request, FORM_TEXT);
    choose(request, FORM_FIXED_TEXT, request->rules.is_wide ? 2 : 1);
    request->form->is_wide = request->rules.is_wide;
    return repeat_in_place(request, cursor_compressed(&request->details));
}

/* Arrays */

/* A native type that does not suit a number is ignored here. */
static const NativeForm *form_of_element(const Request *request, uint8_t as)
{
    Type *type = request->type->element;
    bool is_number = type->storage < STORAGE_REFERENCE && type != core.boolean && type != core.character;
    Blob descriptor = {&as, as != AS_UNSTATED_ELEMENT && !is_number};
    FormRules rules = {.is_wide = request->rules.is_wide, .is_field = true, .depth = request->rules.depth};
    NativeForm form;
    if (type->storage == STORAGE_REFERENCE && type != core.string) {
        refuse(request, "Signature is not Interop compatible.");
        return NULL;
    }
    if (!native_form_of(type, descriptor, rules, &form, request->error))
        return NULL;
    return memcpy(near_allocate(sizeof(form)), &form, sizeof(form));
}

/* descriptor := FIXED_ARRAY count [native-type] */
static bool form_of_array_field(Request *request)
{
    if (request->as != AS_FIXED_ARRAY || request->type->kind != ELEMENT_VECTOR)
        return refuse(request, MISMATCH "(Arrays fields must be paired with ByValArray).");
    uint32_t count = cursor_compressed(&request->details);
    return choose_holder(request, FORM_FIXED_ARRAY, form_of_element(request, cursor_u8(&request->details))) &&
           repeat_in_place(request, count);
}

/* descriptor := ARRAY [native-type [parameter [count [has-parameter]]]] */
static bool form_of_array(Request *request)
{
    Cursor *details = &request->details;
    if (request->as != AS_UNSTATED && request->as != AS_ARRAY)
        return refuse(request, MISMATCH "(Arrays must be paired with LPArray).");
    if (!choose_holder(request, FORM_ARRAY, form_of_element(request, cursor_u8(details))))
        return false;
    bool has_parameter = cursor_remaining(details);
    uint32_t parameter = cursor_compressed(details);
    request->form->count = has_parameter ? cursor_compressed(details) : 1;
    if (has_parameter && (!cursor_remaining(details) || cursor_compressed(details) & 1))
        request->form->count_parameter = (int32_t)parameter;
    return true;
}

/* Other classes */

static bool form_of_class(Request *request)
{
    Type *type = request->type;
    bool is_field = request->rules.is_field;
    if (request->as == AS_CUSTOM && !is_field)
        return choose_word(request, FORM_CUSTOM);
    if (request->as == AS_ANY && type == core.object && !is_field)
        return choose_text(request, FORM_ANY, request->rules.is_wide);
    if (type == core.string)
        return form_of_string(request);
    if (type_is_array(type))
        return is_field ? form_of_array_field(request) : form_of_array(request);
    if (type->arguments.count && !is_field)
        return refuse(request, "Non-blittable generic types cannot be marshaled.");
    if (is_core(type, "StringBuilder") && !is_field)
        return form_of_terminated_text(request, FORM_TEXT_BUILDER);
    if (derives_from(type, core.multicast_delegate->parent))
        return choose_word(request, FORM_DELEGATE);
    if (derives_from(type, CORE_CACHED(core_type(INTEROP "SafeHandle"))))
        return choose_word(request, FORM_SAFE_HANDLE);
    if (derives_from(type, CORE_CACHED(core_type(INTEROP "CriticalHandle"))))
        return choose_word(request, FORM_CRITICAL_HANDLE);
    if (!(type->attributes & TYPE_ATTRIBUTE_LAYOUT_MASK))
        return refuse(request, MISMATCH "(Marshaling to and from COM interface pointers isn't supported).");
    return choose_holder(request, is_field ? FORM_INNER_OBJECT : FORM_OBJECT,
                         native_structure_at_depth(type, request->rules.depth, request->error));
}

static bool form_of_raw(const Request *request)
{
    const Type *type = request->type;
    bool is_struct = type->storage == STORAGE_STRUCT;
    if (is_struct ? type->references.count || type->byrefs.count || !(type->attributes & TYPE_ATTRIBUTE_LAYOUT_MASK)
                  : type->storage >= STORAGE_REFERENCE)
        return refuse(request, "Cannot marshal managed types when the runtime marshalling system is disabled.");
    choose(request, FORM_SAME, type->size);
    request->form->alignment = type->alignment;
    return true;
}

bool native_form_of(Type *type, Blob descriptor, FormRules rules, NativeForm *form, Error *error)
{
    Request request = {type, AS_UNSTATED, cursor_of(descriptor), rules, form, error};
    request.as = cursor_u8(&request.details);
    if (type->kind == ELEMENT_POINTER || type->kind == ELEMENT_FUNCTION_POINTER) {
        *form = native_form_same(core.native_int);
        return true;
    }
    if (type_is_descriptor(type) || type->storage == STORAGE_VOID)
        return refuse(&request, "Signature is not Interop compatible.");
    if (!type_load(type, error))
        return false;
    if (rules.is_raw)
        return form_of_raw(&request);
    if (type->storage == STORAGE_REFERENCE)
        return form_of_class(&request);
    return type->storage == STORAGE_STRUCT ? form_of_struct(&request) : form_of_scalar(&request);
}

NativeForm native_form_same(Type *scalar)
{
    return (NativeForm){FORM_SAME, scalar, scalar->size, scalar->size, true, .count_parameter = -1};
}

Blob native_descriptor(const Assembly *assembly, Token row)
{
    const Image *image = assembly->image;
    return image_blob(image, row ? image_find(image, FIELD_MARSHAL_PARENT, row) : 0, FIELD_MARSHAL_NATIVE_TYPE);
}
