/* corelib/emit/type_builder.c: the native methods of RuntimeTypeBuilder and RuntimeModuleBuilder, which add rows to a
 * dynamic assembly's image. CoreLib has checked the arguments. Flags that stand for other rows are set with those. */
#include "base/text.h"
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "metadata/pseudo_attributes.h"
#include "types/dynamic.h"
#include "vm/thread.h"

#include <stdlib.h>
#include <string.h>
#include <unistr.h>

/* ECMA-335 II.23.1. */
enum {
    TYPE_RESERVED = 0x40800,
    FIELD_RESERVED = 0x9500,
    FIELD_SPECIAL = 0x600,
    FIELD_HAS_DEFAULT = 0x8000,
    METHOD_RESERVED = 0xD000,
    METHOD_SPECIAL = 0x1800,
    PARAMETER_RESERVED = 0xF000,
    PROPERTY_RESERVED = 0xF400,
    EVENT_RESERVED = 0x400,
    HAS_DEFAULT = 0x1000, /* Of a parameter or property. */
};

static uint32_t add_name(Image *image, const uint16_t *name)
{
    char *text = text_from_terminated_utf16(name);
    uint32_t offset = image_add_string(image, text ? text : "");
    free(text);
    return offset;
}

static uint32_t add_blob(Image *image, const uint8_t *bytes, int32_t size)
{
    return image_add_blob(image, (Blob){bytes, (size_t)size});
}

/* Global members belong to a nil token. */
static Token type_or_global(Token type)
{
    return token_row(type) ? type : token_make(TABLE_TYPE_DEF, 1);
}

/* Types */

static void set_parent(Assembly *assembly, Token type, Token parent)
{
    image_set(assembly->image, type, TYPE_DEF_EXTENDS, parent);
}

static void add_interface(Assembly *assembly, Token type, Token interface)
{
    IMAGE_ADD(assembly->image, ROW_GROUPED, {INTERFACE_IMPL_CLASS, type}, {INTERFACE_IMPL_INTERFACE, interface});
}

static Token define_type(Assembly *assembly, const uint16_t *name, Token parent, uint32_t attributes, Token enclosing,
                         const Token *interfaces)
{
    char *text = text_from_terminated_utf16(name);
    Token type = dynamic_define_type(assembly, text, attributes & ~TYPE_RESERVED, enclosing);
    free(text);
    set_parent(assembly, type, parent);
    for (; interfaces && *interfaces; interfaces++)
        add_interface(assembly, type, *interfaces);
    return type;
}

static Token define_variable(Assembly *assembly, const uint16_t *name, Token owner, uint32_t attributes,
                             uint32_t position, const Token *constraints)
{
    Image *image = assembly->image;
    Token variable = IMAGE_ADD(image, ROW_GROUPED, {GENERIC_PARAM_OWNER, owner}, {GENERIC_PARAM_NUMBER, position},
                               {GENERIC_PARAM_FLAGS, attributes}, {GENERIC_PARAM_NAME, add_name(image, name)});
    for (; constraints && *constraints; constraints++)
        IMAGE_ADD(image, ROW_GROUPED, {CONSTRAINT_OWNER, variable}, {CONSTRAINT_TYPE, *constraints});
    return variable;
}

static void set_layout(Assembly *assembly, Token type, uint32_t pack, uint32_t size)
{
    IMAGE_ADD(assembly->image, ROW_SINGLE, {CLASS_LAYOUT_PARENT, type}, {CLASS_LAYOUT_PACK, pack},
              {CLASS_LAYOUT_SIZE, size});
}

static void create_type(Assembly *assembly, Token token, Handle result)
{
    Type *type = dynamic_finish_type(assembly, type_or_global(token), thread_error());
    if (type)
        return_type(result, type);
}

/* Fields */

static Token define_field(Assembly *assembly, Token type, const uint16_t *name, const uint8_t *signature, int32_t size,
                          uint32_t attributes)
{
    Image *image = assembly->image;
    Token field = IMAGE_ADD(image, ROW_NEW, {FIELD_FLAGS, attributes & ~FIELD_RESERVED},
                            {FIELD_NAME, add_name(image, name)}, {FIELD_SIGNATURE, add_blob(image, signature, size)});
    if (!strcmp(image_string(image, field, FIELD_NAME), "value__"))
        image_set_bits(image, field, FIELD_FLAGS, FIELD_SPECIAL);
    image_add_to_list(image, type_or_global(type), TYPE_DEF_FIELDS, field);
    return field;
}

