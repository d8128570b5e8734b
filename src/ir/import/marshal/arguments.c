/* The arguments of a call to C. Each is passed in one of a few ways, and a way has a step before the call, one after
 * it, and one that runs however the stub is left. */
#include "ir/import/marshal/arguments.h"

#define HELPERS STUB_HELPERS "StubHelpers"
#define ANY_MARSHALER STUB_HELPERS "AsAnyMarshaler"

enum { TEXT_BUFFER_SIZE = 256 };

typedef void Step(Marshaller *marshaller, const Argument *argument);

struct Passing {
    Step *before, *after, *clean_up; /* Any may be NULL. */
};

static IrOperand load_object(Marshaller *marshaller, const Argument *argument)
{
    return marshal_load(marshaller, STORAGE_REFERENCE, argument->pair.managed);
}

static void pass_word(Marshaller *marshaller, const Argument *argument, IrOperand word)
{
    marshal_store(marshaller, STORAGE_I64, argument->passed,
                  convert_implicitly(marshaller->importer, word, STORAGE_I64));
}

static void keep_alive(Marshaller *marshaller, IrOperand object)
{
    ir_emit(marshaller->builder, IR_KEEP_ALIVE, NULL, object, ir_none);
}

/* Pinned: C gets the address of the managed data itself. */

static void pin(Marshaller *marshaller, const Argument *argument, IrOperand pointer)
{
    ir_store(marshaller->builder, STORAGE_BYREF, argument->state, pointer, ALIAS_DATA)->flags = IR_VOLATILE;
}

static void unpin(Marshaller *marshaller, const Argument *argument)
{
    pin(marshaller, argument, ir_integer(STORAGE_BYREF, 0));
}

static void pin_referent(Marshaller *marshaller, const Argument *argument)
{
    pin(marshaller, argument, argument->pair.managed);
    pass_word(marshaller, argument, argument->pair.managed);
}

static void pin_object_at(Marshaller *marshaller, const Argument *argument, IrOperand object, IrOperand offset)
{
    IrBlock *end = marshal_unless_null(marshaller, object);
    pin(marshaller, argument, object);
    pass_word(marshaller, argument, ir_index(marshaller->builder, object, offset, 1));
    marshal_end(marshaller, end);
}

static void pin_contents(Marshaller *marshaller, const Argument *argument)
{
    const NativeForm *form = argument->pair.form;
    size_t offset = form->kind == FORM_TEXT     ? offsetof(String, characters)
                    : form->kind == FORM_OBJECT ? sizeof(Object)
                                                : form->type->base_size - sizeof(ObjectHeader);
    pin_object_at(marshaller, argument, load_object(marshaller, argument), ir_int64((int64_t)offset));
}

static void pin_array_with_offset(Marshaller *marshaller, const Argument *argument)
{
    const char *type = INTEROP "ArrayWithOffset";
    IrOperand value = argument->pair.managed;
    IrOperand offset = marshal_load(marshaller, STORAGE_I32, marshal_field(marshaller, value, type, "m_offset"));
    offset = ir_binary(marshaller->builder, IR_ADD, convert_implicitly(marshaller->importer, offset, STORAGE_I64),
                       ir_int64(sizeof(Array)));
    pin_object_at(marshaller, argument,
                  marshal_load(marshaller, STORAGE_REFERENCE, marshal_field(marshaller, value, type, "m_array")),
                  offset);
}

/* Copied */

static void copy_in(Marshaller *marshaller, const Argument *argument)
{
    const NativeParameter *parameter = argument->parameter;
    bool is_pointer = form_is_pointer(&parameter->form);
    if (parameter->is_in || (!parameter->is_byref && !is_pointer))
        marshal_to_native(marshaller, argument->pair);
    else if (!parameter->is_byref && parameter->form.kind != FORM_CUSTOM)
        pointer_allocate_native(marshaller, argument->pair);
}

