/* Converting a value of any form to C's and back. CoreLib has the routines for text, dates and handles. */
#include "ir/import/marshal/marshaller.h"

#define MARSHAL INTEROP "Marshal"

static Place managed_place(Pair pair)
{
    return (Place){pair.form->type, pair.managed, ALIAS_DATA, false};
}

static Place native_place(Pair pair)
{
    return (Place){pair.form->type, pair.native, ALIAS_DATA, true};
}

static Storage boolean_storage(const NativeForm *form)
{
    return form->size == 1 ? STORAGE_U8 : STORAGE_I32;
}

/* Structures and arrays */

static void each_member(Marshaller *marshaller, Conversion *convert, Pair pair)
{
    const NativeForm *form = pair.form;
    for (const NativeMember *member = form->members; member < form->members + form->member_count; member++) {
        Pair part = {&member->form, .native = ir_displace(marshaller->builder, pair.native, member->native_offset)};
        if (convert != marshal_release)
            part.managed = ir_displace(marshaller->builder, pair.managed, member->managed_offset);
        convert(marshaller, part);
    }
}

static void copy_elements(Marshaller *marshaller, IrOperand destination, IrOperand source, IrOperand count,
                          uint32_t size)
{
    IrOperand bytes = ir_binary(marshaller->builder, IR_MULTIPLY, count, ir_int64(size));
    IR_CALL_HELPER(marshaller->builder, HELPER_COPY_BYTES, STORAGE_VOID, destination, source, bytes);
}

static void loop_over(Marshaller *marshaller, Conversion *convert, Pair first, IrOperand count)
{
    IrBuilder *builder = marshaller->builder;
    IrVariable *index = ir_new_variable(marshaller->importer->function, STORAGE_I64);
    IrBlock *loop = ir_new_block(builder);
    ir_move(builder, index, ir_int64(0));
    join(marshaller->importer, loop);
    IrBlock *end = marshal_unless(marshaller, IR_GREATER_OR_EQUAL, ir_variable(index), count);
    Pair element = {first.form, .native = ir_index(builder, first.native, ir_variable(index), first.form->size)};
    if (convert != marshal_release)
        element.managed = ir_index(builder, first.managed, ir_variable(index), first.form->type->size);
    convert(marshaller, element);
    ir_move(builder, index, ir_binary(builder, IR_ADD, ir_variable(index), ir_int64(1)));
    ir_jump(builder, loop);
    ir_enter_block(builder, end);
}

void marshal_each(Marshaller *marshaller, Conversion *convert, Pair first, IrOperand count)
{
    if (convert == marshal_release && !form_owns_memory(first.form))
        return;
    if (first.form->kind != FORM_SAME)
        loop_over(marshaller, convert, first, count);
    else if (convert == marshal_to_native)
        copy_elements(marshaller, first.native, first.managed, count, first.form->size);
    else
        copy_elements(marshaller, first.managed, first.native, count, first.form->size);
}

/* Narrow characters are converted together, as UTF-8, so a native array that is not fixed has room for more bytes. */
static void convert_characters(Marshaller *marshaller, Conversion *convert, Pair pair, IrOperand array, IrOperand count)
{
    Type *off = core_type(STUB_HELPERS "IMarshalerOption+DisabledOption");
    Type *is_fixed =
        pair.form->kind == FORM_FIXED_ARRAY ? core_type(STUB_HELPERS "IMarshalerOption+EnabledOption") : off;
    Type *type = loaded_type(marshaller->importer, type_instantiate(core_type(STUB_HELPERS "AnsiCharArrayMarshaler`3"),
                                                                    (TypeList){(Type *[]){off, off, is_fixed}, 3}));
    const char *name = convert == marshal_to_native ? "ConvertContentsToUnmanaged" : "ConvertContentsToManaged";
    marshal_call(marshaller, type_find_method(type, name, 3), (IrOperand[]){array, pair.native, count}, 3);
}

