/* corelib/interop/stub_helpers.c: System.StubHelpers: what the marshalling stubs need of the runtime. */
#include "base/table.h"
#include "corelib/internal_calls.h"
#include "corelib/reflection/rules.h"
#include "gc/statics.h"
#include "metadata/cursor.h"
#include "types/names.h"
#include "types/native_form.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <pthread.h>
#include <string.h>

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

static Method *find_factory(Type *type, Error *error)
{
    Type *interface = CORE_CACHED(core_type("System.Runtime.InteropServices.ICustomMarshaler"));
    for (Type *owner = type; owner; owner = owner->parent) {
        Method *factory = type_find_method(owner, "GetInstance", 1);
        const Signature *signature = factory && method_is_static(factory) ? method_signature(factory, error) : NULL;
        if (signature && signature->result == interface && signature->parameters.items[0] == core.string)
            return factory;
    }
    char *name = type_name(type);
    error_set(error, ERROR_APPLICATION,
              "Custom marshaler '%s' does not implement a static GetInstance method that takes a single string "
              "parameter and returns an ICustomMarshaler.",
              name);
    free(name);
    return NULL;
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
    Method *factory = type ? find_factory(type, error) : NULL;
    String *cookie =
        factory ? string_from_utf8_bytes((const char *)cookie_bytes.bytes, cookie_bytes.size, error) : NULL;
    Object *marshaler = NULL;
    if (cookie && invoke(factory, (void *[]){&cookie}, &marshaler, error) && !marshaler)
        error_set(error, ERROR_APPLICATION,
                  "A call to GetInstance() for custom marshaler '%s' returned null, which is not allowed.", name);
    free(name);
    return marshaler;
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

/* An array that is passed AsAny. CoreLib has checked that it holds numbers, booleans or characters. */

typedef struct {
    uintptr_t unread[3];
    int32_t flags[3];
    uint16_t variant_type;
} ArrayState;

enum { VARIANT_NARROW_CHARACTER = 253, VARIANT_WIDE_BOOLEAN = 254 };

static size_t native_element_size(const ArrayState *state, const Array *array)
{
    if (state->variant_type == VARIANT_NARROW_CHARACTER)
        return 1;
    return state->variant_type == VARIANT_WIDE_BOOLEAN ? sizeof(int32_t) : type_component_size(array->type);
}

/* Copies as many of the low bytes of each element as both sides have. */
static void copy_elements(uint8_t *destination, size_t destination_size, const uint8_t *source, size_t source_size,
                          size_t count)
{
    memset(destination, 0, count * destination_size);
    for (size_t index = 0; index < count; index++)
        memcpy(destination + index * destination_size, source + index * source_size,
               source_size < destination_size ? source_size : destination_size);
}

static void allocate_array(const ArrayState *state, Handle holder, uint8_t **native)
{
    const Array *array = handle_get(holder);
    *native = memory_allocate(array->length * native_element_size(state, array) + 1);
}

static void array_to_native(const ArrayState *state, Handle holder, uint8_t *const *native)
{
    const Array *array = handle_get(holder);
    copy_elements(*native, native_element_size(state, array), array_data(array), type_component_size(array->type),
                  array->length);
}

static void array_to_managed(const ArrayState *state, Handle holder, uint8_t *const *native)
{
    const Array *array = handle_get(holder);
    copy_elements(array_data(array), type_component_size(array->type), *native, native_element_size(state, array),
                  array->length);
    for (size_t index = 0; state->variant_type == VARIANT_WIDE_BOOLEAN && index < array->length; index++)
        array_data(array)[index] = ((const int32_t *)*native)[index] != 0;
}

const InternalCall stub_helpers_calls[] = {
    RUNTIME_CALL("StubHelpers_CreateCustomMarshaler", get_custom_marshaler),
    LEAF_CALL("MngdNativeArrayMarshaler_ConvertSpaceToNative", allocate_array),
    LEAF_CALL("MngdNativeArrayMarshaler_ConvertContentsToNative", array_to_native),
    LEAF_CALL("MngdNativeArrayMarshaler_ConvertContentsToManaged", array_to_managed),
    END_OF_CALLS,
};
