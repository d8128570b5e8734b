/* corelib/system/stream.c: whether a Stream has its own Begin and End methods, which ReadAsync and WriteAsync must
 * call. */
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "types/core.h"
#include "types/dispatch.h"
#include "vm/thread.h"

/* In TypeAuxiliary.flags, where CoreLib looks before it asks. */
enum { STREAM_CHECKED = 0x400, STREAM_OVERRIDES_READ = 0x800, STREAM_OVERRIDES_WRITE = 0x1000 };

static bool overrides(Type *type, const char *name)
{
    return type_overrides(type, core_method("System.IO.Stream", name, -1), thread_error());
}

static Bool32 has_overridden(Type *type, Bool32 is_read)
{
    bool reads = overrides(type, "BeginRead") || overrides(type, "EndRead");
    bool writes = overrides(type, "BeginWrite") || overrides(type, "EndWrite");
    type->auxiliary->flags |=
        STREAM_CHECKED | (reads ? STREAM_OVERRIDES_READ : 0) | (writes ? STREAM_OVERRIDES_WRITE : 0);
    return is_read ? reads : writes;
}

const InternalCall stream_calls[] = {
    RUNTIME_CALL("Stream_HasOverriddenSlow", has_overridden),
    END_OF_CALLS,
};