static void set_field_offset(Assembly *assembly, Token field, int32_t offset)
{
    if (offset < 0)
        error_set(thread_error(), ERROR_ARGUMENT, "The parameter is incorrect.\n (0x80070057 (E_INVALIDARG))");
    else
        IMAGE_ADD(assembly->image, ROW_SINGLE, {FIELD_LAYOUT_FIELD, field}, {FIELD_LAYOUT_OFFSET, offset});
}

/* Without bytes, it is zeroed. */
static void set_field_data(Assembly *assembly, Token field, const uint8_t *bytes, int32_t size)
{
    Image *image = assembly->image;
    IMAGE_ADD(image, ROW_SINGLE, {FIELD_RVA_FIELD, field},
              {FIELD_RVA_RVA, image_add_piece(image, (Blob){bytes, (size_t)size})});
    image_set_bits(image, field, FIELD_FLAGS, FIELD_ATTRIBUTE_HAS_RVA);
}

static Blob bytes_of_constant(ElementType element, const void *value)
{
    static const uint32_t null_reference;
    if (element == ELEMENT_CLASS)
        return (Blob){(const uint8_t *)&null_reference, sizeof null_reference};
    return (Blob){value,
                  element == ELEMENT_STRING ? u16_strlen(value) * sizeof(uint16_t) : type_of_element(element)->size};
}

/* Of a field, parameter or property. */
static void set_constant(Assembly *assembly, Token owner, int32_t element, const void *value)
{
    Image *image = assembly->image;
    IMAGE_ADD(image, ROW_SINGLE, {CONSTANT_PARENT, owner}, {CONSTANT_TYPE, element},
              {CONSTANT_VALUE, image_add_blob(image, bytes_of_constant((ElementType)element, value))});
    image_set_bits(image, owner, FIELD_FLAGS, FIELD_HAS_DEFAULT);
    image_set_bits(image, owner, PARAM_FLAGS, HAS_DEFAULT);
    image_set_bits(image, owner, PROPERTY_FLAGS, HAS_DEFAULT);
}

/* Methods */

static Token define_method(Assembly *assembly, Token type, const uint16_t *name, const uint8_t *signature, int32_t size,
                           uint32_t attributes)
{
    Image *image = assembly->image;
    Token method =
        IMAGE_ADD(image, ROW_NEW, {METHOD_DEF_FLAGS, attributes & ~METHOD_RESERVED},
                  {METHOD_DEF_NAME, add_name(image, name)}, {METHOD_DEF_SIGNATURE, add_blob(image, signature, size)});
    const char *text = image_string(image, method, METHOD_DEF_NAME);
    if (!strcmp(text, ".ctor") || !strcmp(text, ".cctor"))
        image_set_bits(image, method, METHOD_DEF_FLAGS, METHOD_SPECIAL);
    image_add_to_list(image, type_or_global(type), TYPE_DEF_METHODS, method);
    return method;
}

static void set_implementation(Assembly *assembly, Token method, uint32_t attributes)
{
    image_set(assembly->image, method, METHOD_DEF_IMPLEMENTATION, attributes);
}

static Token define_parameter(Assembly *assembly, Token method, uint32_t position, uint32_t attributes,
                              const uint16_t *name)
{
    Image *image = assembly->image;
    Token parameter = IMAGE_ADD(image, ROW_NEW, {PARAM_FLAGS, attributes & ~PARAMETER_RESERVED},
                                {PARAM_SEQUENCE, position}, {PARAM_NAME, add_name(image, name)});
    image_add_to_list(image, method, METHOD_DEF_PARAMS, parameter);
    return parameter;
}

static void define_override(Assembly *assembly, Token type, Token body, Token declaration)
{
    IMAGE_ADD(assembly->image, ROW_GROUPED, {METHOD_IMPL_CLASS, type}, {METHOD_IMPL_BODY, body},
              {METHOD_IMPL_DECLARATION, declaration});
}

static void set_native_import(Assembly *assembly, const uint16_t *library, const uint16_t *entry, Token method,
                              uint32_t flags)
{
    Image *image = assembly->image;
    image_add_native_import(image, method, add_name(image, library), add_name(image, entry), flags);
}

