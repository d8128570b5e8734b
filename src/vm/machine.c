/* The stubs for x86-64 under the System V ABI. They use only r10 and r11 as scratch. */
#include "vm/machine.h"

#include "base/check.h"
#include "codegen/x64/convention.h"
#include "ir/builder.h"
#include "vm/faults.h"
#include "vm/observer.h"
#include "vm/unwind.h"

#include <signal.h>
#include <string.h>

enum { WORD = 8, STACK_ALIGNMENT = 16, VECTOR_ARGUMENTS = 8 };

static const Register callee_saved[] = {RBX, R12, R13, R14, R15};
static const Register general_arguments[] = {RDI, RSI, RDX, RCX, R8, R9};
static const Register vector_arguments[] = {XMM0, XMM1, XMM0 + 2, XMM0 + 3, XMM0 + 4, XMM0 + 5, XMM0 + 6, XMM7};
static const Register results[] = {RAX, RDX, XMM0, XMM1};

static Code enter_stub, leave_stub, enter_thread_stub, leave_callback_stub, land_stub;

/* Assembling */

typedef struct {
    Arena arena;
    Assembler assembler;
} Workspace;

static Assembler *begin(Workspace *workspace)
{
    *workspace = (Workspace){.assembler.arena = &workspace->arena};
    return &workspace->assembler;
}

static Code finish(Workspace *workspace)
{
    Code code = x64_install(&workspace->assembler, workspace->assembler.size);
    arena_free(&workspace->arena);
    return code;
}

static Place thread_local_place(const void *address)
{
    return (Place){ir_thread_local(address).offset, PLACE_THREAD, NO_REGISTER, NO_REGISTER, 0};
}

static Place near_place(const void *address)
{
    return in_memory(NO_REGISTER, (int32_t)near_address(address));
}

static void load(Assembler *assembler, Register reg, Place place)
{
    x64_emit(assembler, is_vector_register(reg) ? X64_VECTOR_LOAD | DOUBLE : X64_LOAD | WIDE, reg, place);
}

static void store(Assembler *assembler, Register reg, Place place)
{
    x64_emit(assembler, is_vector_register(reg) ? X64_VECTOR_STORE | DOUBLE : X64_STORE | WIDE, reg, place);
}

static void copy(Assembler *assembler, Place destination, Place source)
{
    load(assembler, R11, source);
    store(assembler, R11, destination);
}

static void store_constant(Assembler *assembler, Opcode width, Place place, int32_t value)
{
    x64_emit(assembler, X64_STORE_IMMEDIATE | width, RAX, place);
    x64_immediate(assembler, value, sizeof(value));
}

typedef void Transfer(Assembler *assembler, Register reg, Place place);

static void transfer_each(Assembler *assembler, Transfer *transfer, const Register *registers, size_t count,
                          int32_t offset)
{
    for (size_t index = 0; index < count; index++)
        transfer(assembler, registers[index], in_memory(RBP, offset + WORD * (int32_t)index));
}

/* Loads or stores an array of registers, from `offset` in the frame upwards. */
#define TRANSFER(assembler, transfer, registers, offset) \
    transfer_each(assembler, transfer, registers, COUNT_OF(registers), offset)

static void go_to_c(Assembler *assembler, Opcode call_or_jump, const void *function)
{
    x64_set(assembler, R11, (intptr_t)function);
    x64_unary(assembler, call_or_jump, in_register(R11));
}

/* Makes a frame, and copies the caller's stack arguments to its top. */
static void open_frame(Assembler *assembler, size_t size, uint32_t stack_words)
{
    x64_plain(assembler, X64_PUSH, RBP);
    x64_move(assembler, RBP, RSP);
    size = align_up(size + (size_t)WORD * stack_words, STACK_ALIGNMENT);
    x64_with_immediate(assembler, X64_SUB | WIDE, in_register(RSP), (int32_t)size);
    for (int32_t offset = 0; offset < WORD * (int32_t)stack_words; offset += WORD)
        copy(assembler, in_memory(RSP, offset), in_memory(RBP, (int32_t)sizeof(FrameLink) + offset));
}

static void close_frame(Assembler *assembler)
{
    x64_plain(assembler, X64_LEAVE, RAX);
    x64_plain(assembler, X64_RET, RAX);
}

