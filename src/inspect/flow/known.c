#include "inspect/flow/known.h"

#include "types/assembly.h"
#include "types/cast.h"
#include "types/core.h"
#include "types/dispatch.h"

#include <string.h>

const Signature *known_signature(Method *method_or_null)
{
    return method_or_null ? IGNORING_FAILURE(method_signature(method_or_null, &ignored)) : NULL;
}

Type *known_field_type(Field *field_or_null)
{
    return field_or_null ? IGNORING_FAILURE(field_type(field_or_null, &ignored)) : NULL;
}

Type *known_loaded(Type *type_or_null)
{
    return type_or_null && IGNORING_FAILURE(type_load(type_or_null, &ignored)) ? type_or_null : NULL;
}

Method *known_implementation(Type *type_or_null, Method *declared)
{
    if (!known_loaded(type_or_null) || type_is_descriptor(type_or_null))
        return NULL;
    Method *method = IGNORING_FAILURE(dispatch_resolve(type_or_null, declared, &ignored));
    return method && !(method->attributes & METHOD_ATTRIBUTE_ABSTRACT) ? method : NULL;
}

const char *parameter_name(const Method *method, uint32_t index)
{
    const Image *image = method->owner->assembly->image;
    const char *name = image_string(image, image_parameter(image, method->token, index + 1), PARAM_NAME);
    return *name ? name : NULL;
}

bool method_is_named(const Method *method, const char *name)
{
    return !strcmp(method->name, name);
}

bool type_is_named(const Type *type_or_null, const char *namespace, const char *name)
{
    return type_or_null && !strcmp(type_or_null->name, name) && !strcmp(type_or_null->namespace, namespace);
}

bool type_is_enumerator(Type *type)
{
    return type_can_cast(type, CORE_CACHED(core_type("System.Collections.IEnumerator")));
}

bool type_has_struct_enumerator(Type *collection)
{
    const Signature *signature = known_signature(type_find_method(collection, "GetEnumerator", 0));
    return signature && signature->result->is_value_type;
}
