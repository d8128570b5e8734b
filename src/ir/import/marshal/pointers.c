/* The forms that C gets as a pointer to memory from malloc(). Text is converted as it is allocated; the others are
 * filled in a second step, which an [Out] parameter has only on the way back. */
#include "ir/import/marshal/marshaller.h"

#define MARSHAL INTEROP "Marshal"
#define BUILDER "System.Text.StringBuilder"
#define CUSTOM STUB_HELPERS "MngdRefCustomMarshaler"

enum { MOST_BYTES_PER_CHARACTER = 3 };

static IrOperand allocate(Marshaller *marshaller, IrOperand count, uint32_t size)
{
    return MARSHAL_CALL(marshaller, INTEROP "NativeMemory", "AllocZeroed", count, ir_int64(size));
}

static IrOperand custom_marshaler(Marshaller *marshaller, Pair pair)
{
    return MARSHAL_CALL(marshaller, STUB_HELPERS "StubHelpers", "CreateCustomMarshaler",
                        ir_symbol(marshaller->declaration), ir_int32(pair.row), ir_int64(0));
}

static void call_custom(Marshaller *marshaller, Pair pair, const char *name)
{
    MARSHAL_CALL(marshaller, CUSTOM, name, custom_marshaler(marshaller, pair), pair.managed, pair.native);
}

static IrOperand call_builder(Marshaller *marshaller, const char *name, const IrOperand *arguments, uint32_t count)
{
    return marshal_call(marshaller, core_method(BUILDER, name, (int)count - 1), arguments, count);
}

static IrOperand new_text(Marshaller *marshaller, const NativeForm *form, IrOperand string)
{
    if (form->kind == FORM_TEXT)
        return MARSHAL_CALL(marshaller, MARSHAL, form->is_wide ? "StringToCoTaskMemUni" : "StringToCoTaskMemUTF8",
                            string);
    if (form->is_wide)
        return MARSHAL_CALL(marshaller, MARSHAL, "StringToBSTR", string);
    return MARSHAL_CALL(marshaller, STUB_HELPERS "AnsiBSTRMarshaler", "ConvertToNative", ir_int32(0), string);
}

static IrOperand new_string(Marshaller *marshaller, const NativeForm *form, IrOperand text)
{
    bool is_counted = form->kind == FORM_COUNTED_TEXT;
    return MARSHAL_CALL(marshaller, MARSHAL,
                        !form->is_wide ? "PtrToStringUTF8"
                        : is_counted   ? "PtrToStringBSTR"
                                       : "PtrToStringUni",
                        text);
}

/* C may fill the whole capacity and end it, and one more zero stops it being read further. */
static IrOperand new_builder_buffer(Marshaller *marshaller, const NativeForm *form, IrOperand builder)
{
    IrOperand capacity = call_builder(marshaller, "get_Capacity", &builder, 1);
    IrOperand count = ir_binary(marshaller->builder, IR_ADD,
                                convert_implicitly(marshaller->importer, capacity, STORAGE_I64), ir_int64(2));
    return allocate(marshaller, count, form->is_wide ? sizeof(uint16_t) : MOST_BYTES_PER_CHARACTER);
}

static IrOperand new_native(Marshaller *marshaller, Pair pair, IrOperand object)
{
    const NativeForm *form = pair.form;
    if (form->kind == FORM_TEXT_BUILDER)
        return new_builder_buffer(marshaller, form, object);
    if (form->kind == FORM_OBJECT)
        return allocate(marshaller, ir_int64(1), form->element->size);
    if (form->kind != FORM_ARRAY)
        return new_text(marshaller, form, object);
    IrOperand length = load_length(marshaller->importer, object);
    marshal_store(marshaller, STORAGE_I64, pair.count, length);
    return allocate(marshaller, length,
                    form->element->kind == FORM_NARROW_CHARACTER ? MOST_BYTES_PER_CHARACTER : form->element->size);
}

void pointer_allocate_native(Marshaller *marshaller, Pair pair)
{
    if (pair.form->kind == FORM_CUSTOM) {
        call_custom(marshaller, pair, "ConvertContentsToNative");
    } else if (pair.form->kind == FORM_POINTED) {
        marshal_store(marshaller, STORAGE_I64, pair.native,
                      allocate(marshaller, ir_int64(1), pair.form->element->size));
    } else {
        IrOperand object = marshal_load(marshaller, STORAGE_REFERENCE, pair.managed);
        marshal_store(marshaller, STORAGE_I64, pair.native, ir_int64(0));
        IrBlock *end = marshal_unless_null(marshaller, object);
        marshal_store(marshaller, STORAGE_I64, pair.native, new_native(marshaller, pair, object));
        marshal_end(marshaller, end);
    }
}

static IrOperand new_builder(Marshaller *marshaller, const NativeForm *form, IrOperand text)
{
    Importer *importer = marshaller->importer;
    push_operand(importer, MARSHAL_CALL(marshaller, "System.String", form->is_wide ? "wcslen" : "strlen", text));
    construct(importer, find_overload(importer, form->type, ".ctor", (TypeList){&core.int32, 1}));
    return pop_scalar(importer);
}