uint32_t machine_stack_words(const IrOperand *arguments, uint32_t count)
{
    ArgumentCursor cursor = {0};
    for (uint32_t index = 0; index < count; index++)
        next_argument(&cursor, arguments[index].storage);
    return cursor.words;
}

/* From managed code to C. The frame is a Transition, and below it room for the vector arguments or the results. */

#define TRANSITION_OFFSET(member) ((int32_t)offsetof(Transition, member) - (int32_t)offsetof(Transition, link))
#define IN_TRANSITION(member) in_memory(RBP, TRANSITION_OFFSET(member))

enum { SPILL_OFFSET = TRANSITION_OFFSET(previous) - WORD * VECTOR_ARGUMENTS };

static void open_transition(Assembler *assembler, uint32_t stack_words, int32_t root_count)
{
    open_frame(assembler, -SPILL_OFFSET, stack_words);
    TRANSFER(assembler, store, callee_saved, TRANSITION_OFFSET(roots));
    store_constant(assembler, WIDE, IN_TRANSITION(root_count), root_count);
    copy(assembler, IN_TRANSITION(handle_top), thread_local_place(&handle_top));
    copy(assembler, IN_TRANSITION(previous), thread_local_place(&current_thread.transition));
    x64_emit(assembler, X64_LEA, R11, IN_TRANSITION(previous));
    store(assembler, R11, thread_local_place(&current_thread.transition));
}

static void close_transition(Assembler *assembler)
{
    copy(assembler, thread_local_place(&current_thread.transition), IN_TRANSITION(previous));
}

static void call_runtime(Assembler *assembler, const void *function)
{
    go_to_c(assembler, X64_CALL, function);
    copy(assembler, thread_local_place(&handle_top), IN_TRANSITION(handle_top));
    x64_with_immediate(assembler, X64_CMP, thread_local_place(&current_thread.error.kind), ERROR_NONE);
    uint32_t succeeded = x64_skip(assembler, IF_EQUAL);
    go_to_c(assembler, X64_CALL, unwind_throw_thread_error);
    x64_end_skip(assembler, succeeded);
}

static void turn_native(Assembler *assembler)
{
    store_constant(assembler, 0, thread_local_place(&current_thread.mode), THREAD_NATIVE);
}

/* thread_turn_running(), up to its test: the flags say "equal" if the thread need not block. */
static void turn_running(Assembler *assembler)
{
    x64_set(assembler, R11, THREAD_RUNNING);
    x64_emit(assembler, stops_fence_others ? X64_STORE : X64_XCHG, R11, thread_local_place(&current_thread.mode));
    x64_with_immediate(assembler, X64_CMP, near_place((const void *)safepoint_requested), 0);
}

static void call_native(Assembler *assembler, const void *function_or_null)
{
    turn_native(assembler);
    x64_set(assembler, RAX, VECTOR_ARGUMENTS); /* For a variadic function. */
    if (function_or_null)
        go_to_c(assembler, X64_CALL, function_or_null);
    else
        x64_unary(assembler, X64_CALL, thread_local_place(&current_thread.native_target));
    turn_running(assembler);
    uint32_t may_run = x64_skip(assembler, IF_EQUAL);
    TRANSFER(assembler, store, results, SPILL_OFFSET);
    go_to_c(assembler, X64_CALL, safepoint_block);
    TRANSFER(assembler, load, results, SPILL_OFFSET);
    x64_end_skip(assembler, may_run);
}

static uintptr_t lowest_kept_address(const Entry *entry)
{
    return entry->stack_pointer ? entry->stack_pointer : (uintptr_t)entry;
}

static _Noreturn void abandon_overflow(void)
{
    if (!vm_host->is_guest)
        faults_end_by_overflow(__builtin_frame_address(0));
    uintptr_t top = lowest_kept_address(current_thread.entry);
    machine_land(&(StackFrame){.top = (void **)(top & -STACK_ALIGNMENT) - 1}, (Code)unwind_abandon_overflow);
}

/* A guest or an observer outlasts a stack overflow, but not one in C, which may hold a lock. So C is entered only with
 * room. */
