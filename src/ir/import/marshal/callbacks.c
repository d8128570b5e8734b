/* Calls from C: to a delegate, or to a static method that takes or returns more than numbers and pointers.
 * The stub declares no parameters of its own, and makes those of its plan. C keeps what it passes by value. */
#include "ir/import/marshal/marshaller.h"
#include "types/names.h"

typedef struct {
    Marshaller marshaller;
    NativeSignature signature;
    CCall plan;
    Pair *pairs, result;
    IrOperand key;
} Callback;

static void receive_pieces(Callback *callback)
{
    Marshaller *marshaller = &callback->marshaller;
    IrFunction *function = marshaller->importer->function;
    for (const CPiece *piece = callback->plan.pieces; piece < callback->plan.pieces + callback->plan.piece_count;
         piece++) {
        IrVariable *variable = ir_new_variable(function, storage_widened(piece->storage));
        VECTOR_PUSH_IN(function->arena, &function->parameters, variable);
        if (piece->parameter == PIECE_KEY)
            callback->key = ir_variable(variable);
        else if (piece->parameter == PIECE_RESULT_ADDRESS)
            callback->result.native = ir_variable(variable);
        else if (piece->parameter != PIECE_OF_NOTHING)
            marshal_store(marshaller, piece->storage,
                          ir_displace(marshaller->builder, callback->pairs[piece->parameter].native, piece->offset),
                          ir_variable(variable));
    }
}

static Pair declare(Marshaller *marshaller, const NativeParameter *parameter)
{
    FormKind kind = parameter->form.kind;
    if ((kind >= FORM_SAFE_HANDLE && kind <= FORM_ARRAY_WITH_OFFSET) || kind == FORM_ANY) {
        error_set(marshaller->importer->error, ERROR_MARSHAL_DIRECTIVE,
                  "Handles, ArrayWithOffset and AsAny cannot be marshaled from unmanaged to managed.");
        import_fail(marshaller->importer);
    }
    Pair pair = marshal_new_pair(marshaller, parameter);
    pair.native = marshal_new_native(marshaller, native_passed_form(parameter).size);
    if (kind != FORM_SAME)
        pair.managed = marshal_new_variable(marshaller, parameter->form.type);
    return pair;
}

static void receive_arguments(Callback *callback)
{
    Marshaller *marshaller = &callback->marshaller;
    const NativeSignature *signature = &callback->signature;
    callback->pairs = ARENA_ARRAY(marshaller->importer->arena, Pair, signature->count);
    for (uint32_t index = 0; index < signature->count; index++)
        callback->pairs[index] = declare(marshaller, &signature->parameters[index]);
    if (signature->result.form.type)
        callback->result = declare(marshaller, &signature->result);
    receive_pieces(callback);
    for (uint32_t index = 0; index < signature->count; index++) {
        Pair *pair = &callback->pairs[index];
        if (signature->parameters[index].is_byref)
            pair->native = marshal_load(marshaller, STORAGE_I64, pair->native);
        if (pair->form->kind == FORM_SAME)
            pair->managed = pair->native;
    }
}

static void convert_in(Callback *callback, const NativeParameter *parameter, Pair pair)
{
    Marshaller *marshaller = &callback->marshaller;
    if (pair.form->kind == FORM_SAME || (parameter->is_byref && !parameter->is_in))
        return;
    marshal_take_count(marshaller, pair, callback->pairs);
    if (parameter->is_in || !form_is_pointer(pair.form))
        marshal_to_managed(marshaller, pair);
    else
        pointer_allocate_managed(marshaller, pair);
}

static void convert_out(Marshaller *marshaller, const NativeParameter *parameter, Pair pair)
{
    if (pair.form->kind == FORM_SAME || !parameter->is_out)
        return;
    if (parameter->is_byref && parameter->is_in)
        marshal_release(marshaller, pair);
    if (parameter->is_byref)
        marshal_to_native(marshaller, pair);
    else if (form_is_pointer(pair.form))
        pointer_fill_native(marshaller, pair);
}

