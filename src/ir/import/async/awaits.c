/* Recognising awaits. The patterns are CoreCLR's, since they decide which tasks are made and what traces show:
 *
 *   In a body:     call M  [ [stloc X; ldloca X]  ldc.i4 0|1; call ConfigureAwait ]  call Await
 *   In a version:  call M  [ newobj ValueTask | stloc X; ldloca X; call AsTask ]  ret
 *
 * Either calls the variant of M. Any other call of a helper is an await of that helper. An await in tail position has
 * no continuation: by A1, its caller takes the callee's for the frame's own. */
#include "ir/import/async/async.h"
#include "ir/import/intrinsics/intrinsics.h"
#include "ir/stubs.h"
#include "types/async.h"
#include "types/source.h"

#include <string.h>

/* Reads on within the block. Each `match` function moves it only if it succeeds. */
typedef struct {
    Importer *importer;
    CilInstruction last;
} Matcher;

static bool match(Matcher *matcher, CilOp op)
{
    const BodyScan *scan = &matcher->importer->frame->scan;
    CilInstruction next;
    if (scan->block_numbers[matcher->last.next] || !cil_decode(scan->body.code, matcher->last.next, &next) ||
        next.op != op)
        return false;
    matcher->last = next;
    return true;
}

/* A call of one of CoreLib's methods. */
static Method *match_call(Matcher *matcher, const char *name)
{
    Matcher ahead = *matcher;
    if (!match(&ahead, CIL_CALL) && !match(&ahead, CIL_CALL_VIRTUAL) && !match(&ahead, CIL_NEW_OBJECT))
        return NULL;
    Method *method = token_method(matcher->importer, ahead.last.token);
    if (method->owner->assembly != core.assembly || strcmp(method->name, name) != 0)
        return NULL;
    *matcher = ahead;
    return method;
}

static bool match_spill(Matcher *matcher)
{
    Matcher store = *matcher, address = *matcher;
    if (!match(&store, CIL_STORE_LOCAL))
        return false;
    address = store;
    if (!match(&address, CIL_LOCAL_ADDRESS) || address.last.integer != store.last.integer)
        return false;
    *matcher = address;
    return true;
}

static bool is_of_task(const Method *method_or_null)
{
    return method_or_null && type_task_result(method_or_null->owner);
}

/* ConfigureAwaitOptions gives 0 and 1 the meaning of false and true. */
static void match_configuration(Matcher *matcher, AwaitSite *site)
{
    Matcher ahead = *matcher;
    match_spill(&ahead);
    if (!match(&ahead, CIL_INT32))
        return;
    int64_t option = ahead.last.integer;
    if ((option != 0 && option != 1) || !is_of_task(match_call(&ahead, "ConfigureAwait")))
        return;
    site->continuing = option ? CONTINUE_ON_CONTEXT : CONTINUE_ON_POOL;
    *matcher = ahead;
}

/* A Task<T> may stand for a Task. */
static bool accept_result(AwaitSite *site, const Type *wanted)
{
    site->drops_result = site->result != wanted;
    return !site->drops_result || wanted == core.void_type;
}

static bool match_await(Matcher matcher, AwaitSite *site)
{
    site->continuing = CONTINUE_ON_CONTEXT;
    match_configuration(&matcher, site);
    Method *await = match_call(&matcher, "Await");
    site->offset = matcher.last.offset;
    site->next = matcher.last.next;
    return await && method_is_async_helper(await) && accept_result(site, signature_of(matcher.importer, await)->result);
}

static bool wraps_task(Importer *importer, Method *constructor)
{
    TypeList parameters = signature_of(importer, constructor)->parameters;
    return is_of_task(constructor) && parameters.count == 1 && type_task_result(parameters.items[0]);
}

static bool match_return(Matcher matcher, AwaitSite *site)
{
    site->offset = matcher.last.offset;
    if (match_spill(&matcher)) {
        site->continuing = CONTINUE_AS_TASK;
        if (!is_of_task(match_call(&matcher, "AsTask")))
            return false;
    } else {
        Method *constructor = match_call(&matcher, ".ctor");
        if (constructor && !wraps_task(matcher.importer, constructor))
            return false;
    }
    site->next = matcher.last.next;
    return match(&matcher, CIL_RETURN) && accept_result(site, matcher.importer->frame->signature->result);
}

/* Where the frame may be left out of traces. */
static bool is_in_tail(const Frame *frame, const AwaitSite *site)
{
    enum { KEEPS_FRAME = METHOD_IMPLEMENTATION_NO_INLINING | METHOD_IMPLEMENTATION_NO_OPTIMIZATION };
    return frame->async->role == ASYNC_VERSION && site->continuing == CONTINUE_ANYWHERE && !site->drops_result &&
           (frame->prefixes.is_tail ||
            (!(frame->method->implementation & KEEPS_FRAME) && !assembly_is_debug(frame->scope.assembly)));
}

/* Awaiting one of these gives its argument, if any. */
static bool makes_completed_task(const Method *method)
{
    return is_of_task(method) && (!strcmp(method->name, "FromResult") || !strcmp(method->name, "get_CompletedTask"));
}

