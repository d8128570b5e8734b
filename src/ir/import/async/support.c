/* The pending cell, and finding the methods of AsyncHelpers. */
#include "ir/import/async/async.h"
#include "types/async.h"

#include <string.h>

#define ASYNC_HELPERS "System.Runtime.CompilerServices.AsyncHelpers"

IrOperand pending_cell(void)
{
    static __thread Object *pending;
    return ir_thread_local((const void *)&pending);
}

Slot *hidden_slot(const Frame *frame, uint32_t index)
{
    return &frame->slots[frame->argument_count + frame->local_count + index];
}

Method *async_helper(const char *name)
{
    return core_method(ASYNC_HELPERS, name, -1);
}

/* An overload takes the task, or else returns it. */
Method *async_helper_for(Importer *importer, const char *name, Type *task)
{
    for (Method *overload = async_helper(name); overload; overload = method_next(overload)) {
        if (strcmp(overload->name, name) != 0 || overload->arguments.count != task->arguments.count)
            continue;
        Method *method = method_instantiate(overload, task->arguments);
        const Signature *signature = signature_of(importer, method);
        if ((method_is_async_helper(method) ? signature->parameters.items[0] : signature->result) == task)
            return method;
    }
    fatal("this CoreLib is not supported: it lacks an overload of %s::%s", ASYNC_HELPERS, name);
}

void await_transparently(Importer *importer, Type *task)
{
    call_method(importer, async_helper_for(importer, "TransparentAwait", task));
}
