#include "ir/ir.h"

#define IR_AS_INFO(name, operands, effects) {#name, operands, effects},
const IrOpInfo ir_ops[IR_OP_COUNT] = {IR_OPS(IR_AS_INFO)};
#undef IR_AS_INFO

uint32_t storage_size(Storage storage)
{
    switch (storage) {
    case STORAGE_I8:
    case STORAGE_U8: return 1;
    case STORAGE_I16:
    case STORAGE_U16: return 2;
    case STORAGE_I32:
    case STORAGE_F32: return 4;
    default: return 8;
    }
}

uint32_t value_size(const Type *type)
{
    return type->storage == STORAGE_STRUCT ? type->size : storage_size(type->storage);
}

IrCondition ir_opposite(IrCondition condition, Storage operands)
{
    enum { TO_UNSIGNED = IR_BELOW - IR_LESS };
    IrCondition opposite = condition ^ 1;
    if (!storage_is_float(operands) || opposite < IR_LESS)
        return opposite;
    return opposite < IR_BELOW ? opposite + TO_UNSIGNED : opposite - TO_UNSIGNED;
}
