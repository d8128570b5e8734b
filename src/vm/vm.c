#include "vm/vm.h"

#include "codegen/backend.h"
#include "gc/immortal.h"
#include "gc/statics.h"
#include "types/core.h"
#include "vm/delegate.h"
#include "vm/entry_points.h"
#include "vm/faults.h"
#include "vm/finalizer.h"
#include "vm/foreign.h"
#include "vm/helpers.h"
#include "vm/machine.h"
#include "vm/vtables.h"

const VmHost *vm_host;

static const GcHost gc_host = {threads_stop_world, threads_resume_world, frames_scan_roots, finalizer_wake,
                               vtable_prepare};

static Type *type_in_root(Object *const *root)
{
    thread_begin_glance();
    const Object *object = *root;
    Type *type = object ? object->type : NULL;
    thread_end_glance();
    return type;
}

static void serve_importer(void)
{
    ir_host = (IrHost){
        .safepoint_requested = (const void *)safepoint_requested,
        .poll_page = poll_page,
        .exception = ir_thread_local((const void *)&current_thread.exception),
        .unwind_frame = ir_thread_local(&current_thread.unwind.frame),
        .unwind_region = ir_thread_local(&current_thread.unwind.region),
        .unwind_landing = ir_thread_local(&current_thread.unwind.landing),
        .native_target = ir_thread_local((const void *)&current_thread.native_target),
        .deferred_call = ir_thread_local((const void *)&current_thread.deferred_call),
        .prepare_type = vtable_prepare,
        .prepare_entry = method_prepare_entry,
        .method_address = method_address,
        .hot_method_stub = hot_method_stub,
        .method_at_address = method_at_address,
        .baseline_cell = method_baseline_cell,
        .delegate_form = delegate_form,
        .bind_foreign = foreign_bind,
        .plan_c_call = c_call_plan,
        .bind_native_target = foreign_bind_native_target,
        .stack_words = machine_stack_words,
        .type_in_root = type_in_root,
    };
    helpers_start();
}

/* No class constructor does, and reflection reads the field. */
static bool set_empty_string(Error *error)
{
    uint8_t *statics = statics_of(core.string, error);
    if (statics)
        *(Object **)(statics + core_field("System.String", "Empty")->offset) = *immortal_literal("", 0);
    return statics;
}

bool vm_start(const VmHost *host, Error *error)
{
    vm_host = host;
    loader_host = host->loader;
    threads_start();
    machine_start();
    entry_points_start();
    vtables_start();
    serve_importer();
    if (!gc_start(&gc_host, error))
        return false;
    thread_attach();
    faults_start();
    return set_empty_string(error);
}
