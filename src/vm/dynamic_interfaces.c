#include "vm/dynamic_interfaces.h"

#include "gc/immortal.h"
#include "ir/async.h"
#include "types/cast.h"
#include "types/core.h"
#include "vm/exception.h"
#include "vm/invoke.h"
#include "vm/vtables.h"

#define HELPERS "System.Runtime.InteropServices.DynamicInterfaceCastableHelpers"

static Type *class_of(Handle object)
{
    return ((Object *)handle_get(object))->type;
}

static bool has_a_say(Handle object, Type *target)
{
    Type *castable = CORE_CACHED(core_type("System.Runtime.InteropServices.IDynamicInterfaceCastable"));
    return type_is_interface(target) && !class_of(object)->is_value_type && type_can_cast(class_of(object), castable);
}

bool dynamic_interface_is_implemented(Handle object, Type *target, bool must_fit, Error *error)
{
    bool fits = false;
    if (has_a_say(object, target) && type_load(target, error))
        invoke(CORE_CACHED(core_method(HELPERS, "IsInterfaceImplemented", 3)),
               (void *[]){object.slot, &(Object *){immortal_type_object(target)}, &must_fit}, &fits, error);
    else if (must_fit)
        exception_set_invalid_cast(error, class_of(object), target);
    return fits;
}

Method *dynamic_interface_dispatch(Handle object, Method *declared, Error *error)
{
    Type *interface = declared->owner;
    if (!has_a_say(object, interface) || type_can_cast(class_of(object), interface))
        return vtable_implementation(class_of(object), declared, error);
    Object *chosen = NULL;
    return invoke(CORE_CACHED(core_method(HELPERS, "GetInterfaceImplementation", 2)),
                  (void *[]){object.slot, &(Object *){immortal_type_object(interface)}}, &chosen, error)
               ? async_dispatch(type_of_type_object(chosen), declared, error)
               : NULL;
}
