/* The operations on memory. */
#include "codegen/llvm/translator.h"

#include "base/check.h"

#include <stdio.h>

enum { WORD = sizeof(void *), MOST_UNROLLED_REFERENCES = 24 };

typedef struct {
    uint32_t alias;
    LLVMMetadataRef type, tag;
} AliasTag;

static bool alias_tag_matches(const void *item, const void *key)
{
    return ((const AliasTag *)item)->alias == *(const uint32_t *)key;
}

/* IrAlias as a tree, in which a class overlaps its ancestors and descendants. The root is ALIAS_ANY. */
static uint32_t alias_parent(uint32_t alias)
{
    if (alias == ALIAS_HEADER || alias == ALIAS_MUTABLE)
        return ALIAS_ANY;
    if (alias == ALIAS_REFERENCES || alias == ALIAS_NUMBERS)
        return ALIAS_DATA;
    if (alias <= ALIAS_DATA)
        return ALIAS_MUTABLE;
    bool is_reference = alias < ALIAS_STATIC ? alias == ALIAS_REFERENCE_ELEMENT : (alias - ALIAS_STATIC) % 2;
    return is_reference ? ALIAS_REFERENCES : ALIAS_NUMBERS;
}

/* The class library moves and clears references as words and bytes, but never as any other number. */
static uint32_t narrowest_alias(const IrInstruction *access)
{
    if (access->alias != ALIAS_DATA || access->storage == STORAGE_I64 || storage_size(access->storage) == 1)
        return access->alias;
    return storage_is_traced(access->storage) ? ALIAS_REFERENCES : ALIAS_NUMBERS;
}

static const AliasTag *alias_tag(Translator *translator, uint32_t alias)
{
    AliasTag *entry = table_find(&translator->alias_tags, hash_mix(0, alias), alias_tag_matches, &alias);
    if (entry)
        return entry;
    char name[16];
    (void)snprintf(name, sizeof name, "%u", alias);
    LLVMMetadataRef offset = translate_number_node(translator, STORAGE_I64, 0);
    LLVMMetadataRef parent = alias == ALIAS_ANY ? NULL : alias_tag(translator, alias_parent(alias))->type;
    LLVMMetadataRef members[] = {translate_text_node(translator, name), parent, offset};
    LLVMMetadataRef type = llvm.MDNodeInContext2(translator->context, members, parent ? COUNT_OF(members) : 1);
    entry = ARENA_NEW(translator->source->arena, AliasTag);
    *entry =
        (AliasTag){alias, type, llvm.MDNodeInContext2(translator->context, (LLVMMetadataRef[]){type, type, offset}, 3)};
    table_insert(&translator->alias_tags, hash_mix(0, alias), entry);
    return entry;
}

void translate_alias(Translator *translator, LLVMValueRef access, uint32_t alias)
{
    if (alias != ALIAS_ANY)
        translate_annotate(translator, access, "tbaa", alias_tag(translator, alias)->tag);
}

static uint32_t alias_of(Translator *translator, LLVMValueRef access)
{
    LLVMValueRef tag = translate_annotation(translator, access, "tbaa");
    for (size_t index = 0; tag && index < translator->alias_tags.capacity; index++) {
        const AliasTag *entry = translator->alias_tags.slots[index].item;
        if (entry && entry->tag == llvm.ValueAsMetadata(tag))
            return entry->alias;
    }
    return ALIAS_ANY;
}

static bool alias_includes(uint32_t outer, uint32_t inner)
{
    return outer == inner || (inner != ALIAS_ANY && alias_includes(outer, alias_parent(inner)));
}

bool translate_may_overlap(Translator *translator, LLVMValueRef access, LLVMValueRef other)
{
    uint32_t a = alias_of(translator, access), b = alias_of(translator, other);
    return alias_includes(a, b) || alias_includes(b, a);
}

LLVMMetadataRef translate_header_scope(Translator *translator)
{
    LLVMContextRef context = translator->context;
    LLVMMetadataRef domain =
        llvm.MDNodeInContext2(context, (LLVMMetadataRef[]){translate_text_node(translator, "objects")}, 1);
    LLVMMetadataRef scope =
        llvm.MDNodeInContext2(context, (LLVMMetadataRef[]){translate_text_node(translator, "headers"), domain}, 2);
    return llvm.MDNodeInContext2(context, &scope, 1);
}

