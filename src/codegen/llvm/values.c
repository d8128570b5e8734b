/* Variables, constants and symbols as LLVM values, and the small change of building LLVM IR. */
#include "codegen/llvm/translator.h"

#include "base/check.h"

#include <stdio.h>
#include <string.h>

enum { FS_ADDRESS_SPACE = 257 };

typedef struct {
    const void *address;
    LLVMValueRef global;
} Symbol;

LLVMValueRef translate_constant(Translator *translator, Storage storage, int64_t value)
{
    return llvm.ConstInt(translator->types[storage], (uint64_t)value, true);
}

/* Never `inbounds`: a byref may be null, or lie outside the object that it was made from. */
LLVMValueRef translate_displace(Translator *translator, LLVMValueRef pointer, int64_t offset)
{
    if (offset == 0)
        return pointer;
    LLVMValueRef index = translate_constant(translator, STORAGE_I64, offset);
    return llvm.BuildGEP2(translator->builder, translator->types[STORAGE_I8], pointer, &index, 1, "");
}

LLVMValueRef translate_intrinsic(Translator *translator, const char *name, LLVMTypeRef *overloads,
                                 uint32_t overload_count, LLVMValueRef *arguments, uint32_t count)
{
    unsigned id = llvm.LookupIntrinsicID(name, strlen(name));
    LLVMValueRef callee = llvm.GetIntrinsicDeclaration(translator->module, id, overloads, overload_count);
    return llvm.BuildCall2(translator->builder, llvm.GlobalGetValueType(callee), callee, arguments, count, "");
}

LLVMValueRef translate_assembly(Translator *translator, const char *text, const char *constraints,
                                LLVMValueRef operand_or_null)
{
    unsigned count = operand_or_null != NULL;
    LLVMTypeRef type =
        llvm.FunctionType(translator->types[STORAGE_VOID], &translator->types[STORAGE_BYREF], count, false);
    LLVMValueRef statement = llvm.GetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), true, false,
                                               LLVMInlineAsmDialectATT, false);
    LLVMValueRef call = llvm.BuildCall2(translator->builder, type, statement, &operand_or_null, count, "");
    llvm.AddCallSiteAttribute(call, LLVMAttributeFunctionIndex, translate_attribute(translator, "nounwind", 0));
    return call;
}

LLVMAttributeRef translate_attribute(Translator *translator, const char *name, uint64_t value)
{
    return llvm.CreateEnumAttribute(translator->context, llvm.GetEnumAttributeKindForName(name, strlen(name)), value);
}

LLVMAttributeRef translate_text_attribute(Translator *translator, const char *name, const char *value)
{
    return llvm.CreateStringAttribute(translator->context, name, strlen(name), value, strlen(value));
}

LLVMMetadataRef translate_number_node(Translator *translator, Storage storage, int64_t value)
{
    return llvm.ValueAsMetadata(translate_constant(translator, storage, value));
}

LLVMMetadataRef translate_text_node(Translator *translator, const char *text)
{
    return llvm.MDStringInContext2(translator->context, text, strlen(text));
}

LLVMValueRef translate_annotation(Translator *translator, LLVMValueRef instruction, const char *kind)
{
    return llvm.GetMetadata(instruction, llvm.GetMDKindIDInContext(translator->context, kind, strlen(kind)));
}

void translate_annotate(Translator *translator, LLVMValueRef instruction, const char *kind, LLVMMetadataRef node)
{
    llvm.SetMetadata(instruction, llvm.GetMDKindIDInContext(translator->context, kind, strlen(kind)),
                     llvm.MetadataAsValue(translator->context, node));
}

static bool symbol_matches(const void *item, const void *key)
{
    return ((const Symbol *)item)->address == key;
}

static LLVMValueRef symbol_for(Translator *translator, const void *address)
{
    uint32_t hash = hash_mix(0, (uintptr_t)address);
    Symbol *symbol = table_find(&translator->symbols, hash, symbol_matches, address);
    if (symbol)
        return symbol->global;
    char name[24];
    (void)snprintf(name, sizeof name, "%c%zu", LINK_ADDRESS, translator->linkage.addresses.count);
    VECTOR_PUSH_IN(translator->source->arena, &translator->linkage.addresses, address);
    symbol = ARENA_NEW(translator->source->arena, Symbol);
    *symbol = (Symbol){address, llvm.AddGlobal(translator->module, translator->types[STORAGE_I8], name)};
    llvm.SetVisibility(symbol->global, LLVMHiddenVisibility);
    table_insert(&translator->symbols, hash, symbol);
    return symbol->global;
}

static LLVMValueRef convert_word(Translator *translator, LLVMValueRef value, Storage storage)
{
    LLVMTypeRef type = translator->types[storage];
    if (llvm.TypeOf(value) == type)
        return value;
    return llvm.BuildCast(translator->builder, storage_is_traced(storage) ? LLVMIntToPtr : LLVMPtrToInt, value, type,
                          "");
}