/* A delegate's thunk is good only while the delegate lives, and a critical handle likewise. */
static void keep_contents_alive(Marshaller *marshaller, const Argument *argument)
{
    const Type *type = argument->pair.form->type;
    if (type->storage == STORAGE_REFERENCE)
        keep_alive(marshaller, load_object(marshaller, argument));
    for (uint32_t index = 0; type->storage == STORAGE_STRUCT && index < type->references.count; index++) {
        IrOperand address = ir_displace(marshaller->builder, argument->pair.managed, type->references.offsets[index]);
        keep_alive(marshaller, marshal_load(marshaller, STORAGE_REFERENCE, address));
    }
}

static void copy_out(Marshaller *marshaller, const Argument *argument)
{
    const NativeParameter *parameter = argument->parameter;
    if (parameter->is_in)
        keep_contents_alive(marshaller, argument);
    if (parameter->is_out && parameter->is_byref) {
        if (parameter->is_in)
            pointer_discard_managed(marshaller, argument->pair);
        marshal_take_count(marshaller, argument->pair, argument->neighbours);
        marshal_to_managed(marshaller, argument->pair);
    } else if (parameter->is_out && form_is_pointer(&parameter->form)) {
        pointer_fill_managed(marshaller, argument->pair);
    }
}

static void release(Marshaller *marshaller, const Argument *argument)
{
    marshal_release(marshaller, argument->pair);
}

static void point_at_copy(Marshaller *marshaller, const Argument *argument)
{
    if (!argument->parameter->is_in)
        return;
    marshal_store(marshaller, STORAGE_I64, argument->pair.native, argument->state);
    pointer_fill_native(marshaller, argument->pair);
}

/* Short UTF-8 goes in the frame. */

static void copy_text_in(Marshaller *marshaller, const Argument *argument)
{
    enum { MOST_CHARACTERS = (TEXT_BUFFER_SIZE - 1) / 3 - 1 };
    IrOperand string = load_object(marshaller, argument);
    IrBlock *end = marshal_unless_null(marshaller, string);
    IrBlock *is_long =
        marshal_unless(marshaller, IR_GREATER, load_length(marshaller->importer, string), ir_int64(MOST_CHARACTERS));
    MARSHAL_CALL(marshaller, INTEROP "Marshal", "StringToAnsiString", string, argument->state,
                 ir_int32(TEXT_BUFFER_SIZE), ir_int32(0), ir_int32(0));
    pass_word(marshaller, argument, argument->state);
    ir_jump(marshaller->builder, end);
    ir_enter_block(marshaller->builder, is_long);
    marshal_to_native(marshaller, argument->pair);
    marshal_end(marshaller, end);
}

static void release_text(Marshaller *marshaller, const Argument *argument)
{
    IrBlock *end =
        marshal_unless(marshaller, IR_EQUAL, marshal_load(marshaller, STORAGE_I64, argument->passed), argument->state);
    release(marshaller, argument);
    marshal_end(marshaller, end);
}

/* An instance of a class that is not sealed is marshalled as what it really is. */

/* Each has an overload that takes pointers, for CoreCLR's own use. */
static void call_layout_helper(Marshaller *marshaller, const char *name, const IrOperand *arguments, uint32_t count)
{
    marshal_call(marshaller, core_overload(HELPERS, name, core.object), arguments, count);
}

static void convert_instance_in(Marshaller *marshaller, const Argument *argument)
{
    const NativeForm *form = argument->pair.form;
    IrOperand object = load_object(marshaller, argument);
    IrBlock *end = marshal_unless_null(marshaller, object);
    if (form->element->is_blittable) {
        IrBlock *is_derived =
            marshal_unless(marshaller, IR_NOT_EQUAL, load_type_of(marshaller->importer, object), ir_symbol(form->type));
        pin_contents(marshaller, argument);
        ir_jump(marshaller->builder, end);
        ir_enter_block(marshaller->builder, is_derived);
    }
    Method *size_of =
        find_overload(marshaller->importer, core_type(INTEROP "Marshal"), "SizeOf", (TypeList){&core.object, 1});
    IrOperand size =
        convert_implicitly(marshaller->importer, marshal_call(marshaller, size_of, &object, 1), STORAGE_I64);
    IrOperand copy = MARSHAL_CALL(marshaller, INTEROP "NativeMemory", "AllocZeroed", size);
    marshal_store(marshaller, STORAGE_I64, argument->pair.native, copy);
    pass_word(marshaller, argument, copy);
    marshaller->uses_cleanup_list = true;
    if (argument->parameter->is_in)
        call_layout_helper(marshaller, "LayoutTypeConvertToUnmanaged",
                           (IrOperand[]){object, copy, marshaller->cleanup_list}, 3);
    marshal_end(marshaller, end);
}