void marshal_elements(Marshaller *marshaller, Conversion *convert, Pair pair, IrOperand array, IrOperand count)
{
    const NativeForm *form = pair.form;
    if (form->element->kind == FORM_NARROW_CHARACTER) {
        convert_characters(marshaller, convert, pair, array, count);
        return;
    }
    IrOperand elements =
        ir_displace(marshaller->builder, array, (int64_t)(form->type->base_size - sizeof(ObjectHeader)));
    marshal_each(marshaller, convert, (Pair){form->element, elements, .native = pair.native}, count);
}

/* What lies in place of a reference: an object's fields, or an array's elements. */
static void convert_embedded(Marshaller *marshaller, Conversion *convert, Pair pair, IrOperand object)
{
    const NativeForm *form = pair.form;
    if (form->kind == FORM_INNER_OBJECT)
        convert(marshaller,
                (Pair){form->element, ir_displace(marshaller->builder, object, sizeof(Object)), .native = pair.native});
    else
        marshal_elements(marshaller, convert, pair, object, ir_int64(form->count));
}

static void embedded_to_native(Marshaller *marshaller, Pair pair)
{
    IR_CALL_HELPER(marshaller->builder, HELPER_FILL_BYTES, STORAGE_VOID, pair.native, ir_int32(0),
                   ir_int64(pair.form->size));
    IrOperand object = marshal_load(marshaller, STORAGE_REFERENCE, pair.managed);
    IrBlock *end = marshal_unless_null(marshaller, object);
    if (pair.form->kind == FORM_FIXED_ARRAY) {
        IrOperand length = load_length(marshaller->importer, object);
        IrBlock *fits = marshal_unless(marshaller, IR_GREATER_OR_EQUAL, length, ir_int64(pair.form->count));
        marshal_throw(marshaller, ERROR_ARGUMENT,
                      "Type could not be marshaled because the length of an embedded array instance does not match "
                      "the declared length in the layout.");
        marshal_end(marshaller, fits);
    }
    convert_embedded(marshaller, marshal_to_native, pair, object);
    marshal_end(marshaller, end);
}

static void embedded_to_managed(Marshaller *marshaller, Pair pair)
{
    const NativeForm *form = pair.form;
    IrOperand object = form->kind == FORM_INNER_OBJECT
                           ? new_object(marshaller->importer, form->type)
                           : new_vector(marshaller->importer, form->type, ir_int64(form->count));
    marshal_store_object(marshaller, pair.managed, object);
    convert_embedded(marshaller, marshal_to_managed, pair, object);
}

/* Text that lies in place */

static void fixed_text_to_native(Marshaller *marshaller, Pair pair)
{
    IrOperand text = marshal_load(marshaller, STORAGE_REFERENCE, pair.managed), count = ir_int32(pair.form->count);
    if (pair.form->is_wide)
        MARSHAL_CALL(marshaller, STUB_HELPERS "FixedWSTRMarshaler", "ConvertToNative", text, pair.native, count);
    else
        MARSHAL_CALL(marshaller, STUB_HELPERS "CSTRMarshaler", "ConvertFixedToNative", ir_int32(0), text, pair.native,
                     count);
}

static IrOperand fixed_text_from_native(Marshaller *marshaller, Pair pair)
{
    IrOperand count = ir_int32(pair.form->count);
    if (pair.form->is_wide)
        return MARSHAL_CALL(marshaller, STUB_HELPERS "FixedWSTRMarshaler", "ConvertToManaged", pair.native, count);
    return MARSHAL_CALL(marshaller, STUB_HELPERS "CSTRMarshaler", "ConvertFixedToManaged", pair.native, count);
}

/* Delegates and handles */

static void delegate_to_native(Marshaller *marshaller, Pair pair)
{
    IrOperand delegate = marshal_load(marshaller, STORAGE_REFERENCE, pair.managed);
    marshal_store(marshaller, STORAGE_I64, pair.native, ir_int64(0));
    IrBlock *end = marshal_unless_null(marshaller, delegate);
    Method *convert = find_overload(marshaller->importer, core_type(MARSHAL), "GetFunctionPointerForDelegateInternal",
                                    (TypeList){&core.multicast_delegate->parent, 1});
    marshal_store(marshaller, STORAGE_I64, pair.native, marshal_call(marshaller, convert, &delegate, 1));
    marshal_end(marshaller, end);
}