static LLVMValueRef read_variable(Translator *translator, const IrVariable *variable)
{
    VariableState *state = &translator->variables[variable->index];
    if (state->block != translator->block) {
        state->block = translator->block;
        state->value = llvm.BuildLoad2(translator->builder, translator->types[variable->storage], state->slot, "");
    }
    return state->value;
}

void translate_assign(Translator *translator, const IrVariable *variable, LLVMValueRef value)
{
    VariableState *state = &translator->variables[variable->index];
    state->block = translator->block;
    state->value = convert_word(translator, value, variable->storage);
    if (state->slot)
        llvm.BuildStore(translator->builder, state->value, state->slot);
}

static LLVMValueRef operand_base(Translator *translator, IrOperand operand)
{
    switch (operand.kind) {
    case OPERAND_VARIABLE: return read_variable(translator, operand.variable);
    case OPERAND_INTEGER:
        return translate_constant(translator, storage_is_word(operand.storage) ? STORAGE_I64 : STORAGE_I32,
                                  operand.integer);
    case OPERAND_FLOAT: return llvm.ConstReal(translator->types[operand.storage], operand.real);
    case OPERAND_SYMBOL: return symbol_for(translator, operand.symbol);
    case OPERAND_ADDRESS: return translator->variables[operand.variable->index].slot;
    default: fatal("an IR operand is missing");
    }
}

LLVMValueRef translate_operand(Translator *translator, IrOperand operand, Storage storage)
{
    if (operand.kind == OPERAND_THREAD)
        return llvm.BuildCast(translator->builder, LLVMIntToPtr,
                              translate_constant(translator, STORAGE_I64, operand.offset),
                              llvm.PointerTypeInContext(translator->context, FS_ADDRESS_SPACE), "");
    LLVMValueRef value = operand_base(translator, operand);
    if (operand.offset)
        value = translate_displace(translator, convert_word(translator, value, STORAGE_BYREF), operand.offset);
    return convert_word(translator, value, storage);
}

static void make_memory_slot(Translator *translator, const IrVariable *variable)
{
    uint32_t size = (uint32_t)align_up(value_size(variable->type), sizeof(void *));
    LLVMValueRef slot = llvm.BuildAlloca(translator->builder, llvm.ArrayType2(translator->types[STORAGE_I8], size), "");
    llvm.SetAlignment(slot, variable->type->alignment > sizeof(void *) ? 16 : sizeof(void *));
    translator->variables[variable->index].slot = slot;
}

static void make_register_slot(Translator *translator, const IrVariable *variable)
{
    LLVMTypeRef type = translator->types[variable->storage];
    LLVMValueRef slot = llvm.BuildAlloca(translator->builder, type, "");
    if (variable->starts_zeroed || storage_is_traced(variable->storage))
        llvm.BuildStore(translator->builder, llvm.ConstNull(type), slot);
    translator->variables[variable->index].slot = slot;
}

/* Most variables are temporaries of one block. Giving those no slot spares SROA most of its work. */
static void make_slots_for(Translator *translator, const IrBlock *block, IrInstruction *instruction)
{
    for (uint32_t index = 0; index < ir_operand_count(instruction); index++) {
        const IrOperand *operand = ir_operand(instruction, index);
        if (operand->kind != OPERAND_VARIABLE && operand->kind != OPERAND_ADDRESS)
            continue;
        const VariableState *state = &translator->variables[operand->variable->index];
        if (!state->slot && operand->kind == OPERAND_ADDRESS)
            make_memory_slot(translator, operand->variable);
        else if (!state->slot && state->block != block)
            make_register_slot(translator, operand->variable);
    }
    if (instruction->result)
        translator->variables[instruction->result->index].block = block;
    if (instruction->op == IR_CALL && instruction->call->second_result)
        translator->variables[instruction->call->second_result->index].block = block;
}

static void initialize_memory(Translator *translator, const IrVariable *variable, LLVMValueRef slot)
{
    const Type *type = variable->type;
    bool is_traced = type->storage == STORAGE_STRUCT ? type->references.count || type->byrefs.count
                                                     : storage_is_traced(type->storage);
    if (variable->starts_zeroed || is_traced)
        translate_zero(translator, slot, type, (uint32_t)align_up(value_size(type), sizeof(void *)));
}

void translate_variables(Translator *translator)
{
    IrFunction *source = translator->source;
    IR_EACH_BLOCK (block, source)
        IR_EACH_INSTRUCTION (instruction, block)
            make_slots_for(translator, block, instruction);
    VECTOR_EACH (variable, &source->variables) {
        VariableState *state = &translator->variables[(*variable)->index];
        state->block = NULL;
        if ((*variable)->in_memory && state->slot)
            initialize_memory(translator, *variable, state->slot);
    }
    for (uint32_t index = 0; index < source->parameters.count; index++)
        translate_assign(translator, source->parameters.items[index], llvm.GetParam(translator->function, index));
}
