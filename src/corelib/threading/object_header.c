/* corelib/threading/object_header.c: System.Threading.ObjectHeader, and the identity hashes of RuntimeHelpers, which
 * share the lock's word. */
#include "vm/object_header.h"
#include "corelib/internal_calls.h"
#include "vm/thread.h"

static void get_or_create_lock(Handle object, Handle lock)
{
    object_adopt_lock(object, lock, thread_error());
}

static int32_t try_get_hash(const Object *object)
{
    return object ? identity_hash_if_any(object) : 0;
}

static int32_t get_hash(Handle object)
{
    return handle_get(object) ? identity_hash(handle_get(object)) : 0;
}

const InternalCall object_header_calls[] = {
    LEAF_CALL("System.Threading.ObjectHeader::GetLockHandleIfExists", object_lock_if_any),
    RUNTIME_CALL("ObjectHeader_GetOrCreateLockObject", get_or_create_lock),
    LEAF_CALL("System.Runtime.CompilerServices.RuntimeHelpers::TryGetHashCode", try_get_hash),
    LEAF_CALL("ObjectNative_GetHashCodeSlow", get_hash),
    END_OF_CALLS,
};