static LLVMValueRef address_of(Translator *translator, IrOperand operand, uint32_t alias)
{
    bool is_computed = operand.kind == OPERAND_VARIABLE || operand.kind == OPERAND_INTEGER;
    if (is_computed && (alias == ALIAS_ANY || alias == ALIAS_DATA))
        translator->may_fault = true;
    return translate_operand(translator, operand, STORAGE_BYREF);
}

static void qualify(Translator *translator, LLVMValueRef access, const IrInstruction *instruction,
                    LLVMAtomicOrdering if_volatile)
{
    bool is_volatile = instruction->flags & IR_VOLATILE;
    bool pins = instruction->a.kind == OPERAND_ADDRESS && instruction->a.variable->is_pinned;
    llvm.SetVolatile(access, is_volatile || pins);
    /* Scalar code is the same either way, and no vector access may count on more than byte alignment. */
    llvm.SetAlignment(access, is_volatile ? storage_size(instruction->storage) : 1);
    /* The runtime's flags guard a call, which is order enough, and an atomic access would stop most code motion. */
    if (is_volatile && instruction->alias != ALIAS_RUNTIME)
        llvm.SetOrdering(access, if_volatile);
    translate_alias(translator, access, narrowest_alias(instruction));
}

static bool loads_length(const IrInstruction *instruction)
{
    return instruction->alias == ALIAS_HEADER && instruction->storage == STORAGE_I32 &&
           instruction->a.storage != STORAGE_I64 && instruction->a.offset == offsetof(Array, length);
}

static LLVMValueRef widen(Translator *translator, LLVMValueRef value, Storage storage)
{
    if (storage_widened(storage) == storage)
        return value;
    bool is_signed = storage == STORAGE_I8 || storage == STORAGE_I16;
    return llvm.BuildIntCast2(translator->builder, value, translator->types[STORAGE_I32], is_signed, "");
}

static LLVMValueRef narrowed_operand(Translator *translator, IrOperand operand, Storage storage)
{
    LLVMValueRef value = translate_operand(translator, operand, storage_widened(storage));
    if (storage_widened(storage) == storage)
        return value;
    return llvm.BuildIntCast2(translator->builder, value, translator->types[storage], false, "");
}

static LLVMValueRef load(Translator *translator, const IrInstruction *instruction)
{
    LLVMValueRef address = address_of(translator, instruction->a, instruction->alias);
    LLVMValueRef value = llvm.BuildLoad2(translator->builder, translator->types[instruction->storage], address, "");
    qualify(translator, value, instruction, LLVMAtomicOrderingAcquire);
    if (instruction->storage == STORAGE_REFERENCE)
        translate_annotate(translator, value, "dereferenceable_or_null",
                           llvm.MDNodeInContext2(
                               translator->context,
                               (LLVMMetadataRef[]){translate_number_node(translator, STORAGE_I64, READABLE_BYTES)}, 1));
    if (instruction->alias == ALIAS_HEADER && translator->source->region_count)
        translate_annotate(translator, value, "alias.scope", translate_header_scope(translator));
    if (loads_length(instruction)) {
        LLVMMetadataRef bounds[] = {translate_number_node(translator, STORAGE_I32, 0),
                                    translate_number_node(translator, STORAGE_I32, INT32_MIN)};
        translate_annotate(translator, value, "range", llvm.MDNodeInContext2(translator->context, bounds, 2));
    }
    return widen(translator, value, instruction->storage);
}

static void store(Translator *translator, const IrInstruction *instruction)
{
    LLVMValueRef address = address_of(translator, instruction->a, instruction->alias);
    LLVMValueRef value = narrowed_operand(translator, instruction->b, instruction->storage);
    qualify(translator, llvm.BuildStore(translator->builder, value, address), instruction, LLVMAtomicOrderingRelease);
}

/* A struct being filled: from `source`, or with zeros if that is NULL. */
typedef struct {
    Translator *translator;
    LLVMValueRef destination, source;
    uint32_t piece; /* The bytes move as integers of this size, or if it is 0 as a block. */
} Fill;

static Fill fill_at(Fill fill, LLVMValueRef offset)
{
    LLVMTypeRef byte = fill.translator->types[STORAGE_I8];
    fill.destination = llvm.BuildGEP2(fill.translator->builder, byte, fill.destination, &offset, 1, "");
    if (fill.source)
        fill.source = llvm.BuildGEP2(fill.translator->builder, byte, fill.source, &offset, 1, "");
    return fill;
}