static IrOperand new_managed(Marshaller *marshaller, Pair pair, IrOperand pointer)
{
    const NativeForm *form = pair.form;
    switch (form->kind) {
    case FORM_TEXT_BUILDER: return new_builder(marshaller, form, pointer);
    case FORM_OBJECT: return new_object(marshaller->importer, form->type);
    case FORM_ARRAY:
        if (form->type->kind == ELEMENT_VECTOR)
            return new_vector(marshaller->importer, form->type, marshal_load(marshaller, STORAGE_I64, pair.count));
        marshal_throw(marshaller, ERROR_MARSHAL_DIRECTIVE, "An array with several dimensions cannot be made from C's.");
        return ir_null();
    default: return new_string(marshaller, form, pointer);
    }
}

void pointer_allocate_managed(Marshaller *marshaller, Pair pair)
{
    if (pair.form->kind == FORM_POINTED || pair.form->kind == FORM_CUSTOM)
        return;
    IrOperand pointer = marshal_load(marshaller, STORAGE_I64, pair.native);
    marshal_store_object(marshaller, pair.managed, ir_null());
    IrBlock *end = marshal_unless_null(marshaller, pointer);
    marshal_store_object(marshaller, pair.managed, new_managed(marshaller, pair, pointer));
    marshal_end(marshaller, end);
}

static void builder_to_native(Marshaller *marshaller, const NativeForm *form, IrOperand builder, IrOperand text)
{
    if (!form->is_wide) {
        MARSHAL_CALL(marshaller, STUB_HELPERS "UTF8BufferMarshaler", "ConvertToNative", builder, text, ir_int32(0));
        return;
    }
    IrOperand length = call_builder(marshaller, "get_Length", &builder, 1);
    call_builder(marshaller, "InternalCopy", (IrOperand[]){builder, text, length}, 3);
    IrOperand end = ir_index(marshaller->builder, text, convert_implicitly(marshaller->importer, length, STORAGE_I64),
                             sizeof(uint16_t));
    marshal_store(marshaller, STORAGE_U16, end, ir_int32(0));
}

static void builder_to_managed(Marshaller *marshaller, const NativeForm *form, IrOperand builder, IrOperand text)
{
    IrOperand length = MARSHAL_CALL(marshaller, "System.String", form->is_wide ? "wcslen" : "strlen", text);
    call_builder(marshaller, form->is_wide ? "ReplaceBufferInternal" : "ReplaceBufferAnsiInternal",
                 (IrOperand[]){builder, text, length}, 3);
}

static void fill_object(Marshaller *marshaller, Conversion *convert, const NativeForm *form, IrOperand object,
                        IrOperand pointer)
{
    if (form->kind == FORM_TEXT_BUILDER)
        (convert == marshal_to_native ? builder_to_native : builder_to_managed)(marshaller, form, object, pointer);
    else if (form->kind == FORM_OBJECT)
        convert(marshaller,
                (Pair){form->element, ir_displace(marshaller->builder, object, sizeof(Object)), .native = pointer});
    else
        marshal_elements(marshaller, convert, (Pair){form, .native = pointer}, object,
                         load_length(marshaller->importer, object));
}

static void fill(Marshaller *marshaller, Conversion *convert, Pair pair)
{
    const NativeForm *form = pair.form;
    if (form->kind == FORM_TEXT || form->kind == FORM_COUNTED_TEXT || form->kind == FORM_CUSTOM)
        return;
    IrOperand pointer = marshal_load(marshaller, STORAGE_I64, pair.native);
    IrBlock *end = marshal_unless_null(marshaller, pointer);
    if (form->kind == FORM_POINTED)
        convert(marshaller, (Pair){form->element, pair.managed, .native = pointer});
    else
        fill_object(marshaller, convert, form, marshal_load(marshaller, STORAGE_REFERENCE, pair.managed), pointer);
    marshal_end(marshaller, end);
}

void pointer_fill_native(Marshaller *marshaller, Pair pair)
{
    fill(marshaller, marshal_to_native, pair);
}

void pointer_fill_managed(Marshaller *marshaller, Pair pair)
{
    if (pair.form->kind == FORM_CUSTOM)
        call_custom(marshaller, pair, "ConvertContentsToManaged");
    fill(marshaller, marshal_to_managed, pair);
}

void pointer_discard_managed(Marshaller *marshaller, Pair pair)
{
    if (pair.form->kind == FORM_CUSTOM)
        call_custom(marshaller, pair, "ClearManaged");
}

/* The pointer is cleared, since fields of an explicit layout may share it. */
void pointer_release(Marshaller *marshaller, Pair pair)
{
    const NativeForm *form = pair.form;
    if (form->kind == FORM_POINTED)
        return;
    IrOperand pointer = marshal_load(marshaller, STORAGE_I64, pair.native);
    IrBlock *end = marshal_unless_null(marshaller, pointer);
    Pair contents = {form->element, .native = pointer};
    if (form->kind == FORM_ARRAY)
        marshal_each(marshaller, marshal_release, contents, marshal_load(marshaller, STORAGE_I64, pair.count));
    else if (form->element)
        marshal_release(marshaller, contents);
    if (form->kind == FORM_CUSTOM)
        call_custom(marshaller, pair, "ClearNative");
    else
        MARSHAL_CALL(marshaller, MARSHAL, form->kind == FORM_COUNTED_TEXT ? "FreeBSTR" : "FreeCoTaskMem", pointer);
    marshal_store(marshaller, STORAGE_I64, pair.native, ir_int64(0));
    marshal_end(marshaller, end);
}
