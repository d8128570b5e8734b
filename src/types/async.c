#include "types/async.h"

#include "base/table.h"
#include "types/core.h"
#include "types/loader.h"

#include <string.h>

/* By name, so that a program without tasks loads none. */
Type *type_task_result(const Type *type)
{
    if (type->assembly != core.assembly || strcmp(type->namespace, "System.Threading.Tasks") != 0)
        return NULL;
    if (!strcmp(type->name, "Task") || !strcmp(type->name, "ValueTask"))
        return core.void_type;
    return !strcmp(type->name, "Task`1") || !strcmp(type->name, "ValueTask`1") ? type->arguments.items[0] : NULL;
}

static bool returns_variable(const Method *method)
{
    Cursor cursor = cursor_of(image_blob(method->owner->assembly->image, method->token, METHOD_DEF_SIGNATURE));
    signature_read_header(&cursor);
    signature_skip_modifiers(&cursor);
    return cursor_peek(&cursor) == ELEMENT_TYPE_VARIABLE || cursor_peek(&cursor) == ELEMENT_METHOD_VARIABLE;
}

bool method_returns_task(Method *method)
{
    Error ignored = {0};
    const Signature *signature = method->token ? method_signature(method, &ignored) : NULL;
    error_clear(&ignored);
    return signature && type_task_result(signature->result) && !returns_variable(method);
}

bool method_is_async_helper(const Method *method)
{
    return method->implementation & METHOD_IMPLEMENTATION_ASYNC && method->owner->assembly == core.assembly &&
           !strcmp(method->owner->name, "AsyncHelpers");
}

Type *type_continuation(void)
{
    return CORE_CACHED(core_type("System.Runtime.CompilerServices.Continuation"));
}

static FieldList keep_fields(Type *owner, FieldList fields)
{
    fields.items = loader_keep(fields.items, fields.count * sizeof(Field));
    for (uint32_t index = 0; index < fields.count; index++)
        fields.items[index].owner = owner;
    return fields;
}

Type *type_derive_continuation(const ContinuationLayout *layout)
{
    static const MethodSummary no_methods;
    Type *base = type_continuation();
    uint32_t hash = hash_mix(base->stable_hash, layout->method->stable_hash);
    Type *type = type_new(base->assembly, ELEMENT_CLASS, STORAGE_REFERENCE, hash);
    type->token = base->token;
    type->name = base->name;
    type->namespace = base->namespace;
    type->attributes = TYPE_ATTRIBUTE_SEALED;
    type->field_bytes = layout->field_bytes;
    type->references = layout->references;
    type->references.offsets = loader_keep(type->references.offsets, type->references.count * sizeof(uint32_t));
    type->details->base = base;
    type->details->summary = &no_methods;
    type->details->fields = keep_fields(type, layout->fields);
    type->details->continued = layout->method;
    type_finish_class(type, base);
    return type;
}

Method *type_continued_method(const Type *type)
{
    return type->details->continued;
}
