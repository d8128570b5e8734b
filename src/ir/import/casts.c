/* isinst and castclass. */
#include "ir/import/importer.h"
#include "types/cast.h"

IrOperand load_type_of(Importer *importer, IrOperand object)
{
    return ir_load(&importer->builder, STORAGE_I64, object, ALIAS_HEADER);
}

/* Whether only instances of the type itself are instances of it. */
static bool has_no_subtypes(Type *type)
{
    if (!(type->attributes & TYPE_ATTRIBUTE_SEALED) || type_is_array(type))
        return false;
    Error error = {0};
    bool is_loaded = type_load(type, &error);
    error_clear(&error);
    return is_loaded && !type_has_variance(type);
}

Type *exact_type_of(Value value)
{
    if (value.storage != STORAGE_REFERENCE || !value.type)
        return NULL;
    if (value.is_deferred_box)
        return type_nullable_underlying(value.type) ? type_nullable_underlying(value.type) : value.type;
    return value.is_exact || has_no_subtypes(value.type) ? value.type : NULL;
}

static IrOperand load_type_word(Importer *importer, IrOperand type, size_t array_offset, uint32_t index)
{
    IrBuilder *builder = &importer->builder;
    IrOperand word =
        ir_load(builder, STORAGE_I32, ir_displace(builder, type, (int64_t)(array_offset + index * sizeof(uint32_t))),
                ALIAS_RUNTIME);
    return ir_extend(builder, STORAGE_I64, word, STORAGE_I32, IR_UNSIGNED);
}

void branch_on_cast(Importer *importer, IrOperand type, Type *target, IrBlock *succeeds, IrBlock *fails)
{
    IrBuilder *builder = &importer->builder;
    IrOperand wanted = ir_symbol(target);
    if (has_no_subtypes(target)) {
        ir_branch(builder, IR_EQUAL, type, wanted, succeeds, fails);
        return;
    }
    if (!type_is_interface(target) && !type_has_variance(target) && target->depth < TYPE_DISPLAY_SIZE) {
        ir_branch(builder, IR_EQUAL, load_type_word(importer, type, offsetof(Type, display), target->depth), wanted,
                  succeeds, fails);
        return;
    }
    for (uint32_t choice = 0; choice < (is_optimizing(importer) ? CACHE_CHOICES : 1); choice++) {
        IrOperand cached = load_type_word(importer, type, offsetof(Type, cast_cache), cast_cache_index(target, choice));
        leave_if(importer, IR_EQUAL, cached, wanted, succeeds);
        leave_if(importer, IR_EQUAL, cached, ir_displace(builder, wanted, CAST_FAILS), fails);
        builder->block->is_cold = true;
    }
    IrOperand answer = IR_CALL_HELPER(builder, HELPER_IS_INSTANCE, STORAGE_I32, type, wanted);
    ir_branch(builder, IR_NOT_EQUAL, answer, ir_int32(0), succeeds, fails);
}

bool may_cast_dynamically(const Importer *importer, const Type *target)
{
    return type_may_be_cast_dynamically(target, importer->frame->method->owner->assembly);
}

void leave_if_cast_dynamically(Importer *importer, IrOperand object, IrOperand target, bool throws, IrBlock *succeeds)
{
    IrOperand fits =
        IR_CALL_HELPER(&importer->builder, HELPER_CAST_DYNAMICALLY, STORAGE_I32, object, target, ir_int32(throws));
    leave_if(importer, IR_NOT_EQUAL, fits, ir_int32(0), succeeds);
}

static Value cast_at_run_time(Importer *importer, Value object, Type *target, bool throws)
{
    IrBuilder *builder = &importer->builder;
    IrBlock *done = ir_new_block(builder), *fails = ir_new_block(builder);
    Value result = throws ? object : copy_aside(importer, object);
    if (!object.is_non_null)
        leave_if(importer, IR_EQUAL, object.operand, ir_null(), done);
    IrOperand type = load_type_of(importer, object.operand);
    branch_on_cast(importer, type, target, done, fails);
    ir_enter_block(builder, fails);
    if (may_cast_dynamically(importer, target))
        leave_if_cast_dynamically(importer, object.operand, ir_symbol(target), throws, done);
    if (throws) {
        IR_CALL_HELPER(builder, HELPER_THROW_INVALID_CAST, STORAGE_VOID, type, ir_symbol(target));
        ir_enter_block(builder, done);
    } else {
        ir_move(builder, result.operand.variable, ir_null());
        join(importer, done);
        result.is_non_null = false;
    }
    result.type = target;
    result.is_exact = false;
    return result;
}

void emit_cast(Importer *importer, Type *target, bool throws)
{
    if (type_nullable_underlying(target))
        target = type_nullable_underlying(target);
    Value object = *peek(importer, 0);
    require(importer, object.storage == STORAGE_REFERENCE);
    Type *exact = exact_type_of(object), *known = exact ? exact : object.type;
    bool is_null = !object.is_deferred_box && ir_is_integer(object.operand, 0);
    if (is_null || target == core.object || (known && type_can_cast(known, target)))
        return;
    if (exact && !throws && (exact->is_value_type || !may_cast_dynamically(importer, target)))
        *peek(importer, 0) = scalar_value(ir_null());
    else
        push(importer, cast_at_run_time(importer, pop(importer), target, throws));
}

void import_cast(Importer *importer)
{
    emit_cast(importer, token_type(importer), importer->frame->instruction.op == CIL_CAST);
}