/* A constrained call must not box what the ordinary one would not. */
static Method *choose_variant(Importer *importer, Method *callee)
{
    const Frame *frame = importer->frame;
    Type *constrained = frame->prefixes.constrained;
    Method *variant = async_variant(callee);
    if (!variant || !constrained)
        return variant;
    if (frame->instruction.op == CIL_CALL_VIRTUAL && !constrained->is_value_type)
        return variant;
    Method *found = find_implementation(constrained, variant);
    if (!found || stub_of(found)->kind == STUB_ASYNC_OVERRIDE)
        return NULL;
    return frame->instruction.op == CIL_CALL ? found : variant;
}

static void call_variant(Importer *importer, Method *variant)
{
    const Frame *frame = importer->frame;
    if (frame->instruction.op == CIL_CALL)
        call_method(importer, variant);
    else if (frame->prefixes.constrained)
        call_constrained(importer, frame->prefixes.constrained, variant);
    else
        call_virtual(importer, variant);
}

static bool await_variant(Importer *importer, Method *callee)
{
    Frame *frame = importer->frame;
    Matcher matcher = {importer, frame->instruction};
    AwaitSite site = {.result = type_task_result(signature_of(importer, callee)->result)};
    if (!site.result || !(frame->async->role == ASYNC_VERSION ? match_return : match_await)(matcher, &site))
        return false;
    Method *variant = choose_variant(importer, callee);
    if (!variant)
        return false;
    bool is_tail = is_in_tail(frame, &site);
    frame->prefixes.is_tail &= is_tail;
    if (makes_completed_task(callee)) {
        prepare_arguments(importer, callee->signature, NULL);
    } else {
        call_variant(importer, variant);
        if (!is_tail)
            suspend_if_pending(importer, site, NULL);
    }
    if (site.drops_result && !importer->is_dead)
        drop(importer, 1);
    frame->instruction.next = site.next;
    frame->async->after_plain_return = site.next + 1;
    return true;
}

/* CoreLib would box a struct, so it has a second helper that finds the awaiter in the continuation. */
static Method *helper_without_box(Method *helper)
{
    bool is_unsafe = !strcmp(helper->name, "UnsafeAwaitAwaiter");
    if (!is_unsafe && strcmp(helper->name, "AwaitAwaiter") != 0)
        return NULL;
    const Type *awaiter = helper->arguments.items[0];
    if (awaiter->storage != STORAGE_STRUCT ||
        (is_unsafe && awaiter->assembly == core.assembly && !strcmp(awaiter->name, "YieldAwaiter")))
        return NULL;
    return method_instantiate(
        async_helper(is_unsafe ? "UnsafeAwaitAwaiterInContinuation" : "AwaitAwaiterInContinuation"), helper->arguments);
}

static void await_helper(Importer *importer, Method *helper)
{
    Frame *frame = importer->frame;
    const Signature *signature = signature_of(importer, helper);
    AwaitSite site = {
        .offset = frame->instruction.offset, .next = frame->instruction.next, .result = signature->result};
    bool is_tail = frame->async->role == ASYNC_HELPER && !frame->async->is_resumer &&
                   match(&(Matcher){importer, frame->instruction}, CIL_RETURN);
    Method *substitute = is_tail ? NULL : helper_without_box(helper);
    IrInstruction *awaiter_offset = NULL;
    if (substitute) {
        prepare_arguments(importer, signature, NULL);
        IrVariable *offset = ir_new_variable(importer->function, STORAGE_I32);
        awaiter_offset = ir_emit(&importer->builder, IR_MOVE, offset, ir_int32(0), ir_none);
        push_operand(importer, ir_variable(offset));
        site.drops_awaiter = true;
    }
    call_method(importer, substitute ? substitute : helper);
    if (!is_tail)
        suspend_if_pending(importer, site, awaiter_offset);
    if (substitute)
        drop(importer, 1);
}

static bool import_await(Importer *importer)
{
    Frame *frame = importer->frame;
    Method *callee = token_method(importer, frame->instruction.token);
    if (!method_is_async_helper(callee))
        return await_variant(importer, callee);
    require(importer, frame->async->role != ASYNC_VERSION && !frame->prefixes.is_tail);
    await_helper(importer, callee);
    return true;
}

bool import_async_instruction(Importer *importer)
{
    Frame *frame = importer->frame;
    CilOp op = frame->instruction.op;
    if ((op == CIL_CALL || op == CIL_CALL_VIRTUAL) && import_await(importer))
        return true;
    /* The frame has yet to await what the callee returns. */
    frame->prefixes.is_tail &= op != CIL_CALL && op != CIL_CALL_VIRTUAL && op != CIL_CALL_INDIRECT;
    if (op == CIL_JUMP_TO_METHOD) {
        push_arguments(importer, 0);
        call_method(importer, token_method(importer, frame->instruction.token));
    } else if (op != CIL_RETURN) {
        return false;
    }
    async_return(importer);
    return true;
}

/* The intrinsics. CoreLib returns straight after AsyncSuspend, and after the call that TailAwait announces. */

static bool expand_suspend(Importer *importer, Method *method)
{
    (void)method;
    ir_store(&importer->builder, STORAGE_REFERENCE, pending_cell(), pop_scalar(importer), ALIAS_RUNTIME);
    return true;
}

static bool expand_tail_await(Importer *importer, Method *method)
{
    (void)importer, (void)method;
    return true;
}

bool expand_is_runtime_async(Importer *importer, Method *method)
{
    (void)method;
    return push_boolean(importer, importer->frame->async != NULL);
}

const Intrinsic async_helpers_intrinsics[] = {
    {"AsyncSuspend", expand_suspend},
    {"TailAwait", expand_tail_await},
    {0},
};
