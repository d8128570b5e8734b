/* A stand-in for the vm: the C functions that random code calls, with a collector and an unwinder for its one frame. */
#include "world.h"

#include "base/check.h"
#include "base/table.h"

#include <math.h>
#include <setjmp.h>
#include <string.h>

enum { GENERAL_COUNT = 6, VECTOR_COUNT = 8, EPOCH_MASK = 0xFFFF, TAG_SHIFT = 56, REFERENCE_TAG = 0x7A };

World *world;
__thread uint8_t thread_area[THREAD_AREA_SIZE] __attribute__((aligned(16)));

static const CompiledCode *running;
static const CodeSite *throwing_site; /* While a filter runs. */
static uint32_t epoch, fault_count;
static jmp_buf outside;

typedef struct {
    uint64_t general[GENERAL_COUNT], vector[VECTOR_COUNT], stack[MOST_ARGUMENTS + 1];
} Arguments;

typedef struct Frame {
    uint8_t *caller;
    Code return_address;
    uint64_t stack_arguments[];
} Frame;

/* call_with() loads the arguments, calls, and leaves rax and rdx in general[] and xmm0 and xmm1 in vector[]. It gives
 * false if rbx or r12 to r15 changed. The callees' entry does the reverse around handle_call(), and spoils every
 * register that it may. */
bool call_with(Code code, Arguments *arguments);
int call_filter(Code filter, void *frame);
_Noreturn void land(Code pad, void *frame, void *stack);
void callee_entry(void);
void handle_call(Arguments *registers, Frame *frame);
__asm__(".pushsection .text\n"
        ".intel_syntax noprefix\n"
        ".macro transfer operation, move, name, base\n"
        "    .ifc \\operation, load; \\move \\name, [\\base + position]\n"
        "    .else; \\move [\\base + position], \\name; .endif\n"
        "    .set position, position + 8\n"
        ".endm\n"
        ".macro registers operation, base\n"
        "    .set position, 0\n"
        "    .irp name, rdi, rsi, rdx, rcx, r8, r9; transfer \\operation, mov, \\name, \\base; .endr\n"
        "    .irp number, 0, 1, 2, 3, 4, 5, 6, 7; transfer \\operation, movq, xmm\\number, \\base; .endr\n"
        ".endm\n"
        "call_with:\n"
        "    .irp name, rbp, rbx, r12, r13, r14, r15, rsi; push \\name; .endr\n"
        "    mov r11, rdi; mov rax, rsi; mov ecx, 20\n"
        "1:  push [rax + 104 + rcx * 8]; loop 1b\n"
        "    .irp name, rbx, r12, r13, r14, r15; mov \\name, 77; .endr\n"
        "    registers load, rax\n"
        "    call r11\n"
        "    add rsp, 160; pop rcx\n"
        "    mov [rcx], rax; mov [rcx + 8], rdx; movq [rcx + 48], xmm0; movq [rcx + 56], xmm1\n"
        "    xor eax, eax\n"
        "    .irp name, rbx, r12, r13, r14, r15; xor \\name, 77; or rax, \\name; .endr\n"
        "    setz al\n"
        "    .irp name, r15, r14, r13, r12, rbx, rbp; pop \\name; .endr\n"
        "    ret\n"
        "call_filter:\n"
        "    push rbp; mov rbp, rsi; call rdi; pop rbp; ret\n"
        "land:\n"
        "    .irp name, rbx, r12, r13, r14, r15; mov \\name, -1; .endr\n"
        "    mov rbp, rsi; mov rsp, rdx; jmp rdi\n"
        "callee_entry:\n"
        "    push rbp; mov rbp, rsp; sub rsp, 112\n"
        "    registers store, rsp\n"
        "    mov rdi, rsp; mov rsi, rbp; call handle_call\n"
        "    .irp name, rcx, rsi, rdi, r8, r9, r10, r11; mov \\name, -1; .endr\n"
        "    .irp number, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15; movq xmm\\number, rcx; .endr\n"
        "    mov rax, [rsp]; mov rdx, [rsp + 8]; movq xmm0, [rsp + 48]; movq xmm1, [rsp + 56]\n"
        "    leave; ret\n"
        ".att_syntax\n"
        ".popsection\n");

typedef struct {
    uint32_t general, vector, stack;
} Taken;

static uint64_t *next_place(Taken *taken, Storage storage, Arguments *registers, uint64_t *stack)
{
    if (storage_is_float(storage))
        return taken->vector < VECTOR_COUNT ? &registers->vector[taken->vector++] : &stack[taken->stack++];
    return taken->general < GENERAL_COUNT ? &registers->general[taken->general++] : &stack[taken->stack++];
}

uint64_t world_canonical(Storage storage, uint64_t bits)
{
    union {
        uint64_t bits;
        float single;
        double real;
    } value = {bits};
    switch (storage) {
    case STORAGE_VOID: return 0;
    case STORAGE_I32: return (uint32_t)bits;
    case STORAGE_F32: return isnan(value.single) ? UINT64_MAX : (uint32_t)bits;
    case STORAGE_F64: return isnan(value.real) ? UINT64_MAX : bits;
    case STORAGE_REFERENCE: fault_count += bits && (bits & EPOCH_MASK) != epoch; return bits & ~(uint64_t)EPOCH_MASK;
    default: return bits;
    }
}

uint64_t world_reference(uint32_t identity)
{
    return (uint64_t)REFERENCE_TAG << TAG_SHIFT | (uint64_t)identity << 16;
}

void world_note(uint64_t value)
{
    uint64_t words[] = {world->calls, value};
    world->calls = (world->calls << 32) ^ hash_bytes(words, sizeof(words));
}