static void check_stack_room(Assembler *assembler)
{
    enum { ROOM = 64 << 10 };
    if (!vm_host->is_guest && !observer.end)
        return;
    x64_move(assembler, R11, RSP);
    x64_emit(assembler, X64_SUB | WIDE, R11, thread_local_place((const void *)&current_thread.stack_low));
    x64_with_immediate(assembler, X64_CMP | WIDE, in_register(R11), ROOM);
    uint32_t has_room = x64_skip(assembler, IF_ABOVE);
    go_to_c(assembler, X64_JMP, abandon_overflow);
    x64_end_skip(assembler, has_room);
}

Code machine_foreign_stub(const void *function_or_null, CallMode mode, uint32_t stack_words)
{
    Workspace workspace;
    Assembler *assembler = begin(&workspace);
    check_stack_room(assembler);
    if (mode == CALL_LEAF) {
        go_to_c(assembler, X64_JMP, function_or_null);
        return finish(&workspace);
    }
    open_transition(assembler, stack_words, TRANSITION_REGISTERS);
    (mode == CALL_RUNTIME ? call_runtime : call_native)(assembler, function_or_null);
    close_transition(assembler);
    close_frame(assembler);
    return finish(&workspace);
}

static void transfer_arguments(Assembler *assembler, Transfer *transfer)
{
    TRANSFER(assembler, transfer, general_arguments, TRANSITION_OFFSET(roots[TRANSITION_REGISTERS]));
    TRANSFER(assembler, transfer, vector_arguments, SPILL_OFFSET);
}

/* The key arrives in r10. */
Code machine_resolver_stub(Resolver *resolver)
{
    Workspace workspace;
    Assembler *assembler = begin(&workspace);
    check_stack_room(assembler);
    open_transition(assembler, 0, TRANSITION_REGISTERS + TRANSITION_ARGUMENTS);
    transfer_arguments(assembler, store);
    x64_move(assembler, RSI, RDI);
    x64_move(assembler, RDI, R10);
    call_runtime(assembler, resolver);
    close_transition(assembler);
    transfer_arguments(assembler, load);
    x64_plain(assembler, X64_LEAVE, RAX);
    x64_unary(assembler, X64_JMP, in_register(RAX));
    return finish(&workspace);
}

/* Stubs of a fixed form. There are thousands, so they are written as bytes. */

typedef struct __attribute__((packed)) {
    uint8_t set_r10[2];
    uint32_t key;
    uint8_t jump;
    uint32_t distance;
} KeyedStub;

Code machine_keyed_stub(uint32_t key, Code resolver_stub)
{
    Code code = near_allocate_code(sizeof(KeyedStub), 1);
    uint32_t distance = near_address(resolver_stub) - near_address(code + sizeof(KeyedStub));
    *(KeyedStub *)near_writable(code) = (KeyedStub){{0x41, 0xBA}, key, 0xE9, distance};
    return code;
}

typedef struct __attribute__((packed)) {
    uint8_t add_8_to_rdi[4], jump_through[3];
    uint32_t cell;
} CellStub;

static const CellStub cell_stub = {{0x48, 0x83, 0xC7, sizeof(Object)}, {0xFF, 0x24, 0x25}, 0};

Code machine_cell_stub(const void *cell, bool unboxes)
{
    Code code = near_allocate_code(sizeof(CellStub), STACK_ALIGNMENT);
    CellStub *stub = (CellStub *)near_writable(code);
    *stub = cell_stub;
    stub->cell = near_address(cell);
    return unboxes ? code : code + offsetof(CellStub, jump_through);
}

/* No other address that managed code holds leads to a jump through an absolute address. */
void *machine_cell_of_stub(Code code)
{
    const CellStub *stub = (const CellStub *)((uintptr_t)code & -(uintptr_t)STACK_ALIGNMENT);
    if (!near_is_code(code) || memcmp(stub, &cell_stub, offsetof(CellStub, cell)) != 0)
        return NULL;
    return (void *)(uintptr_t)stub->cell;
}

/* From C to managed code */