static void convert_instance_out(Marshaller *marshaller, const Argument *argument)
{
    unpin(marshaller, argument);
    if (!argument->parameter->is_out)
        return;
    IrOperand copy = marshal_load(marshaller, STORAGE_I64, argument->pair.native);
    IrBlock *end = marshal_unless_null(marshaller, copy);
    call_layout_helper(marshaller, "LayoutTypeConvertToManaged", (IrOperand[]){load_object(marshaller, argument), copy},
                       2);
    marshal_end(marshaller, end);
}

static void release_instance(Marshaller *marshaller, const Argument *argument)
{
    IrOperand copy = marshal_load(marshaller, STORAGE_I64, argument->pair.native);
    IrBlock *end = marshal_unless_null(marshaller, copy);
    IrOperand object = load_object(marshaller, argument);
    MARSHAL_CALL(marshaller, INTEROP "Marshal", "DestroyStructure", copy,
                 marshal_call(marshaller, core_method("System.Object", "GetType", 0), &object, 1));
    MARSHAL_CALL(marshaller, INTEROP "NativeMemory", "Free", copy);
    marshal_end(marshaller, end);
}

/* Handles. One for C to fill is made before the call, so that nothing can fail once C has given its resource. */

static bool gives_handle(const Argument *argument)
{
    return argument->parameter->is_byref && argument->parameter->is_out;
}

static Method *handle_constructor(Importer *importer, Type *type)
{
    Method *constructor = type_find_method(type, ".ctor", 0);
    if (!constructor) {
        error_set(importer->error, ERROR_MISSING_METHOD, ".ctor");
        import_fail(importer);
    }
    return constructor;
}

static void make_handle(Marshaller *marshaller, const Argument *argument)
{
    Importer *importer = marshaller->importer;
    Type *type = argument->pair.form->type;
    if (type->attributes & TYPE_ATTRIBUTE_ABSTRACT) {
        error_set(importer->error, ERROR_MARSHAL_DIRECTIVE, "The handle that C gives cannot be of an abstract class.");
        import_fail(importer);
    }
    construct(importer, handle_constructor(importer, type));
    marshal_store_object(marshaller, argument->made_handle, pop_scalar(importer));
}

static IrOperand handle_word_of(Marshaller *marshaller, const Argument *argument, IrOperand variable)
{
    Value object = scalar_value(marshal_load(marshaller, STORAGE_REFERENCE, variable));
    return marshal_handle_word(marshaller, argument->pair.form, checked_object(marshaller->importer, object));
}

static void lend_handle(Marshaller *marshaller, const Argument *argument)
{
    if (gives_handle(argument))
        make_handle(marshaller, argument);
    else if (argument->parameter->is_byref && argument->pair.form->kind == FORM_CRITICAL_HANDLE)
        handle_constructor(marshaller->importer, argument->pair.form->type); /* CoreCLR asks for one even so. */
    bool lends = argument->parameter->is_in || !argument->parameter->is_byref;
    if (lends)
        marshal_store_object(marshaller, argument->state, load_object(marshaller, argument));
    IrOperand word =
        lends && argument->pair.form->kind == FORM_SAFE_HANDLE
            ? MARSHAL_CALL(marshaller, HELPERS, "SafeHandleAddRef", load_object(marshaller, argument),
                           argument->is_held)
            : marshal_load(marshaller, STORAGE_I64,
                           handle_word_of(marshaller, argument, lends ? argument->state : argument->made_handle));
    marshal_store(marshaller, STORAGE_I64, argument->pair.native, word);
}