static Token get_signature_token(Assembly *assembly, const uint8_t *signature, int32_t size)
{
    return IMAGE_ADD(assembly->image, ROW_SHARED,
                     {STANDALONE_SIG_SIGNATURE, add_blob(assembly->image, signature, size)});
}

/* System.Reflection.Emit.ExceptionHandler. */
typedef struct {
    Token catch_type;
    uint32_t try_start, try_end, filter_start, handler_start, handler_end, kind;
} EmittedClause;

static void set_body(Assembly *assembly, Token method, int32_t zeroes_locals, const uint8_t *code, int32_t code_size,
                     const uint8_t *locals, int32_t locals_size, uint32_t max_stack, const EmittedClause *clauses,
                     uint32_t clause_count)
{
    if (code_size == 0)
        return;
    MethodBody body = {{code, (size_t)code_size},
                       max_stack,
                       zeroes_locals,
                       0,
                       memory_allocate(clause_count * sizeof(BodyClause)),
                       clause_count};
    if (locals_size > 1 && locals[1] != 0)
        body.locals = get_signature_token(assembly, locals, locals_size);
    for (uint32_t index = 0; index < clause_count; index++) {
        EmittedClause given = clauses[index];
        body.clauses[index] =
            (BodyClause){(ClauseKind)given.kind, given.try_start,    given.try_end,   given.handler_start,
                         given.handler_end,      given.filter_start, given.catch_type};
    }
    Text bytes = {0};
    body_write(&body, &bytes);
    image_set(assembly->image, method, METHOD_DEF_RVA,
              image_add_piece(assembly->image, (Blob){(uint8_t *)bytes.bytes, bytes.length}));
    free(bytes.bytes);
    free(body.clauses);
}

/* Properties, events and attributes */

static Token define_property(Assembly *assembly, Token type, const uint16_t *name, uint32_t attributes,
                             const uint8_t *signature, int32_t size)
{
    Image *image = assembly->image;
    Token property =
        IMAGE_ADD(image, ROW_NEW, {PROPERTY_FLAGS, attributes == UINT32_MAX ? 0 : attributes & ~PROPERTY_RESERVED},
                  {PROPERTY_NAME, add_name(image, name)}, {PROPERTY_SIGNATURE, add_blob(image, signature, size)});
    image_add_to_list(image, IMAGE_ADD(image, ROW_SINGLE, {PROPERTY_MAP_PARENT, type}), PROPERTY_MAP_PROPERTIES,
                      property);
    return property;
}

static Token define_event(Assembly *assembly, Token type, const uint16_t *name, uint32_t attributes, Token handler)
{
    Image *image = assembly->image;
    Token event = IMAGE_ADD(image, ROW_NEW, {EVENT_FLAGS, attributes == UINT32_MAX ? 0 : attributes & ~EVENT_RESERVED},
                            {EVENT_NAME, add_name(image, name)}, {EVENT_TYPE, handler});
    image_add_to_list(image, IMAGE_ADD(image, ROW_SINGLE, {EVENT_MAP_PARENT, type}), EVENT_MAP_EVENTS, event);
    return event;
}

static void define_accessor(Assembly *assembly, Token owner, uint32_t kind, Token method)
{
    IMAGE_ADD(assembly->image, ROW_GROUPED, {METHOD_SEMANTICS_ASSOCIATION, owner}, {METHOD_SEMANTICS_KIND, kind},
              {METHOD_SEMANTICS_METHOD, method});
}

static void define_attribute(Assembly *assembly, Token owner, Token constructor, const uint8_t *bytes, int32_t size)
{
    image_add_attribute(assembly->image, owner, constructor, (Blob){bytes, (size_t)size}, thread_error());
}

/* References */

/* `name` is as Type.FullName writes it. */
static Token get_type_reference(Assembly *assembly, const uint16_t *name, Assembly *home, Token enclosing)
{
    char *text = text_from_terminated_utf16(name), *end = text;
    for (const char *next = text; *next; next++)
        *end++ = *(next += *next == '\\' && next[1]);
    *end = 0;
    Token reference = dynamic_refer_to_type(assembly, home, text, enclosing);
    free(text);
    return reference;
}

static Token get_type_spec(Assembly *assembly, const uint8_t *signature, int32_t size)
{
    return IMAGE_ADD(assembly->image, ROW_SHARED, {TYPE_SPEC_SIGNATURE, add_blob(assembly->image, signature, size)});
}

