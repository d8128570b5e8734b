/* vm/vm.h: starting the virtual machine. */
#pragma once

#include "types/assembly.h"
#include "types/method.h"

typedef enum {
    /* Called directly. It may not collect, block, run managed code or fail. */
    CALL_LEAF,
    /* Called running, in a handle scope. It fails by setting thread_error(). Object arguments are raw (H1). */
    CALL_RUNTIME,
    /* Called native, as a P/Invoke is. */
    CALL_NATIVE,
} CallMode;

typedef struct {
    const char *name;
    void *function;
    CallMode mode;
} InternalCall;

/* What the vm needs from the parts that use it. */
typedef struct {
    /* For a method flagged InternalCall, or CoreLib's P/Invoke of "QCall" or "libhostpolicy". NULL if it is not
     * implemented. */
    const InternalCall *(*find_internal_call)(Method *method);
    /* The C function of any other P/Invoke. Collects. */
    void *(*find_native_function)(Method *pinvoke, Error *error);
    /* Shows an exception that nothing will catch to the program's handlers and the user. Finally blocks run next. */
    void (*report_unhandled)(Object *exception);
    /* Then this ends the process. If it returns, the managed frames are left and C goes on. */
    void (*exit_unhandled)(void);
    /* Before the first call of a method without CIL: gives it a WrittenBody if it is to have one. Collects. */
    bool (*write_body)(Method *method, Error *error);
    const LoaderHost *loader;
    /* The process is another program's. Faults outside managed code are left to it, and a stack overflow in managed
     * code ends only the innermost call from C. */
    bool is_guest;
} VmHost;

extern const VmHost *vm_host;

/* Needs loader_start(). Starts the collector, and attaches the calling thread. Runs no managed code. */
bool vm_start(const VmHost *host, Error *error);