static void delegate_to_managed(Marshaller *marshaller, Pair pair)
{
    IrOperand function = marshal_load(marshaller, STORAGE_I64, pair.native);
    marshal_store_object(marshaller, pair.managed, ir_null());
    IrBlock *end = marshal_unless_null(marshaller, function);
    marshal_store_object(marshaller, pair.managed,
                         MARSHAL_CALL(marshaller, MARSHAL, "GetDelegateForFunctionPointerInternal", function,
                                      type_object_value(pair.form->type).operand));
    marshal_end(marshaller, end);
}

IrOperand marshal_handle_word(Marshaller *marshaller, const NativeForm *form, IrOperand object)
{
    return marshal_field(marshaller, object,
                         form->kind == FORM_SAFE_HANDLE ? INTEROP "SafeHandle" : INTEROP "CriticalHandle", "handle");
}

static IrOperand load_handle(Marshaller *marshaller, Pair pair)
{
    Value object = scalar_value(marshal_load(marshaller, STORAGE_REFERENCE, pair.managed));
    return marshal_load(marshaller, STORAGE_I64,
                        marshal_handle_word(marshaller, pair.form, checked_object(marshaller->importer, object)));
}

static IrOperand handle_field_for_native(Marshaller *marshaller, Pair pair)
{
    if (pair.form->kind == FORM_CRITICAL_HANDLE)
        return load_handle(marshaller, pair);
    IrOperand object = marshal_load(marshaller, STORAGE_REFERENCE, pair.managed);
    marshaller->uses_cleanup_list = true;
    return MARSHAL_CALL(marshaller, STUB_HELPERS "HandleMarshaler", "ConvertSafeHandleToNative", object,
                        marshaller->cleanup_list);
}

/* There is no way to make a handle for a field, so C must leave it as it was. */
static void check_handle_field(Marshaller *marshaller, Pair pair)
{
    IrBlock *end = ir_new_block(marshaller->builder);
    IrBlock *changed = marshal_unless_null(marshaller, marshal_load(marshaller, STORAGE_REFERENCE, pair.managed));
    leave_if(marshaller->importer, IR_EQUAL, load_handle(marshaller, pair),
             marshal_load(marshaller, STORAGE_I64, pair.native), end);
    marshal_end(marshaller, changed);
    const char *thrower =
        pair.form->kind == FORM_SAFE_HANDLE ? "ThrowSafeHandleFieldChanged" : "ThrowCriticalHandleFieldChanged";
    marshal_call(marshaller, core_method(STUB_HELPERS "HandleMarshaler", thrower, 0), NULL, 0);
    marshal_end(marshaller, end);
}

/* The three operations */

static IrOperand convert_struct(Marshaller *marshaller, Pair pair, const char *type, const char *name)
{
    push(marshaller->importer, load_place(marshaller->importer, managed_place(pair)));
    return marshal_call(marshaller, core_method(type, name, 1), NULL, 0);
}

static IrOperand test_truth(Marshaller *marshaller, Storage storage, IrOperand address)
{
    return ir_compare(marshaller->builder, IR_NOT_EQUAL, marshal_load(marshaller, storage, address), ir_int32(0));
}

