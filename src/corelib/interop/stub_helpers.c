/* corelib/interop/stub_helpers.c: System.StubHelpers: what the marshalling stubs need of the runtime. */
#include "base/table.h"
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "gc/statics.h"
#include "ir/stubs.h"
#include "metadata/cursor.h"
#include "types/native_form.h"
#include "vm/entry_points.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <pthread.h>
#include <stdlib.h>

/* Custom marshalers. Parameters whose MarshalAs is the same share a blob, and so an instance. */

typedef struct {
    const uint8_t *descriptor;
    Object **cell;
} Instance;

/* A leaf lock. */
static pthread_mutex_t instances_lock = PTHREAD_MUTEX_INITIALIZER;
static Table instances;

static bool has_descriptor(const void *instance, const void *descriptor)
{
    return ((const Instance *)instance)->descriptor == descriptor;
}

static Object **cell_for(Blob descriptor)
{
    uint32_t hash = hash_mix(0, (uintptr_t)descriptor.bytes);
    pthread_mutex_lock(&instances_lock);
    Instance *instance = table_find(&instances, hash, has_descriptor, descriptor.bytes);
    if (!instance) {
        instance = memory_duplicate(&(Instance){descriptor.bytes, statics_new_cell()}, sizeof(Instance));
        table_insert(&instances, hash, instance);
    }
    pthread_mutex_unlock(&instances_lock);
    return instance->cell;
}

/* descriptor := CUSTOM guid native-type-name marshaler-type-name cookie */
static Object *make_custom_marshaler(Assembly *assembly, Blob descriptor, Error *error)
{
    Cursor cursor = cursor_at(descriptor, 1);
    cursor_counted_bytes(&cursor);
    cursor_counted_bytes(&cursor);
    Blob name_bytes = cursor_counted_bytes(&cursor), cookie_bytes = cursor_counted_bytes(&cursor);
    char *name = text_printf("%.*s", (int)name_bytes.size, (const char *)name_bytes.bytes);
    Type *type = type_by_name(name, assembly, NULL, error);
    free(name);
    if (!type || !type_load(type, error))
        return NULL;
    uintptr_t handle = type_handle(type);
    Handle marshaler = handle_new(NULL);
    invoke_catching(core_method("System.StubHelpers.MngdRefCustomMarshaler", "GetCustomMarshalerInstance", 5),
                    (void *[]){&handle, &cookie_bytes.bytes, &cookie_bytes.size, &marshaler.slot}, NULL, error);
    return handle_get(marshaler);
}

static void get_custom_marshaler(const Method *declaration, Token row, uintptr_t managed_type, Handle result)
{
    (void)managed_type;
    Assembly *assembly = declaration->owner->assembly;
    Blob descriptor = native_descriptor(assembly, row);
    Object *_Atomic *cell = (Object * _Atomic *)cell_for(descriptor);
    if (!*cell)
        atomic_compare_exchange_strong(cell, &(Object *){NULL},
                                       make_custom_marshaler(assembly, descriptor, thread_error()));
    handle_set(result, *cell);
}

static void get_class_stubs(uintptr_t handle, Code *to_native, Code *to_managed, Code *release)
{
    Type *type = type_from_handle(handle);
    *to_native = method_address(stub_for_structure(STUB_TO_NATIVE, type));
    *to_managed = method_address(stub_for_structure(STUB_TO_MANAGED, type));
    *release = method_address(stub_for_structure(STUB_RELEASE_NATIVE, type));
}

const InternalCall stub_helpers_calls[] = {
    RUNTIME_CALL("StubHelpers_CreateCustomMarshaler", get_custom_marshaler),
    RUNTIME_CALL("StubHelpers_CreateLayoutClassMarshalStubs", get_class_stubs),
    END_OF_CALLS,
};