static void fill_scalar(Fill fill, LLVMValueRef offset, LLVMTypeRef type, unsigned alignment)
{
    Translator *translator = fill.translator;
    fill = fill_at(fill, offset);
    LLVMValueRef value = llvm.ConstNull(type);
    if (fill.source) {
        value = llvm.BuildLoad2(translator->builder, type, fill.source, "");
        llvm.SetAlignment(value, alignment);
        translate_alias(translator, value, ALIAS_DATA);
    }
    LLVMValueRef store = llvm.BuildStore(translator->builder, value, fill.destination);
    llvm.SetAlignment(store, alignment);
    translate_alias(translator, store, ALIAS_DATA);
}

static void fill_bytes(Fill fill, uint32_t start, uint32_t end)
{
    for (; fill.piece && start + fill.piece <= end; start += fill.piece)
        fill_scalar(fill, translate_constant(fill.translator, STORAGE_I64, start),
                    llvm.IntTypeInContext(fill.translator->context, 8 * fill.piece), 1);
    if (start >= end)
        return;
    Translator *translator = fill.translator;
    fill = fill_at(fill, translate_constant(translator, STORAGE_I64, start));
    LLVMValueRef size = translate_constant(translator, STORAGE_I64, end - start);
    LLVMValueRef zero = translate_constant(translator, STORAGE_I8, 0);
    LLVMValueRef call = fill.source ? llvm.BuildMemCpy(translator->builder, fill.destination, 1, fill.source, 1, size)
                                    : llvm.BuildMemSet(translator->builder, fill.destination, zero, size, 1);
    translate_alias(translator, call, ALIAS_DATA);
}

static void fill_word(Fill fill, LLVMValueRef offset)
{
    fill_scalar(fill, offset, fill.translator->types[STORAGE_REFERENCE], WORD);
}

static void fill_words_in_loop(Fill fill, uint32_t size)
{
    Translator *translator = fill.translator;
    LLVMBuilderRef builder = translator->builder;
    LLVMBasicBlockRef before = llvm.GetInsertBlock(builder), loop = translate_new_block(translator);
    LLVMBasicBlockRef after = translate_new_block(translator);
    llvm.BuildBr(builder, loop);
    llvm.PositionBuilderAtEnd(builder, loop);
    LLVMValueRef offset = llvm.BuildPhi(builder, translator->types[STORAGE_I64], "");
    fill_word(fill, offset);
    LLVMValueRef next =
        llvm.BuildBinOp(builder, LLVMAdd, offset, translate_constant(translator, STORAGE_I64, WORD), "");
    llvm.AddIncoming(offset, (LLVMValueRef[]){translate_constant(translator, STORAGE_I64, 0), next},
                     (LLVMBasicBlockRef[]){before, loop}, 2);
    LLVMValueRef more =
        llvm.BuildICmp(builder, LLVMIntULT, next, translate_constant(translator, STORAGE_I64, size), "");
    llvm.BuildCondBr(builder, more, loop, after);
    llvm.PositionBuilderAtEnd(builder, after);
}

static uint32_t take_lowest(OffsetList *a, OffsetList *b)
{
    OffsetList *list = !b->count || (a->count && a->offsets[0] < b->offsets[0]) ? a : b;
    list->count--;
    return *list->offsets++;
}

/* R3: each reference and byref is a word of its own, and what lies between them is bytes. */
static void fill_struct(Fill fill, const Type *type, uint32_t size)
{
    OffsetList references = {0}, byrefs = {0};
    if (type->storage == STORAGE_STRUCT) {
        references = type->references;
        byrefs = type->byrefs;
    } else if (storage_is_traced(type->storage)) {
        static const uint32_t only_offset = 0;
        references = (OffsetList){&only_offset, 1};
    }
    if (references.count + byrefs.count > MOST_UNROLLED_REFERENCES) {
        fill_words_in_loop(fill, size);
        return;
    }
    uint32_t done = 0;
    while (references.count || byrefs.count) {
        uint32_t offset = take_lowest(&references, &byrefs);
        fill_bytes(fill, done, offset);
        fill_word(fill, translate_constant(fill.translator, STORAGE_I64, offset));
        done = offset + WORD;
    }
    fill_bytes(fill, done, size);
}

/* SROA leaves a local in memory if a block copy cuts an odd number of bytes from it, such as the padding after a bool.
 */
static uint32_t piece_for_local(const Type *type)
{
    enum { MOST_PIECES = 8 };
    if (type->storage != STORAGE_STRUCT || type->lane_storage != STORAGE_VOID || type->alignment > WORD)
        return 0;
    return type->alignment > 1 && type->size <= MOST_PIECES * type->alignment ? type->alignment : 0;
}

