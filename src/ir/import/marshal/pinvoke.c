/* Calls to C: by P/Invoke, through a function pointer, or through a delegate that stands for one. */
#include "ir/import/marshal/arguments.h"
#include "ir/stubs.h"
#include "types/assembly.h"

#include <string.h>

typedef struct {
    Marshaller marshaller;
    const NativeSignature *signature;
    CallTarget target;
    CCall plan;
    Argument *arguments; /* The result comes last, as if it were an `out` parameter. */
    uint32_t count;
    NativeParameter result;
} Call;

static const Argument *result_of(const Call *call)
{
    return &call->arguments[call->signature->count];
}

/* Takes the arguments off the stack. */
static void declare_arguments(Call *call)
{
    Marshaller *marshaller = &call->marshaller;
    Importer *importer = marshaller->importer;
    const NativeSignature *signature = call->signature;
    call->count = signature->count + (signature->result.form.type != NULL);
    call->arguments = ARENA_ARRAY(importer->arena, Argument, call->count);
    Pair *pairs = ARENA_ARRAY(importer->arena, Pair, signature->count);
    for (uint32_t index = 0; index < signature->count; index++) {
        const NativeParameter *parameter = &signature->parameters[index];
        Value value = *peek(importer, signature->count - 1 - index);
        IrOperand managed =
            parameter->is_byref ? value.operand : address_of_copy(importer, value, parameter->form.type);
        call->arguments[index] = argument_declare(marshaller, parameter, managed, pairs);
        pairs[index] = call->arguments[index].pair;
    }
    drop(importer, signature->count);
    if (call->count == signature->count)
        return;
    call->result = signature->result;
    call->result.is_byref = call->result.form.kind != FORM_SAME;
    call->result.is_in = false;
    call->result.is_out = true;
    IrOperand managed = marshal_new_variable(marshaller, call->result.form.type);
    call->arguments[signature->count] = argument_declare(marshaller, &call->result, managed, pairs);
}

static void emit_moment(Call *call, Moment moment)
{
    for (uint32_t index = 0; index < call->count; index++)
        argument_emit(&call->marshaller, &call->arguments[index], moment);
}

static IrOperand load_piece(Call *call, CPiece piece)
{
    Marshaller *marshaller = &call->marshaller;
    if (piece.parameter == PIECE_OF_NOTHING)
        return ir_int64(0);
    if (piece.parameter == PIECE_RESULT_ADDRESS)
        return result_of(call)->pair.native;
    return marshal_load(marshaller, piece.storage,
                        ir_displace(marshaller->builder, call->arguments[piece.parameter].passed, piece.offset));
}

static void store_results(Call *call, IrInstruction *instruction)
{
    Marshaller *marshaller = &call->marshaller;
    const Storage *results = call->plan.results;
    IrOperand native = result_of(call)->pair.native;
    if (results[1] != STORAGE_VOID)
        instruction->call->second_result = ir_new_variable(marshaller->importer->function, results[1]);
    marshal_store(marshaller, results[0], native, ir_variable(instruction->result));
    if (results[1] != STORAGE_VOID)
        marshal_store(marshaller, results[1], ir_displace(marshaller->builder, native, sizeof(int64_t)),
                      ir_variable(instruction->call->second_result));
}

static void check_status(Marshaller *marshaller, IrOperand status)
{
    IrBlock *end = marshal_unless(marshaller, IR_GREATER_OR_EQUAL, status, ir_int32(0));
    MARSHAL_CALL(marshaller, INTEROP "Marshal", "ThrowExceptionForHR", status);
    marshal_end(marshaller, end);
}

static void emit_call(Call *call)
{
    Marshaller *marshaller = &call->marshaller;
    Importer *importer = marshaller->importer;
    const CCall *plan = &call->plan;
    if (call->signature->sets_last_error)
        MARSHAL_CALL(marshaller, INTEROP "Marshal", "SetLastSystemError", ir_int32(0));
    IrOperand *operands = ARENA_ARRAY(importer->arena, IrOperand, plan->piece_count);
    for (uint32_t index = 0; index < plan->piece_count; index++)
        operands[index] = load_piece(call, plan->pieces[index]);
    IrInstruction *instruction =
        emit_foreign_call(importer, call->target, storage_widened(plan->results[0]), operands, plan->piece_count);
    if (!instruction)
        import_fail(importer);
    if (instruction->result && !call->signature->returns_status && !plan->has_result_address)
        store_results(call, instruction);
    if (call->signature->sets_last_error)
        MARSHAL_CALL(marshaller, INTEROP "Marshal", "SetLastPInvokeError",
                     marshal_call(marshaller, core_method(INTEROP "Marshal", "GetLastSystemError", 0), NULL, 0));
    if (instruction->result && call->signature->returns_status)
        check_status(marshaller, ir_variable(instruction->result));
}