void marshal_to_native(Marshaller *marshaller, Pair pair)
{
    Importer *importer = marshaller->importer;
    IrOperand native = pair.native, no = ir_int32(0);
    switch (pair.form->kind) {
    case FORM_SAME: store_place(importer, native_place(pair), load_place(importer, managed_place(pair))); break;
    case FORM_BOOLEAN:
        marshal_store(marshaller, boolean_storage(pair.form), native, test_truth(marshaller, STORAGE_U8, pair.managed));
        break;
    case FORM_NARROW_CHARACTER:
        marshal_store(marshaller, STORAGE_U8, native,
                      MARSHAL_CALL(marshaller, STUB_HELPERS "AnsiCharMarshaler", "ConvertToNative",
                                   marshal_load(marshaller, STORAGE_U16, pair.managed), no, no));
        break;
    case FORM_DATE:
        marshal_store(marshaller, STORAGE_F64, native,
                      convert_struct(marshaller, pair, STUB_HELPERS "DateMarshaler", "ConvertToNative"));
        break;
    case FORM_CURRENCY:
        marshal_store(marshaller, STORAGE_I64, native,
                      convert_struct(marshaller, pair, "System.Decimal", "ToOACurrency"));
        break;
    case FORM_STRUCTURE: each_member(marshaller, marshal_to_native, pair); break;
    case FORM_INNER_OBJECT:
    case FORM_FIXED_ARRAY: embedded_to_native(marshaller, pair); break;
    case FORM_FIXED_TEXT: fixed_text_to_native(marshaller, pair); break;
    case FORM_DELEGATE: delegate_to_native(marshaller, pair); break;
    case FORM_SAFE_HANDLE:
    case FORM_CRITICAL_HANDLE:
        marshal_store(marshaller, STORAGE_I64, native, handle_field_for_native(marshaller, pair));
        break;
    default: pointer_allocate_native(marshaller, pair); pointer_fill_native(marshaller, pair);
    }
}

/* A DateTime of no particular kind is just its ticks. */
void marshal_to_managed(Marshaller *marshaller, Pair pair)
{
    Importer *importer = marshaller->importer;
    IrOperand managed = pair.managed, native = pair.native;
    switch (pair.form->kind) {
    case FORM_SAME: store_place(importer, managed_place(pair), load_place(importer, native_place(pair))); break;
    case FORM_BOOLEAN:
        marshal_store(marshaller, STORAGE_U8, managed, test_truth(marshaller, boolean_storage(pair.form), native));
        break;
    case FORM_NARROW_CHARACTER:
        marshal_store(marshaller, STORAGE_U16, managed,
                      MARSHAL_CALL(marshaller, STUB_HELPERS "AnsiCharMarshaler", "ConvertToManaged",
                                   marshal_load(marshaller, STORAGE_U8, native)));
        break;
    case FORM_DATE:
        marshal_store(marshaller, STORAGE_I64, managed,
                      MARSHAL_CALL(marshaller, STUB_HELPERS "DateMarshaler", "ConvertToManaged",
                                   marshal_load(marshaller, STORAGE_F64, native)));
        break;
    case FORM_CURRENCY:
        store_place(importer, managed_place(pair),
                    typed_value(pair.form->type, MARSHAL_CALL(marshaller, "System.Decimal", "FromOACurrency",
                                                              marshal_load(marshaller, STORAGE_I64, native))));
        break;
    case FORM_STRUCTURE: each_member(marshaller, marshal_to_managed, pair); break;
    case FORM_INNER_OBJECT:
    case FORM_FIXED_ARRAY: embedded_to_managed(marshaller, pair); break;
    case FORM_FIXED_TEXT: marshal_store_object(marshaller, managed, fixed_text_from_native(marshaller, pair)); break;
    case FORM_DELEGATE: delegate_to_managed(marshaller, pair); break;
    case FORM_SAFE_HANDLE:
    case FORM_CRITICAL_HANDLE: check_handle_field(marshaller, pair); break;
    default: pointer_allocate_managed(marshaller, pair); pointer_fill_managed(marshaller, pair);
    }
}

bool form_owns_memory(const NativeForm *form)
{
    for (uint32_t index = 0; index < form->member_count; index++)
        if (form_owns_memory(&form->members[index].form))
            return true;
    return form_is_pointer(form) || (form->element && form_owns_memory(form->element));
}

void marshal_release(Marshaller *marshaller, Pair pair)
{
    const NativeForm *form = pair.form;
    if (form_is_pointer(form))
        pointer_release(marshaller, pair);
    else if (form->kind == FORM_STRUCTURE)
        each_member(marshaller, marshal_release, pair);
    else if (form->kind == FORM_INNER_OBJECT)
        marshal_release(marshaller, (Pair){form->element, .native = pair.native});
    else if (form->kind == FORM_FIXED_ARRAY)
        marshal_each(marshaller, marshal_release, (Pair){form->element, .native = pair.native}, ir_int64(form->count));
}
