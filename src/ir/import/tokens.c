/* Instructions that turn metadata into values: ldstr, ldtoken, sizeof, ldftn, and typed references. */
#include "gc/immortal.h"
#include "ir/import/importer.h"
#include "types/dispatch.h"

#include <string.h>

Value type_object_value(Type *type)
{
    return object_value(core.runtime_type, ir_symbol(immortal_type_object(type)));
}

Type *known_type_object(Value value)
{
    bool is_known = value.operand.kind == OPERAND_SYMBOL && value.type == core.runtime_type;
    return is_known ? type_of_type_object(value.operand.symbol) : NULL;
}

Value literal_value(Importer *importer, Blob utf16)
{
    Object **cell = immortal_literal(utf16.bytes, utf16.size / sizeof(uint16_t));
    if (near_is_data(*cell))
        return object_value(core.string, ir_symbol(*cell));
    return object_value(core.string, ir_load(&importer->builder, STORAGE_REFERENCE, ir_symbol(cell), ALIAS_DATA));
}

void import_string(Importer *importer)
{
    Blob utf16;
    if (!resolve_string(&importer->frame->scope, importer->frame->instruction.token, &utf16, importer->error))
        import_fail(importer);
    push(importer, literal_value(importer, utf16));
}

static Blob image_data(Importer *importer, Field *field)
{
    Blob data;
    if (!field_image_data(field, &data, importer->error))
        import_fail(importer);
    return data;
}

/* Images are not near memory, so code finds their data through a cell that is. */
IrOperand image_data_address(Importer *importer, Field *field)
{
    const uint8_t **cell = near_allocate(sizeof(*cell));
    *cell = image_data(importer, field).bytes;
    return ir_load(&importer->builder, STORAGE_I64, ir_symbol(cell), ALIAS_RUNTIME);
}

/* The CoreLib method that the next instruction calls, or NULL. */
static Method *next_core_call(Importer *importer, const char *owner, CilInstruction *next)
{
    if (!peek_instruction(importer, next) || next->op != CIL_CALL)
        return NULL;
    Method *method = token_method(importer, next->token);
    return method->owner->assembly == core.assembly && !strcmp(method->owner->name, owner) ? method : NULL;
}

static void push_type_handle(Importer *importer, Value type_object)
{
    Value handle = new_struct(importer, CORE_CACHED(core_type("System.RuntimeTypeHandle")));
    store_place(importer, (Place){core.runtime_type, handle.operand, ALIAS_DATA, true}, type_object);
    push(importer, handle);
}

static void load_type_token(Importer *importer)
{
    Value type_object = type_object_value(token_type(importer));
    CilInstruction next;
    Method *consumer = next_core_call(importer, "Type", &next);
    if (consumer && !strcmp(consumer->name, "GetTypeFromHandle")) {
        skip_instruction(importer, &next);
        push(importer, type_object);
    } else {
        push_type_handle(importer, type_object);
    }
}

static bool holds_plain_numbers(const Type *element)
{
    return element->is_value_type && element->storage != STORAGE_STRUCT;
}

static bool create_span(Importer *importer, Method *method, Field *field)
{
    Type *element = loaded_type(importer, method->arguments.items[0]);
    if (!holds_plain_numbers(element))
        return false;
    Type *type = loaded_type(importer, signature_of(importer, method)->result);
    Value span = new_struct(importer, type);
    IrOperand length = ir_int32((int64_t)(image_data(importer, field).size / element->size));
    store_place(importer, field_place(importer, span.operand, type_find_field(type, "_reference")),
                scalar_value(image_data_address(importer, field)));
    store_place(importer, field_place(importer, span.operand, type_find_field(type, "_length")), scalar_value(length));
    push(importer, span);
    return true;
}

static bool initialize_array(Importer *importer, Field *field)
{
    IrBuilder *builder = &importer->builder;
    Value array = *peek(importer, 0);
    if (!array.is_exact || !array.is_non_null || !type_is_array(array.type) ||
        !holds_plain_numbers(array.type->element))
        return false;
    drop(importer, 1);
    IrOperand size = ir_binary(builder, IR_MULTIPLY, load_length(importer, array.operand),
                               ir_int64(type_component_size(array.type)));
    check(importer, IR_ABOVE, size, ir_int64((int64_t)image_data(importer, field).size), HELPER_THROW_OUT_OF_RANGE);
    IrOperand data = ir_displace(builder, array.operand, array.type->base_size - (int64_t)sizeof(ObjectHeader));
    IR_CALL_HELPER(builder, HELPER_COPY_BYTES, STORAGE_VOID, data, image_data_address(importer, field), size);
    return true;
}

