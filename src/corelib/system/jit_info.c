/* corelib/system/jit_info.c: the native methods of System.Runtime.JitInfo. */
#include "corelib/internal_calls.h"
#include "vm/compile.h"

static int64_t get_method_count(bool of_this_thread)
{
    return compile_totals(of_this_thread)->methods;
}

static int64_t get_cil_bytes(bool of_this_thread)
{
    return compile_totals(of_this_thread)->cil_bytes;
}

static int64_t get_ticks(bool of_this_thread)
{
    enum { NANOSECONDS_PER_TICK = 100 };
    return compile_totals(of_this_thread)->nanoseconds / NANOSECONDS_PER_TICK;
}

const InternalCall jit_info_calls[] = {
    LEAF_CALL("System.Runtime.JitInfo::GetCompiledMethodCount", get_method_count),
    LEAF_CALL("System.Runtime.JitInfo::GetCompiledILBytes", get_cil_bytes),
    LEAF_CALL("System.Runtime.JitInfo::GetCompilationTimeInTicks", get_ticks),
    END_OF_CALLS,
};