void translate_zero(Translator *translator, LLVMValueRef address, const Type *type, uint32_t size)
{
    fill_struct((Fill){translator, address, NULL, piece_for_local(type)}, type, size);
}

static void copy_or_zero(Translator *translator, const IrInstruction *instruction)
{
    Fill fill = {translator, address_of(translator, instruction->a, ALIAS_DATA), NULL, 0};
    if (instruction->op == IR_COPY)
        fill.source = address_of(translator, instruction->b, ALIAS_DATA);
    const Type *type = instruction->type;
    if (instruction->a.kind == OPERAND_ADDRESS || instruction->b.kind == OPERAND_ADDRESS)
        fill.piece = piece_for_local(type);
    if (type->lane_storage == STORAGE_VOID)
        fill_struct(fill, type, type->size);
    else
        translate_vector_copy(translator, instruction, fill.destination, fill.source);
}

static LLVMValueRef atomic(Translator *translator, const IrInstruction *instruction)
{
    const LLVMAtomicOrdering order = LLVMAtomicOrderingSequentiallyConsistent;
    LLVMValueRef address = address_of(translator, instruction->a, ALIAS_ANY);
    LLVMValueRef value = narrowed_operand(translator, instruction->b, instruction->storage), old;
    if (instruction->op == IR_ATOMIC_COMPARE_EXCHANGE) {
        LLVMValueRef expected = narrowed_operand(translator, instruction->c, instruction->storage);
        LLVMValueRef pair = llvm.BuildAtomicCmpXchg(translator->builder, address, expected, value, order, order, false);
        old = llvm.BuildExtractValue(translator->builder, pair, 0, "");
    } else {
        LLVMAtomicRMWBinOp op = instruction->op == IR_ATOMIC_ADD ? LLVMAtomicRMWBinOpAdd : LLVMAtomicRMWBinOpXchg;
        old = llvm.BuildAtomicRMW(translator->builder, op, address, value, order, false);
    }
    return widen(translator, old, instruction->storage);
}

static void prefetch(Translator *translator, const IrInstruction *instruction)
{
    enum { FOR_READING = 0, OF_DATA = 1 };
    LLVMValueRef arguments[] = {translate_operand(translator, instruction->a, STORAGE_BYREF),
                                translate_constant(translator, STORAGE_I32, FOR_READING),
                                translate_operand(translator, instruction->b, STORAGE_I32),
                                translate_constant(translator, STORAGE_I32, OF_DATA)};
    translate_intrinsic(translator, "llvm.prefetch", &translator->types[STORAGE_BYREF], 1, arguments,
                        COUNT_OF(arguments));
}

static LLVMValueRef stack_allocate(Translator *translator, const IrInstruction *instruction)
{
    LLVMValueRef size = translate_operand(translator, instruction->a, STORAGE_I64);
    LLVMValueRef block = llvm.BuildArrayAlloca(translator->builder, translator->types[STORAGE_I8], size, "");
    llvm.SetAlignment(block, 16);
    return block;
}

static void fence(Translator *translator, const IrInstruction *instruction)
{
    LLVMAtomicOrdering order =
        instruction->flags & IR_VOLATILE ? LLVMAtomicOrderingSequentiallyConsistent : LLVMAtomicOrderingAcquireRelease;
    llvm.BuildFence(translator->builder, order, false, "");
}

LLVMValueRef translate_access(Translator *translator, const IrInstruction *instruction)
{
    polls_fence(translator, instruction);
    switch (instruction->op) {
    case IR_TOUCH_POLL_PAGE: polls_mark(translator, instruction); return NULL;
    case IR_LOAD: return load(translator, instruction);
    case IR_STORE: store(translator, instruction); return NULL;
    case IR_COPY:
    case IR_ZERO: copy_or_zero(translator, instruction); return NULL;
    case IR_SIMD: return translate_simd(translator, instruction);
    case IR_FENCE: fence(translator, instruction); return NULL;
    case IR_PREFETCH: prefetch(translator, instruction); return NULL;
    case IR_STACK_ALLOCATE: return stack_allocate(translator, instruction);
    case IR_KEEP_ALIVE:
        keep_alive(translator, (LLVMValueRef[]){translate_operand(translator, instruction->a, STORAGE_BYREF)}, 1);
        return NULL;
    default: return atomic(translator, instruction);
    }
}