/* Managed code would keep C's values alive as conservative roots, so it starts with the registers clear. */
static void take_callee_saved(Assembler *assembler, int32_t offset)
{
    TRANSFER(assembler, store, callee_saved, offset);
    for (size_t index = 0; index < COUNT_OF(callee_saved); index++)
        x64_set(assembler, callee_saved[index], 0);
}

/* thread_enter(), keeping the argument registers. */
static Code make_enter_thread_stub(void)
{
    Workspace workspace;
    Assembler *assembler = begin(&workspace);
    open_frame(assembler, -SPILL_OFFSET, 0);
    transfer_arguments(assembler, store);
    go_to_c(assembler, X64_CALL, thread_enter);
    transfer_arguments(assembler, load);
    close_frame(assembler);
    return finish(&workspace);
}

/* Only a thread that is new, or that must block, needs the runtime. */
static void enter_thread(Assembler *assembler)
{
    x64_emit(assembler, X64_MOVZX_8, R11, thread_local_place(&current_thread.is_attached));
    x64_with_immediate(assembler, X64_CMP, in_register(R11), true);
    uint32_t is_new = x64_skip(assembler, IF_NOT_EQUAL);
    turn_running(assembler);
    uint32_t may_run = x64_skip(assembler, IF_EQUAL);
    x64_end_skip(assembler, is_new);
    go_to_c(assembler, X64_CALL, enter_thread_stub);
    x64_end_skip(assembler, may_run);
}

/* A callback's frame is the callee-saved registers, and below them an Entry. */
enum { SAVED_OFFSET = -WORD * (int32_t)COUNT_OF(callee_saved), ENTRY_OFFSET = SAVED_OFFSET - (int32_t)sizeof(Entry) };

#define IN_ENTRY(member) in_memory(RBP, ENTRY_OFFSET + (int32_t)offsetof(Entry, member))

static void open_callback_entry(Assembler *assembler)
{
    copy(assembler, IN_ENTRY(previous), thread_local_place(&current_thread.entry));
    store_constant(assembler, 0, IN_ENTRY(is_outermost), true);
    store_constant(assembler, WIDE, IN_ENTRY(stack_pointer), 0);
    x64_emit(assembler, X64_LEA, R11, in_memory(RBP, ENTRY_OFFSET));
    store(assembler, R11, thread_local_place(&current_thread.entry));
}

static void return_from_callback(Assembler *assembler)
{
    copy(assembler, thread_local_place(&current_thread.entry), IN_ENTRY(previous));
    turn_native(assembler);
    TRANSFER(assembler, load, callee_saved, SAVED_OFFSET);
    close_frame(assembler);
}

Code machine_callback_stub(const void *cell, uint32_t stack_words)
{
    Workspace workspace;
    Assembler *assembler = begin(&workspace);
    open_frame(assembler, WORD - ENTRY_OFFSET, stack_words);
    store(assembler, R10, in_memory(RSP, WORD * (int32_t)stack_words));
    enter_thread(assembler);
    open_callback_entry(assembler);
    take_callee_saved(assembler, SAVED_OFFSET);
    x64_unary(assembler, X64_CALL, near_place(cell));
    return_from_callback(assembler);
    return finish(&workspace);
}

/* Takes the Entry. */
static Code make_leave_callback_stub(void)
{
    Workspace workspace;
    Assembler *assembler = begin(&workspace);
    x64_emit(assembler, X64_LEA, RBP, in_memory(RDI, -ENTRY_OFFSET));
    for (size_t index = 0; index < COUNT_OF(results); index++)
        load(assembler, results[index], IN_ENTRY(stack_pointer)); /* Which is zero. */
    return_from_callback(assembler);
    return finish(&workspace);
}

enum { ENTER_FRAME_SIZE = 48 };

/* Finds its frame by the stack pointer, since a filter is given another frame pointer. */
static void return_from_entry(Assembler *assembler)
{
    x64_emit(assembler, X64_LEA, RBP, in_memory(RSP, ENTER_FRAME_SIZE));
    TRANSFER(assembler, load, callee_saved, -ENTER_FRAME_SIZE);
    close_frame(assembler);
}