static void clean_up(void *context)
{
    Call *call = context;
    Marshaller *marshaller = &call->marshaller;
    emit_moment(call, MOMENT_CLEAN_UP);
    if (marshaller->uses_cleanup_list)
        MARSHAL_CALL(marshaller, STUB_HELPERS "StubHelpers", "DestroyCleanupList", marshaller->cleanup_list);
}

static bool needs_clean_up(const Call *call)
{
    for (uint32_t index = 0; index < call->count; index++)
        if (argument_needs_clean_up(&call->arguments[index]))
            return true;
    return false;
}

/* Replaces the arguments with the result. Only a function of its own can have the region that this may need. */
static void emit_marshalled_call(Importer *importer, const NativeSignature *signature, CallTarget target)
{
    Call call = {marshaller_start(importer, signature->declaration), signature, target,
                 .plan = ir_host.plan_c_call(importer->arena, signature, false)};
    declare_arguments(&call);
    bool is_protected = needs_clean_up(&call);
    if (is_protected) {
        call.marshaller.cleanup_list = marshal_new_variable(&call.marshaller, core.object);
        regions_begin_stub(importer);
    }
    emit_moment(&call, MOMENT_BEFORE);
    emit_call(&call);
    emit_moment(&call, MOMENT_AFTER);
    if (is_protected)
        regions_end_stub(importer, clean_up, &call);
    if (call.result.form.type)
        push(importer,
             load_place(importer, (Place){call.result.form.type, result_of(&call)->pair.managed, ALIAS_DATA, true}));
}

/* Internal calls have a convention of their own (corelib/internal_calls.h). The framework's other declarations need no
 * checking, and most need no marshalling. */
static bool is_direct(const Method *method, const Signature *signature)
{
    NativeImport import;
    method_native_import(method, &import);
    if (method->owner->assembly == core.assembly && strcmp(import.library, "QCall") == 0)
        return true;
    return method->owner->assembly->is_framework && signature_is_plain(signature) &&
           !(import.flags & IMPORT_SETS_LAST_ERROR) &&
           method->implementation & METHOD_IMPLEMENTATION_PRESERVE_SIGNATURE;
}

static void call_as_declared(Importer *importer, Method *declaration, CallTarget target)
{
    NativeSignature native;
    if (!native_signature_of_method(declaration, importer->arena, &native, importer->error))
        import_fail(importer);
    emit_marshalled_call(importer, &native, target);
}

void emit_pinvoke(Importer *importer, Method *method)
{
    CallTarget target = {.callee = method, .is_foreign = true};
    if (importer->frame->signature->convention == CONVENTION_VARARG)
        import_argument_list(importer);
    require(importer, method_is_static(method));
    push_arguments(importer, 0);
    if (is_direct(method, importer->frame->signature))
        make_call(importer, importer->frame->signature, target);
    else
        call_as_declared(importer, method, target);
}

void emit_native_delegate(Importer *importer, Method *invoke)
{
    Place function = delegate_field(importer, importer->frame->slots[0].value.operand, "_methodPtrAux");
    push_arguments(importer, 1);
    call_as_declared(importer, invoke,
                     (CallTarget){.code = load_place(importer, function).operand, .is_foreign = true});
}

void emit_native_call_stub(Importer *importer, const Signature *called)
{
    NativeSignature native;
    if (!native_signature_of_call(called, importer->frame->method->owner->assembly, importer->arena, &native,
                                  importer->error))
        import_fail(importer);
    push_arguments(importer, 0);
    emit_marshalled_call(importer, &native, (CallTarget){.code = pop_word(importer), .is_foreign = true});
}

void emit_native_call(Importer *importer, const Signature *signature, IrOperand function)
{
    if (signature_is_plain(signature)) {
        make_call(importer, signature, (CallTarget){.code = function, .is_foreign = true});
        return;
    }
    require(importer, !signature->has_this);
    push_operand(importer, function);
    call_method(importer, stub_for_native_call(importer->frame->method->owner, signature));
}
