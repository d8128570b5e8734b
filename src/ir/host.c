#include "ir/host.h"

IrHost ir_host;

#define HELPER_AS_INFO(name, function, flags) {#function, flags},
static const struct {
    const char *name;
    uint8_t flags;
} helper_info[HELPER_COUNT] = {IR_HELPERS(HELPER_AS_INFO)};
#undef HELPER_AS_INFO

IrOperand ir_call_helper(IrBuilder *builder, Helper helper, Storage result, const IrOperand *arguments, uint32_t count)
{
    IrInstruction *call = ir_call(builder, ir_symbol(ir_host.helpers[helper]), result, arguments, count);
    call->call->is_leaf = helper_info[helper].flags & HELPER_LEAF;
    call->call->only_collects = helper_info[helper].flags & HELPER_COLLECTS;
    if (helper_info[helper].flags & HELPER_THROWS) {
        call->call->never_returns = true;
        builder->block->is_cold = true;
        ir_emit(builder, IR_UNREACHABLE, NULL, ir_none, ir_none);
    }
    return call->result ? ir_variable(call->result) : ir_none;
}

const char *ir_helper_name(const void *code)
{
    for (size_t helper = 0; helper < HELPER_COUNT; helper++)
        if (ir_host.helpers[helper] == code)
            return helper_info[helper].name;
    return NULL;
}