/* The compiler's two uses of constant data, which would otherwise allocate a handle object each time. */
static bool use_image_data(Importer *importer, Field *field)
{
    CilInstruction next;
    Method *consumer = field->home == FIELD_IN_IMAGE ? next_core_call(importer, "RuntimeHelpers", &next) : NULL;
    bool is_used = consumer && ((!strcmp(consumer->name, "CreateSpan") && create_span(importer, consumer, field)) ||
                                (!strcmp(consumer->name, "InitializeArray") && initialize_array(importer, field)));
    if (is_used)
        skip_instruction(importer, &next);
    return is_used;
}

static void push_member_handle(Importer *importer, const char *handle_type, const void *member)
{
    const void **cell = near_allocate(sizeof(*cell));
    *cell = member;
    push_operand(importer, ir_load(&importer->builder, STORAGE_I64, ir_symbol(cell), ALIAS_RUNTIME));
    call_method(importer, core_method(handle_type, "FromIntPtr", 1));
}

void import_load_token(Importer *importer)
{
    const Scope *scope = &importer->frame->scope;
    Token token = importer->frame->instruction.token;
    TokenMeaning meaning = resolve_meaning(scope, token);
    if (meaning == TOKEN_NAMES_TYPE) {
        load_type_token(importer);
    } else if (meaning == TOKEN_NAMES_METHOD) {
        push_member_handle(importer, "System.RuntimeMethodHandle", token_method(importer, token));
    } else {
        Field *field = token_field(importer);
        if (!use_image_data(importer, field))
            push_member_handle(importer, "System.RuntimeFieldHandle", field);
    }
}

void import_size_of(Importer *importer)
{
    push_operand(importer, ir_int32(token_type(importer)->size));
}

void import_method_address(Importer *importer)
{
    const Frame *frame = importer->frame;
    Method *method = token_method(importer, frame->instruction.token);
    signature_of(importer, method);
    if (frame->instruction.op == CIL_VIRTUAL_METHOD_ADDRESS) {
        push_virtual_address(importer, method);
        return;
    }
    method = frame->prefixes.constrained ? implementation_on(importer, frame->prefixes.constrained, method)
                                         : dispatch_direct(method);
    Value address = scalar_value(method ? ir_symbol(ir_host.method_address(method)) : ir_int64(0));
    address.method = method;
    push(importer, address);
}

static Place typed_reference_field(Importer *importer, Value reference, const char *name)
{
    require(importer, reference.storage == STORAGE_STRUCT && reference.type == core.typed_reference);
    return field_place(importer, reference.operand, type_find_field(core.typed_reference, name));
}

static IrOperand handle_of_token_type(Importer *importer)
{
    Type *type = token_type(importer);
    return ir_displace(&importer->builder, ir_symbol(type), (int64_t)(type_handle(type) - (uintptr_t)type));
}

void import_typed_reference(Importer *importer)
{
    CilOp op = importer->frame->instruction.op;
    Value operand = pop(importer);
    if (op == CIL_TYPED_REFERENCE) {
        Value reference = new_struct(importer, core.typed_reference);
        store_place(importer, typed_reference_field(importer, reference, "_value"), operand);
        store_place(importer, typed_reference_field(importer, reference, "_type"),
                    scalar_value(handle_of_token_type(importer)));
        push(importer, reference);
        return;
    }
    Value handle = load_place(importer, typed_reference_field(importer, operand, "_type"));
    if (op == CIL_TYPED_REFERENCE_TYPE) {
        push(importer, handle);
        call_method(importer, core_method("System.RuntimeTypeHandle", "FromIntPtr", 1));
        return;
    }
    check(importer, IR_NOT_EQUAL, handle.operand, handle_of_token_type(importer), HELPER_THROW_WRONG_TYPE);
    push(importer, load_place(importer, typed_reference_field(importer, operand, "_value")));
}