bool world_call(CallShape shape, const uint64_t *arguments, uint64_t results[2])
{
    world_note(shape.bits);
    for (uint32_t index = 0; index < MOST_ARGUMENTS && shape_storage(shape, index); index++)
        world_note(world_canonical(shape_storage(shape, index), arguments[index]));
    results[0] = results[1] = world->calls;
    if (shape.gives_reference)
        results[0] = world_reference((uint32_t)world->calls);
    results[1] *= 31;
    return !shape.may_throw || world->calls % 3;
}

static void move_roots(uint8_t *frame, FrameRoots roots)
{
    for (uint32_t index = 0; index < roots.count; index++) {
        uint64_t *slot = (uint64_t *)(frame + roots.items[index].offset);
        bool is_tagged = *slot >> TAG_SHIFT == REFERENCE_TAG;
        if (roots.items[index].kind == ROOT_CONSERVATIVE || !*slot)
            continue;
        fault_count += is_tagged ? (*slot & EPOCH_MASK) != epoch : roots.items[index].kind == ROOT_REFERENCE;
        *slot += is_tagged;
    }
}

static void collect(uint8_t *frame, const CodeSite *site)
{
    if (running->tier != TIER_BASELINE || epoch == EPOCH_MASK - 1)
        return;
    fault_count += site->in_filter != (throwing_site != NULL);
    move_roots(frame, running->roots);
    move_roots(frame, site->roots);
    if (throwing_site)
        move_roots(frame, throwing_site->roots);
    epoch++;
}

static const CodeSite *site_of(const Frame *frame)
{
    const CodeSite *site = code_site_at(running, frame->return_address);
    CHECK(site && frame->return_address < running->start + running->size, "a safepoint has no site within its code");
    return site;
}

static _Noreturn void unwind(Frame *frame)
{
    const CodeSite *site = site_of(frame);
    if (site->region == IR_NO_REGION)
        longjmp(outside, 1);
    if (running->regions[site->region].kind == CLAUSE_FILTER) {
        throwing_site = site;
        world_note((uint32_t)call_filter(running->start + running->regions[site->region].filter_offset, frame->caller));
        throwing_site = NULL;
    }
    land(running->start + site->pad_offset, frame->caller, frame->stack_arguments);
}

void handle_call(Arguments *registers, Frame *frame)
{
    CHECK((uintptr_t)frame % 16 == 0, "the stack is misaligned at a call");
    CallShape shape = {.bits = registers->general[0]};
    uint64_t arguments[MOST_ARGUMENTS] = {0}, results[2];
    Taken taken = {.general = 1};
    for (uint32_t index = 0; index < MOST_ARGUMENTS && shape_storage(shape, index); index++)
        arguments[index] = *next_place(&taken, shape_storage(shape, index), registers, frame->stack_arguments);
    bool returns = world_call(shape, arguments, results);
    if (!shape.is_leaf) {
        fault_count += running->tier == TIER_BASELINE && site_of(frame)->argument_words != taken.stack;
        collect(frame->caller, site_of(frame));
    }
    if (!returns)
        unwind(frame);
    results[0] |= shape.gives_reference ? epoch : 0;
    registers->general[0] = results[shape.first_is_float];
    registers->vector[0] = results[!shape.first_is_float];
    registers->general[1] = registers->vector[1] = results[1];
}

static void throw_from_check(void)
{
    Frame *frame = __builtin_frame_address(0);
    collect(frame->caller, site_of(frame));
    unwind(frame);
}

/* mov rax, target; jmp rax */
static Code near_thunk(void (*target)(void))
{
    uint8_t bytes[] = {0x48, 0xB8, [10] = 0xFF, 0xE0};
    memcpy(bytes + 2, &target, sizeof(target));
    Code thunk = near_allocate_code(sizeof(bytes), 16);
    memcpy(near_writable(thunk), bytes, sizeof(bytes));
    return thunk;
}

Code *world_callee;
Code world_thrower;

void world_start(void)
{
    world = near_allocate_aligned(sizeof(World), _Alignof(World));
    world_callee = near_allocate(2 * sizeof(Code));
    world_callee[0] = world_callee[1] = near_thunk(callee_entry);
    world_thrower = near_thunk(throw_from_check);
}

void world_reset(void)
{
    memset(world, 0, sizeof(World));
    for (uint32_t index = 0; index < AREA_SIZE; index++)
        world->area[index] = (uint8_t)hash_mix(index, index);
    memcpy(thread_area, world->area, THREAD_AREA_SIZE);
    epoch = fault_count = 0;
}

/* Fills the stack with what looks like a stale reference. */
static __attribute__((noinline)) void soil_stack(void)
{
    volatile uint64_t words[2048];
    for (size_t index = 0; index < COUNT_OF(words); index++)
        words[index] = world_reference(0) | EPOCH_MASK;
}

static void run(const IrFunction *function, const uint64_t *arguments)
{
    Arguments passed = {0};
    Taken taken = {0};
    for (size_t index = 0; index < function->parameters.count; index++)
        *next_place(&taken, function->parameters.items[index]->storage, &passed, passed.stack) = arguments[index];
    soil_stack();
    CHECK(call_with(running->start, &passed), "a callee-saved register changed");
    taken = (Taken){0};
    for (size_t index = 0; index < 2; index++) {
        Storage storage = function->results[index];
        world->results[index] = world_canonical(storage, *next_place(&taken, storage, &passed, passed.stack));
    }
}

uint32_t world_run(const IrFunction *function, const CompiledCode *code, const uint64_t *arguments)
{
    running = code;
    if (setjmp(outside))
        world->has_thrown = true;
    else
        run(function, arguments);
    return fault_count;
}
