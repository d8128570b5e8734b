#include "corelib/support.h"

#include "base/check.h"
#include "base/reserve.h"
#include "gc/heap.h"
#include "gc/immortal.h"
#include "gc/statics.h"
#include "vm/thread.h"

#include <stdlib.h>
#include <string.h>

Object **core_static_slot(const Field *field, Error *error)
{
    uint8_t *statics = statics_of(field->owner, error);
    return statics ? (Object **)(statics + field->offset) : NULL;
}

void return_string(Handle result, const char *text)
{
    handle_set(result, string_from_utf8(text, thread_error()));
}

Object *type_object(Type *type, Error *error)
{
    bool is_admitted = type->auxiliary->runtime_type || reserve_admit(0, error);
    return is_admitted && type_load(type, error) ? immortal_type_object(type) : NULL;
}

Object *object_new(Type *type, Error *error)
{
    return type_load(type, error) ? gc_new_object(type, error) : NULL;
}

Array *vector_new(Type *element, int64_t length, Error *error)
{
    Type *vector_type = type_vector_of(element);
    return type_load(vector_type, error) ? gc_new_vector(vector_type, length, error) : NULL;
}

Object *vector_get(const Array *vector, size_t index)
{
    return ((Object **)array_data(vector))[index];
}

void vector_set(Array *vector, size_t index, void *element)
{
    gc_write((Object **)array_data(vector) + index, element);
}

static Array *type_objects_new(Type *element, TypeList types, Error *error)
{
    Array *array = vector_new(element, types.count, error);
    for (uint32_t i = 0; array && i < types.count; i++) {
        Object *object = types.items[i] ? type_object(types.items[i], error) : NULL;
        if (types.items[i] && !object)
            return NULL;
        vector_set(array, i, object);
    }
    return array;
}

Array *type_array_new(TypeList types, Error *error)
{
    return type_objects_new(CORE_CACHED(core_type("System.Type")), types, error);
}

Array *runtime_type_array_new(TypeList types, Error *error)
{
    return type_objects_new(core.runtime_type, types, error);
}

static void copy_value(const Type *type, void *destination, const void *source)
{
    if (type->is_value_type && type->references.count > 0)
        gc_move(destination, source, type->size);
    else
        memcpy(destination, source, type->size);
}

Object *box_relative(Type *type, uint8_t *const *base, size_t offset, Error *error)
{
    if (type->storage == STORAGE_REFERENCE)
        return *(Object **)(*base + offset);
    if (!type_load(type, error))
        return NULL;
    Type *underlying = type_nullable_underlying(type);
    if (underlying)
        return (*base)[offset] ? box_relative(underlying, base, offset + type->nullable_value_offset, error) : NULL;
    Object *box = gc_new_object(type->is_value_type ? type : core.native_int, error);
    if (box)
        copy_value(type, object_data(box), *base + offset);
    return box;
}

Object *box_field(Type *type, Handle holder, size_t offset, Error *error)
{
    return box_relative(type, (uint8_t *const *)holder.slot, sizeof(Object) + offset, error);
}

Object *box_value(Type *type, const void *value, Error *error)
{
    uint8_t *base = (uint8_t *)value;
    return box_relative(type, &base, 0, error);
}

static void clear_value(const Type *type, void *destination)
{
    if (type->references.count == 0) {
        memset(destination, 0, type->size);
        return;
    }
    /* Another thread must never read half of a reference. */
    for (size_t i = 0; i < type->size / sizeof(Object *); i++)
        ((Object *volatile *)destination)[i] = NULL;
}

void unbox_into(Type *type, const Object *box, void *destination)
{
    Type *underlying = type_nullable_underlying(type);
    if (type->storage == STORAGE_REFERENCE) {
        gc_write(destination, (Object *)box);
    } else if (!box) {
        clear_value(type, destination);
    } else if (underlying && box->type != type) {
        *(bool *)destination = true;
        copy_value(underlying, (uint8_t *)destination + type->nullable_value_offset, object_data(box));
    } else {
        copy_value(type, destination, object_data(box));
    }
}

static Method **method_stub_value(const Object *stub)
{
    return CORE_FIELD(Method *, stub, "System.RuntimeMethodInfoStub", "m_value");
}

static Field **field_stub_value(const Object *stub)
{
    return CORE_FIELD(Field *, stub, "System.RuntimeFieldInfoStub", "m_fieldHandle");
}

Object *method_stub_new(Method *method, Error *error)
{
    Object *stub = gc_new_object(CORE_CACHED(core_type("System.RuntimeMethodInfoStub")), error);
    if (stub)
        *method_stub_value(stub) = method;
    return stub;
}

Object *field_stub_new(Field *field, Error *error)
{
    Object *stub = gc_new_object(CORE_CACHED(core_type("System.RuntimeFieldInfoStub")), error);
    if (stub)
        *field_stub_value(stub) = field;
    return stub;
}

/* CoreLib lays out each class that implements the interface with its handle where the stub has it. */
Method *method_of_info(const Object *info)
{
    return *method_stub_value(info);
}

Field *field_of_info(const Object *info)
{
    return *field_stub_value(info);
}