/* The key is the address of a word that has the address of a weak reference. */
static IrOperand load_delegate(Callback *callback, const Type *type)
{
    Marshaller *marshaller = &callback->marshaller;
    IrOperand delegate =
        marshal_load(marshaller, STORAGE_REFERENCE, marshal_load(marshaller, STORAGE_I64, callback->key));
    IrBlock *end = marshal_unless(marshaller, IR_NOT_EQUAL, delegate, ir_null());
    char *name = type_name(type),
         *message = text_printf("A callback was made on a garbage collected delegate of type '%s'.", name);
    marshal_throw(marshaller, ERROR_INVALID_OPERATION, message);
    free(message);
    free(name);
    marshal_end(marshaller, end);
    return delegate;
}

static void call_target(Callback *callback, Method *target)
{
    Importer *importer = callback->marshaller.importer;
    const NativeSignature *signature = &callback->signature;
    if (!method_is_static(target))
        push_address(importer, load_delegate(callback, target->owner));
    for (uint32_t index = 0; index < signature->count; index++)
        convert_in(callback, &signature->parameters[index], callback->pairs[index]);
    for (uint32_t index = 0; index < signature->count; index++) {
        Pair pair = callback->pairs[index];
        if (signature->parameters[index].is_byref)
            push_address(importer, pair.managed);
        else
            push(importer, load_place(importer, (Place){pair.form->type, pair.managed, ALIAS_DATA, true}));
    }
    call_method(importer, target);
}

static void deliver_result(Callback *callback)
{
    Importer *importer = callback->marshaller.importer;
    Pair result = callback->result;
    bool is_same = result.form->kind == FORM_SAME;
    store_place(importer, (Place){result.form->type, is_same ? result.native : result.managed, ALIAS_DATA, true},
                pop(importer));
    if (!is_same)
        marshal_to_native(&callback->marshaller, result);
}

static void return_to_c(Callback *callback)
{
    Marshaller *marshaller = &callback->marshaller;
    IrOperand words[2] = {ir_none, ir_none};
    for (uint32_t word = 0; word < COUNT_OF(words) && callback->plan.results[word] != STORAGE_VOID; word++) {
        Storage storage = callback->plan.results[word];
        marshaller->importer->function->results[word] = storage_widened(storage);
        IrOperand address = ir_displace(marshaller->builder, callback->result.native, (int64_t)sizeof(int64_t) * word);
        words[word] = callback->plan.has_result_address ? address : marshal_load(marshaller, storage, address);
    }
    ir_emit(marshaller->builder, IR_RETURN, NULL, words[0], words[1]);
}

static void check_unconverted(Importer *importer, const NativeSignature *signature)
{
    for (uint32_t index = 0; index <= signature->count; index++) {
        const NativeParameter *parameter =
            index < signature->count ? &signature->parameters[index] : &signature->result;
        if (parameter->is_byref || parameter->form.kind != FORM_SAME) {
            error_set(importer->error, ERROR_INVALID_PROGRAM,
                      "Non-blittable parameter types are invalid for UnmanagedCallersOnly methods.");
            import_fail(importer);
        }
    }
}

void emit_callback(Importer *importer, Method *target)
{
    Callback callback = {.marshaller = marshaller_start(importer, target)};
    const NativeSignature *signature = &callback.signature;
    if (!native_signature_of_method(target, importer->arena, &callback.signature, importer->error))
        import_fail(importer);
    if (method_is_unmanaged_callers_only(target))
        check_unconverted(importer, signature);
    callback.plan = ir_host.plan_c_call(importer->arena, signature, !method_is_static(target));
    receive_arguments(&callback);
    call_target(&callback, target);
    if (callback.result.form)
        deliver_result(&callback);
    for (uint32_t index = 0; index < signature->count; index++) {
        convert_out(&callback.marshaller, &signature->parameters[index], callback.pairs[index]);
        pointer_discard_managed(&callback.marshaller, callback.pairs[index]);
    }
    return_to_c(&callback);
}
