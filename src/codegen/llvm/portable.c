/* The description is the IR's own records, whole, with their pointers replaced. So a member that is added to the IR is
 * part of it unasked. One that holds an address must be replaced here, or no later run will find the entry. */
#include "codegen/llvm/portable.h"

#include "base/check.h"
#include "base/settings.h"

#include <string.h>

/* Stray bytes between members would only cost hits. */
#if __has_builtin(__builtin_clear_padding)
#define CLEAR_PADDING(record) __builtin_clear_padding(record)
#else
#define CLEAR_PADDING(record) (void)(record)
#endif

#define APPEND_RECORD(text, record) \
    (CLEAR_PADDING(&(record)), text_append_bytes(text, (const char *)&(record), sizeof(record)))

typedef struct {
    const void *address;
    uintptr_t rank;
} Ranked;

/* What precedes the addresses, the sites and the object. All keep the object's alignment. */
typedef struct {
    uint64_t address_count, site_count;
} PackedHeader;

static bool ranked_matches(const void *item, const void *key)
{
    return ((const Ranked *)item)->address == key;
}

static Ranked *find_ranked(const PortableFunction *portable, const void *address)
{
    return table_find(&portable->ranks, hash_mix(0, (uintptr_t)address), ranked_matches, address);
}

/* A rank has the type of the pointer that it replaces. */
static void *rank_of(PortableFunction *portable, const void *address)
{
    Ranked *ranked = find_ranked(portable, address);
    if (!ranked) {
        ranked = ARENA_NEW(portable->function->arena, Ranked);
        *ranked = (Ranked){address, portable->addresses.count};
        table_insert(&portable->ranks, hash_mix(0, (uintptr_t)address), ranked);
        VECTOR_PUSH_IN(portable->function->arena, &portable->addresses, address);
    }
    return (void *)ranked->rank;
}

static void *variable_number(const IrVariable *variable)
{
    return (void *)(uintptr_t)(variable ? variable->index + 1 : 0);
}

static void *block_number(const IrBlock *block)
{
    return (void *)(uintptr_t)(block ? block->index + 1 : 0);
}

static void describe_number(PortableFunction *portable, uintptr_t number)
{
    text_append_bytes(&portable->description, (const char *)&number, sizeof number);
}

static void describe_offsets(PortableFunction *portable, OffsetList list)
{
    describe_number(portable, list.count);
    if (list.count)
        text_append_bytes(&portable->description, (const char *)list.offsets, list.count * sizeof *list.offsets);
}

/* Only the layout of a value counts, so instantiations over different classes may share their code. */
static void describe_type(PortableFunction *portable, const Type *type)
{
    describe_number(portable, type->storage);
    if (type->storage == STORAGE_STRUCT) {
        describe_number(portable, type->size);
        describe_number(portable, type->alignment);
        describe_number(portable, type->lane_storage);
        describe_offsets(portable, type->references);
        describe_offsets(portable, type->byrefs);
    }
}

static void describe_variable(PortableFunction *portable, const IrVariable *variable)
{
    IrVariable copy = *variable;
    copy.type = NULL;
    APPEND_RECORD(&portable->description, copy);
    if (variable->in_memory)
        describe_type(portable, variable->type);
}

static void describe_operand(PortableFunction *portable, IrOperand operand)
{
    if (operand.kind == OPERAND_VARIABLE || operand.kind == OPERAND_ADDRESS) {
        operand.variable = variable_number(operand.variable);
    } else if (operand.kind == OPERAND_SYMBOL) {
        describe_number(portable, (uintptr_t)rank_of(portable, (Code)operand.symbol + operand.offset));
        operand.symbol = rank_of(portable, operand.symbol);
    }
    APPEND_RECORD(&portable->description, operand);
}

static void describe_call(PortableFunction *portable, IrCall call)
{
    call.arguments = NULL;
    call.second_result = variable_number(call.second_result);
    call.callee = rank_of(portable, call.callee);
    APPEND_RECORD(&portable->description, call);
}