static void take_handle(Marshaller *marshaller, const Argument *argument)
{
    keep_alive(marshaller, marshal_load(marshaller, STORAGE_REFERENCE, argument->state));
    if (!gives_handle(argument))
        return;
    IrOperand word = marshal_load(marshaller, STORAGE_I64, argument->pair.native);
    IrBlock *end = ir_new_block(marshaller->builder);
    if (argument->parameter->is_in)
        leave_if(marshaller->importer, IR_EQUAL, word,
                 marshal_load(marshaller, STORAGE_I64, handle_word_of(marshaller, argument, argument->state)), end);
    marshal_store(marshaller, STORAGE_I64, handle_word_of(marshaller, argument, argument->made_handle), word);
    marshal_store_object(marshaller, argument->pair.managed,
                         marshal_load(marshaller, STORAGE_REFERENCE, argument->made_handle));
    marshal_end(marshaller, end);
}

static void release_handle(Marshaller *marshaller, const Argument *argument)
{
    IrBlock *end = marshal_unless_null(marshaller, marshal_load(marshaller, STORAGE_U8, argument->is_held));
    MARSHAL_CALL(marshaller, HELPERS, "SafeHandleRelease",
                 marshal_load(marshaller, STORAGE_REFERENCE, argument->state));
    marshal_end(marshaller, end);
}

static void lend_handle_reference(Marshaller *marshaller, const Argument *argument)
{
    pass_word(marshaller, argument,
              marshal_load(marshaller, STORAGE_I64,
                           marshal_field(marshaller, argument->pair.managed, INTEROP "HandleRef", "_handle")));
}

static void let_go_of_wrapper(Marshaller *marshaller, const Argument *argument)
{
    keep_alive(marshaller,
               marshal_load(marshaller, STORAGE_REFERENCE,
                            marshal_field(marshaller, argument->pair.managed, INTEROP "HandleRef", "_wrapper")));
}

static void lend_runtime_handle(Marshaller *marshaller, const Argument *argument)
{
    pass_word(marshaller, argument,
              marshal_call(marshaller, type_find_method(argument->pair.form->type, "get_Value", 0),
                           &argument->pair.managed, 1));
}

/* AsAny: CoreLib looks at the object and converts it. */

static void convert_any_in(Marshaller *marshaller, const Argument *argument)
{
    enum { ANY_IN = 0x10000000, ANY_OUT = 0x20000000, ANY_NARROW = 0x10000 };
    const NativeParameter *parameter = argument->parameter;
    int32_t flags = (parameter->is_in ? ANY_IN : 0) | (parameter->is_out ? ANY_OUT : 0) |
                    (parameter->form.is_wide ? 0 : ANY_NARROW);
    IrOperand arguments[] = {argument->state, load_object(marshaller, argument), ir_int32(flags)};
    marshal_call(marshaller, core_method(ANY_MARSHALER, ".ctor", 2), arguments, COUNT_OF(arguments));
    pass_word(
        marshaller, argument,
        marshal_call(marshaller, core_method(ANY_MARSHALER, "ConvertToNative", 2), arguments, COUNT_OF(arguments)));
}

static void convert_any_out(Marshaller *marshaller, const Argument *argument)
{
    IrOperand pointer = marshal_load(marshaller, STORAGE_I64, argument->passed);
    marshal_call(marshaller, core_method(ANY_MARSHALER, "ConvertToManaged", 2),
                 (IrOperand[]){argument->state, load_object(marshaller, argument), pointer}, 3);
}

static void release_any(Marshaller *marshaller, const Argument *argument)
{
    IrOperand pointer = marshal_load(marshaller, STORAGE_I64, argument->passed);
    marshal_call(marshaller, core_method(ANY_MARSHALER, "ClearNative", 1), (IrOperand[]){argument->state, pointer}, 2);
}

/* Choosing the way, and making the variables that it needs */

static const Passing as_it_is = {0};
static const Passing pinned_referent = {pin_referent, unpin, NULL};
static const Passing pinned_contents = {pin_contents, unpin, NULL};
static const Passing pinned_at_offset = {pin_array_with_offset, unpin, NULL};
static const Passing copied = {copy_in, copy_out, NULL};
static const Passing copied_and_released = {copy_in, copy_out, release};
static const Passing as_pointer_to_copy = {point_at_copy, copy_out, NULL};
static const Passing as_short_text = {copy_text_in, NULL, release_text};
static const Passing as_instance = {convert_instance_in, convert_instance_out, release_instance};
static const Passing as_safe_handle = {lend_handle, take_handle, release_handle};
static const Passing as_critical_handle = {lend_handle, take_handle, NULL};
static const Passing as_handle_reference = {lend_handle_reference, let_go_of_wrapper, NULL};
static const Passing as_runtime_handle = {lend_runtime_handle, NULL, NULL};
static const Passing as_any = {convert_any_in, convert_any_out, release_any};

