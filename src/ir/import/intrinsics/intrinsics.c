/* Chooses the expander of a method. */
#include "ir/import/intrinsics/intrinsics.h"

#include <string.h>

void take_arguments(Importer *importer, Method *method)
{
    prepare_arguments(importer, signature_of(importer, method), method->owner);
}

Type *parameter_type(Importer *importer, Method *method, uint32_t index)
{
    TypeList parameters = signature_of(importer, method)->parameters;
    return index < parameters.count ? parameters.items[index] : NULL;
}

Type *type_argument(Importer *importer, Method *method)
{
    return loaded_type(importer, method->arguments.items[0]);
}

bool push_boolean(Importer *importer, bool value)
{
    push(importer, typed_value(core.boolean, ir_int32(value)));
    return true;
}

bool expand_to_false(Importer *importer, Method *method)
{
    (void)method;
    return push_boolean(importer, false);
}

static Expander *intrinsic_for(const Method *method)
{
#define INTRINSIC_AS_ENTRY(table, namespace, name) {namespace, name, table##_intrinsics},
    static const struct {
        const char *namespace, *name;
        const Intrinsic *intrinsics;
    } types[] = {INTRINSIC_TYPES(INTRINSIC_AS_ENTRY)};
#undef INTRINSIC_AS_ENTRY
    const Type *owner = method->owner;
    for (size_t index = 0; index < COUNT_OF(types); index++) {
        if (*types[index].name != *owner->name || strcmp(types[index].name, owner->name) != 0 ||
            strcmp(types[index].namespace, owner->namespace) != 0)
            continue;
        for (const Intrinsic *intrinsic = types[index].intrinsics; intrinsic->name; intrinsic++)
            if (!strcmp(intrinsic->name, method->name))
                return intrinsic->expander;
    }
    return *owner->name == 'V' && *owner->namespace ? vector_expander_for(method) : x86_expander_for(method);
}

static bool is_internal_call(const Method *method)
{
    NativeImport import;
    return method->implementation & METHOD_IMPLEMENTATION_INTERNAL_CALL ||
           (method_native_import(method, &import) && !strcmp(import.library, "QCall"));
}

Expander *expander_for(Method *method)
{
    if (method->kind != METHOD_DEFINED)
        return method->kind == METHOD_STUB || method->kind == METHOD_ARRAY_CONSTRUCTOR ? NULL : expand_array_accessor;
    if (!method->rva && type_is_delegate(method->owner)) {
        if (!strcmp(method->name, "Invoke"))
            return expand_delegate_invoke;
        return strcmp(method->name, ".ctor") ? NULL : expand_delegate_constructor;
    }
    if (method->owner->assembly != core.assembly)
        return NULL;
    Expander *intrinsic = intrinsic_for(method);
    return intrinsic || !is_internal_call(method) ? intrinsic : expand_internal_call;
}