static void describe_instruction(PortableFunction *portable, const IrBlock *block, IrInstruction *instruction)
{
    IrInstruction copy = *instruction;
    bool has_type = copy.op == IR_COPY || copy.op == IR_ZERO;
    bool has_odds = (copy.op == IR_BRANCH || copy.op == IR_SWITCH) && copy.odds;
    copy.next = NULL;
    copy.result = variable_number(copy.result);
    copy.a = copy.b = copy.c = (IrOperand){0};
    copy.origin.frame = rank_of(portable, copy.origin.frame);
    if (has_type || has_odds || copy.op == IR_CALL)
        copy.scale = 1;
    APPEND_RECORD(&portable->description, copy);
    if (has_type)
        describe_type(portable, instruction->type);
    if (has_odds)
        text_append_bytes(&portable->description, (const char *)instruction->odds, block->target_count);
    if (copy.op == IR_CALL)
        describe_call(portable, *instruction->call);
    for (uint32_t index = 0; index < ir_operand_count(instruction); index++)
        describe_operand(portable, *ir_operand(instruction, index));
}

static void describe_block(PortableFunction *portable, const IrBlock *block)
{
    IrBlock copy = *block;
    copy.next = block_number(block->next);
    copy.first = copy.last = NULL;
    copy.targets = NULL;
    APPEND_RECORD(&portable->description, copy);
    for (uint32_t index = 0; index < block->target_count; index++)
        describe_number(portable, block->targets[index]->index);
    IR_EACH_INSTRUCTION (instruction, block)
        describe_instruction(portable, block, instruction);
}

static void describe_region(PortableFunction *portable, IrRegion region)
{
    region.catch_type = rank_of(portable, region.catch_type);
    region.pad = block_number(region.pad);
    region.filter = block_number(region.filter);
    APPEND_RECORD(&portable->description, region);
}

static void describe_head(PortableFunction *portable, IrFunction function)
{
    function.arena = NULL;
    function.method = rank_of(portable, function.method);
    function.variables.items = function.parameters.items = NULL;
    function.first_block = NULL;
    function.regions = NULL;
    APPEND_RECORD(&portable->description, function);
}

void portable_describe(PortableFunction *portable, IrFunction *function)
{
    *portable = (PortableFunction){.function = function};
    rank_of(portable, NULL);
    describe_number(portable, settings.disabled_passes);
    describe_head(portable, *function);
    VECTOR_EACH (variable, &function->variables)
        describe_variable(portable, *variable);
    VECTOR_EACH (parameter, &function->parameters)
        describe_number(portable, (*parameter)->index);
    for (uint32_t index = 0; index < function->region_count; index++)
        describe_region(portable, function->regions[index]);
    IR_EACH_BLOCK (block, function)
        describe_block(portable, block);
}

void portable_free(PortableFunction *portable)
{
    free(portable->description.bytes);
    table_free(&portable->ranks);
}

static void *known_rank(const PortableFunction *portable, const void *address)
{
    const Ranked *ranked = find_ranked(portable, address);
    CHECK(ranked, "optimised code names an address that is not in its IR");
    return (void *)ranked->rank;
}

void portable_pack(PortableFunction *portable, const Linkage *linkage, const void *object, size_t size, Text *packed)
{
    PackedHeader header = {linkage->addresses.count, linkage->sites.count};
    APPEND_RECORD(packed, header);
    VECTOR_EACH (address, &linkage->addresses) {
        uintptr_t rank = (uintptr_t)known_rank(portable, *address);
        APPEND_RECORD(packed, rank);
    }
    VECTOR_EACH (site, &linkage->sites) {
        LinkSite copy;
        memset(&copy, 0, sizeof copy); /* Entries are compared, and clang cannot clear padding afterwards. */
        copy.kind = site->kind;
        copy.region = site->region;
        copy.origin.offset = site->origin.offset;
        copy.target = known_rank(portable, site->target);
        copy.origin.frame = known_rank(portable, site->origin.frame);
        APPEND_RECORD(packed, copy);
    }
    text_append_bytes(packed, object, size);
}

const void *portable_unpack(const PortableFunction *portable, const Text *packed, Linkage *linkage)
{
    const void *const *addresses = portable->addresses.items;
    const PackedHeader *header = (const PackedHeader *)packed->bytes;
    const uintptr_t *ranks = (const uintptr_t *)(header + 1);
    const LinkSite *sites = (const LinkSite *)(ranks + header->address_count);
    for (size_t index = 0; index < header->address_count; index++)
        VECTOR_PUSH_IN(portable->function->arena, &linkage->addresses, addresses[ranks[index]]);
    for (size_t index = 0; index < header->site_count; index++) {
        LinkSite site = sites[index];
        site.target = addresses[(uintptr_t)site.target];
        site.origin.frame = addresses[(uintptr_t)site.origin.frame];
        VECTOR_PUSH_IN(portable->function->arena, &linkage->sites, site);
    }
    return sites + header->site_count;
}