static const Passing *choose_by_value(const NativeForm *form)
{
    switch (form->kind) {
    case FORM_TEXT: return form->is_wide ? &pinned_contents : &as_short_text;
    case FORM_ARRAY: return form->element->kind == FORM_SAME ? &pinned_contents : NULL;
    case FORM_OBJECT:
        if (!(form->type->attributes & TYPE_ATTRIBUTE_SEALED))
            return &as_instance;
        return form->element->is_blittable ? &pinned_contents : NULL;
    default: return NULL;
    }
}

static const Passing *choose_passing(const NativeParameter *parameter)
{
    const NativeForm *form = &parameter->form;
    const Passing *special = parameter->is_byref ? NULL : choose_by_value(form);
    switch (form->kind) {
    case FORM_SAME: return parameter->is_byref ? &pinned_referent : &as_it_is;
    case FORM_SAFE_HANDLE: return &as_safe_handle;
    case FORM_CRITICAL_HANDLE: return &as_critical_handle;
    case FORM_HANDLE_REFERENCE: return &as_handle_reference;
    case FORM_ARRAY_WITH_OFFSET: return &pinned_at_offset;
    case FORM_RUNTIME_HANDLE: return &as_runtime_handle;
    case FORM_POINTED: return &as_pointer_to_copy;
    case FORM_ANY: return &as_any;
    default: return special ? special : form_owns_memory(form) ? &copied_and_released : &copied;
    }
}

static void make_state(Marshaller *marshaller, Argument *argument)
{
    const Passing *passing = argument->passing;
    if (passing->after == unpin || passing == &as_instance) {
        argument->state = marshal_new_variable(marshaller, type_byref_to(core.uint8));
        argument->state.variable->is_pinned = true;
    } else if (passing == &as_short_text) {
        argument->state = ir_address_of(
            ir_new_memory(marshaller->importer->function, marshal_room_for(marshaller, TEXT_BUFFER_SIZE)));
    } else if (passing == &as_pointer_to_copy) {
        argument->state = marshal_new_native(marshaller, argument->pair.form->element->size);
    } else if (passing == &as_any) {
        argument->state = marshal_new_variable(marshaller, core_type(ANY_MARSHALER));
    } else if (passing->before == lend_handle) {
        argument->state = marshal_new_variable(marshaller, core.object);
    }
    if (passing->before == lend_handle) {
        argument->made_handle = marshal_new_variable(marshaller, core.object);
        argument->is_held = marshal_new_variable(marshaller, core.boolean);
    }
}

Argument argument_declare(Marshaller *marshaller, const NativeParameter *parameter, IrOperand managed,
                          const Pair *neighbours)
{
    Argument argument = {parameter, choose_passing(parameter), marshal_new_pair(marshaller, parameter),
                         .neighbours = neighbours};
    argument.pair.managed = managed;
    bool is_in_place = argument.passing == &as_it_is || argument.passing == &pinned_referent;
    argument.pair.native = argument.passed =
        is_in_place ? managed : marshal_new_native(marshaller, parameter->form.size);
    if (parameter->is_byref || argument.passing == &as_instance)
        argument.passed = marshal_new_native(marshaller, sizeof(void *));
    if (parameter->is_byref && !is_in_place)
        pass_word(marshaller, &argument, argument.pair.native);
    make_state(marshaller, &argument);
    return argument;
}

bool argument_needs_clean_up(const Argument *argument)
{
    return argument->passing->clean_up || argument->pair.form->kind == FORM_STRUCTURE || argument->pair.form->element;
}

void argument_emit(Marshaller *marshaller, const Argument *argument, Moment moment)
{
    const Passing *passing = argument->passing;
    Step *step = moment == MOMENT_BEFORE  ? passing->before
                 : moment == MOMENT_AFTER ? passing->after
                                          : passing->clean_up;
    if (step)
        step(marshaller, argument);
}
