/* corelib/reflection/md_utf8_string.c: the native method of System.MdUtf8String, a name in metadata. */
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"

static Bool32 equals_ignoring_case(const uint8_t *left, const uint8_t *right, int32_t size)
{
    return names_equal_ignoring_case((Blob){left, (size_t)size}, (Blob){right, (size_t)size});
}

const InternalCall md_utf8_string_calls[] = {
    LEAF_CALL("MdUtf8String_EqualsCaseInsensitive", equals_ignoring_case),
    END_OF_CALLS,
};