static Token get_method_spec(Assembly *assembly, Token method, const uint8_t *arguments, int32_t size)
{
    return IMAGE_ADD(assembly->image, ROW_SHARED, {METHOD_SPEC_METHOD, method},
                     {METHOD_SPEC_ARGUMENTS, add_blob(assembly->image, arguments, size)});
}

static Token refer_by_signature(Assembly *assembly, Token parent, const uint16_t *name, const uint8_t *signature,
                                int32_t size)
{
    Image *image = assembly->image;
    return IMAGE_ADD(image, ROW_SHARED, {MEMBER_REF_PARENT, parent}, {MEMBER_REF_NAME, add_name(image, name)},
                     {MEMBER_REF_SIGNATURE, add_blob(image, signature, size)});
}

static Token refer_to_member(Assembly *assembly, Assembly *home, Token parent, Token member)
{
    return dynamic_refer_to_member(assembly, parent, home, member, thread_error());
}

static Token refer_to_method(Assembly *assembly, Token parent, const Method *method)
{
    return refer_to_member(assembly, method->owner->assembly, parent, method->token);
}

static Token refer_to_field(Assembly *assembly, Token parent, uintptr_t owner, Token field)
{
    return refer_to_member(assembly, type_from_handle(owner)->assembly, parent, field);
}

static Token get_string_token(Assembly *assembly, const uint8_t *units, int32_t length)
{
    Token token = image_add_user_string(assembly->image, (Blob){units, (size_t)length * sizeof(uint16_t)});
    if (!token)
        error_set(thread_error(), ERROR_OUT_OF_MEMORY, "No logical space left to create more user strings.");
    return token;
}

const InternalCall type_builder_calls[] = {
    RUNTIME_CALL("ModuleBuilder_GetArrayMethodToken", refer_by_signature),
    RUNTIME_CALL("ModuleBuilder_GetMemberRef", refer_to_member),
    RUNTIME_CALL("ModuleBuilder_GetMemberRefFromSignature", refer_by_signature),
    RUNTIME_CALL("ModuleBuilder_GetMemberRefOfFieldInfo", refer_to_field),
    RUNTIME_CALL("ModuleBuilder_GetMemberRefOfMethodInfo", refer_to_method),
    RUNTIME_CALL("ModuleBuilder_GetStringConstant", get_string_token),
    RUNTIME_CALL("ModuleBuilder_GetTokenFromTypeSpec", get_type_spec),
    RUNTIME_CALL("ModuleBuilder_GetTypeRef", get_type_reference),
    RUNTIME_CALL("ModuleBuilder_SetFieldRVAContent", set_field_data),
    RUNTIME_CALL("TypeBuilder_AddInterfaceImpl", add_interface),
    RUNTIME_CALL("TypeBuilder_DefineCustomAttribute", define_attribute),
    RUNTIME_CALL("TypeBuilder_DefineEvent", define_event),
    RUNTIME_CALL("TypeBuilder_DefineField", define_field),
    RUNTIME_CALL("TypeBuilder_DefineGenericParam", define_variable),
    RUNTIME_CALL("TypeBuilder_DefineMethod", define_method),
    RUNTIME_CALL("TypeBuilder_DefineMethodImpl", define_override),
    RUNTIME_CALL("TypeBuilder_DefineMethodSemantics", define_accessor),
    RUNTIME_CALL("TypeBuilder_DefineMethodSpec", get_method_spec),
    RUNTIME_CALL("TypeBuilder_DefineProperty", define_property),
    RUNTIME_CALL("TypeBuilder_DefineType", define_type),
    RUNTIME_CALL("TypeBuilder_GetTokenFromSig", get_signature_token),
    RUNTIME_CALL("TypeBuilder_SetClassLayout", set_layout),
    RUNTIME_CALL("TypeBuilder_SetConstantValue", set_constant),
    RUNTIME_CALL("TypeBuilder_SetFieldLayoutOffset", set_field_offset),
    RUNTIME_CALL("TypeBuilder_SetMethodIL", set_body),
    RUNTIME_CALL("TypeBuilder_SetMethodImpl", set_implementation),
    RUNTIME_CALL("TypeBuilder_SetPInvokeData", set_native_import),
    RUNTIME_CALL("TypeBuilder_SetParamInfo", define_parameter),
    RUNTIME_CALL("TypeBuilder_SetParentType", set_parent),
    RUNTIME_CALL("TypeBuilder_TermCreateClass", create_type),
    END_OF_CALLS,
};