/* Takes machine_enter()'s parameters. */
static Code make_enter_stub(void)
{
    Workspace workspace;
    Assembler *assembler = begin(&workspace);
    open_frame(assembler, ENTER_FRAME_SIZE, 0);
    take_callee_saved(assembler, -ENTER_FRAME_SIZE);
    store(assembler, RSP, in_memory(RDI, offsetof(Entry, stack_pointer)));
    x64_between(assembler, X64_TEST | WIDE, R8, R8);
    x64_between(assembler, (X64_CMOV + IF_NOT_EQUAL) | WIDE, RBP, R8);
    x64_move(assembler, RAX, RSI);
    x64_move(assembler, RDI, RDX);
    x64_move(assembler, RSI, RCX);
    x64_unary(assembler, X64_CALL, in_register(RAX));
    x64_between(assembler, X64_LOAD, RAX, RAX);
    return_from_entry(assembler);
    return finish(&workspace);
}

/* Takes the Entry's stack pointer. */
static Code make_leave_stub(void)
{
    Workspace workspace;
    Assembler *assembler = begin(&workspace);
    x64_move(assembler, RSP, RDI);
    x64_set(assembler, RAX, MACHINE_LEFT);
    return_from_entry(assembler);
    return finish(&workspace);
}

/* Takes the frame pointer, the stack pointer and the pad. */
static Code make_land_stub(void)
{
    Workspace workspace;
    Assembler *assembler = begin(&workspace);
    for (size_t index = 0; index < COUNT_OF(callee_saved); index++)
        x64_set(assembler, callee_saved[index], 0);
    x64_move(assembler, RBP, RDI);
    x64_move(assembler, RSP, RSI);
    x64_unary(assembler, X64_JMP, in_register(RDX));
    return finish(&workspace);
}

void machine_start(void)
{
    enter_stub = make_enter_stub();
    leave_stub = make_leave_stub();
    enter_thread_stub = make_enter_thread_stub();
    leave_callback_stub = make_leave_callback_stub();
    land_stub = make_land_stub();
}

int64_t machine_enter(Entry *entry, Code code, const void *a, void *b, FrameLink *frame_or_null)
{
    return ((__typeof__(machine_enter) *)enter_stub)(entry, code, a, b, frame_or_null);
}

void machine_leave_entry(const Entry *entry)
{
    ((void (*)(uintptr_t))leave_stub)(entry->stack_pointer);
    __builtin_unreachable();
}

void machine_leave_callback(Entry *entry)
{
    ((void (*)(Entry *))leave_callback_stub)(entry);
    __builtin_unreachable();
}

void machine_land(const StackFrame *frame, Code pad)
{
    ((void (*)(FrameLink *, void **, Code))land_stub)(frame->base, frame->top, pad);
    __builtin_unreachable();
}

/* Signals */

FrameLink machine_interrupted_call(const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
    return (FrameLink){(FrameLink *)registers[REG_RBP], (Code)registers[REG_RIP] + 1};
}

uint8_t *machine_stack_pointer(const ucontext_t *context)
{
    return (uint8_t *)context->uc_mcontext.gregs[REG_RSP];
}

/* The kernel describes the extended state in the last bytes of the legacy one. */
void *machine_end_of_registers(const ucontext_t *context)
{
    struct _libc_fpstate *legacy = context->uc_mcontext.fpregs;
    const struct _fpx_sw_bytes *extended = (const struct _fpx_sw_bytes *)(legacy + 1) - 1;
    return (uint8_t *)legacy + (extended->magic1 == FP_XSTATE_MAGIC1 ? extended->xstate_size : sizeof *legacy);
}

/* Both back ends set up the frame before any access that may fault. */
void machine_redirect(ucontext_t *context, Code thrower)
{
    greg_t *registers = context->uc_mcontext.gregs;
    Code *return_slot = (Code *)(registers[REG_RSP] & -STACK_ALIGNMENT) - 1;
    *return_slot = machine_interrupted_call(context).return_address;
    registers[REG_RSP] = (greg_t)return_slot;
    machine_resume_at(context, thrower);
}

void machine_redirect_above(ucontext_t *context, const Entry *entry, Code function)
{
    context->uc_mcontext.gregs[REG_RSP] = (greg_t)lowest_kept_address(entry);
    machine_redirect(context, function);
}

void machine_resume_at(ucontext_t *context, Code address)
{
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)address;
}
