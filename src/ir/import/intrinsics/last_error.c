/* errno, which CoreLib would reach by two more P/Invokes around each of its own. */
#include "ir/import/intrinsics/intrinsics.h"

#include <errno.h>

static bool expand_get_error(Importer *importer, Method *method)
{
    (void)method;
    push_operand(importer, ir_load(&importer->builder, STORAGE_I32, ir_thread_local(&errno), ALIAS_RUNTIME));
    importer->builder.block->last->flags |= IR_VOLATILE;
    return true;
}

static bool expand_set_error(Importer *importer, Method *method)
{
    take_arguments(importer, method);
    IrOperand code = pop_scalar(importer);
    ir_store(&importer->builder, STORAGE_I32, ir_thread_local(&errno), code, ALIAS_RUNTIME)->flags |= IR_VOLATILE;
    return true;
}

const Intrinsic marshal_intrinsics[] = {
    {"GetLastSystemError", expand_get_error},
    {"SetLastSystemError", expand_set_error},
    {0},
};
