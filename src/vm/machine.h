/* vm/machine.h: the stubs between managed code and C. Only this part of the vm knows the processor.
 * Stubs are permanent, and any thread may make one. */
#pragma once

#include "vm/frames.h"
#include "vm/vm.h"

#include <ucontext.h>

void machine_start(void);

/* How many of a call's arguments travel on the stack. */
uint32_t machine_stack_words(const IrOperand *arguments, uint32_t count);

/* Managed code's way to a C function. A native call without one goes to the thread's `native_target`. */
Code machine_foreign_stub(const void *function_or_null, CallMode mode, uint32_t stack_words);

/* C's way to the managed code in `*cell`. The thread enters the runtime, under an outermost Entry.
 * The code gets one more stack word than C passed: the key, if C came by way of a keyed stub. */
Code machine_callback_stub(const void *cell, uint32_t stack_words);

/* Finds the code that a call is really for, as a runtime call does. The arguments are pinned meanwhile. */
typedef Code Resolver(uint32_t key, const Object *first_argument);

Code machine_resolver_stub(Resolver *resolver);
Code machine_keyed_stub(uint32_t key, Code resolver_stub);

/* Jumps to the code in a near cell, perhaps after moving `this` from a box to its value. */
Code machine_cell_stub(const void *cell, bool unboxes);
void *machine_cell_of_stub(Code code); /* NULL for any other address. */

/* Calls `int32 code(a, b)`, or with `frame`, a filter. Gives MACHINE_LEFT if machine_leave_entry() ends the call. */
enum { MACHINE_LEFT = -1 };
int64_t machine_enter(Entry *entry, Code code, const void *a, void *b, FrameLink *frame_or_null);

_Noreturn void machine_leave_entry(const Entry *entry);
_Noreturn void machine_leave_callback(Entry *entry);            /* Its stub returns zero. */
_Noreturn void machine_land(const StackFrame *frame, Code pad); /* C2. */

/* The interrupted code as if it had just made a call. */
FrameLink machine_interrupted_call(const ucontext_t *context);
uint8_t *machine_stack_pointer(const ucontext_t *context);
void *machine_end_of_registers(const ucontext_t *context); /* The vector registers are saved after the context. */
enum { MACHINE_RED_ZONE_SIZE = 128 };

/* Has the interrupted managed code call `thrower` when the signal handler returns. */
void machine_redirect(ucontext_t *context, Code thrower);

/* The same, with the frames beneath the Entry dropped first. */
void machine_redirect_above(ucontext_t *context, const Entry *entry, Code function);
void machine_resume_at(ucontext_t *context, Code address);
