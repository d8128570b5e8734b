/* types/interfaces.c: the interfaces that a type implements, worked out when first asked for. */
#include "base/vector.h"
#include "types/loader.h"

typedef VECTOR(Type *) Types;

static int interface_depth;

static void add_missing(Types *types, TypeList more)
{
    for (uint32_t index = 0; index < more.count; index++)
        if (!type_list_contains((TypeList){types->items, types->count}, more.items[index]))
            VECTOR_PUSH(types, more.items[index]);
}

static const TypeList *keep(const Types *types)
{
    TypeList list = type_list_keep((TypeList){types->items, types->count});
    return loader_keep(&list, sizeof list);
}

static bool add_declared(Types *types, Type *type, Token row, Error *error)
{
    Scope scope = scope_of_type(type);
    Type *interface = resolve_type(&scope, image_token(type->assembly->image, row, INTERFACE_IMPL_INTERFACE), error);
    if (!interface || !type_load(interface, error))
        return false;
    if (!type_is_interface(interface))
        return loader_bad_type(type, " because it attempts to implement a class as an interface", error);
    if (interface_depth > LOADER_DEEPEST)
        return loader_bad_type(type, "", error); /* It extends itself. */
    TypeList extended;
    interface_depth++;
    bool is_known = type_declared_interfaces(interface, &extended, error);
    interface_depth--;
    if (is_known) {
        add_missing(types, (TypeList){&interface, 1});
        add_missing(types, extended);
    }
    return is_known;
}

static const TypeList *list_declared(Type *type, Error *error)
{
    Types types = {0};
    TokenRange rows = image_find_all(type->assembly->image, INTERFACE_IMPL_CLASS, type->token);
    while (rows.first < rows.end && add_declared(&types, type, rows.first, error))
        rows.first++;
    const TypeList *list = range_count(rows) ? NULL : keep(&types);
    VECTOR_FREE(&types);
    return list;
}

static const TypeList *list_all(Type *type, Error *error)
{
    TypeList inherited = {0}, declared;
    if ((type->parent && !type_interfaces(type->parent, &inherited, error)) ||
        !type_declared_interfaces(type, &declared, error))
        return NULL;
    if (!inherited.count || !declared.count)
        return inherited.count ? type->parent->details->interfaces : type->details->declared_interfaces;
    Types types = {0};
    add_missing(&types, inherited);
    add_missing(&types, declared);
    const TypeList *list = keep(&types);
    VECTOR_FREE(&types);
    return list;
}

static const void *list_declared_once(void *subject, Error *error)
{
    TypeDetails *details = ((Type *)subject)->details;
    return details->declared_interfaces ? details->declared_interfaces
                                        : (details->declared_interfaces = list_declared(subject, error));
}

static const void *list_all_once(void *subject, Error *error)
{
    TypeDetails *details = ((Type *)subject)->details;
    return details->interfaces ? details->interfaces : (details->interfaces = list_all(subject, error));
}

static bool give_list(const TypeList *known, LoaderStep *make, Type *type, TypeList *result, Error *error)
{
    const TypeList *list = known ? known : loader_run(make, type, error);
    *result = list ? *list : (TypeList){0};
    return list != NULL;
}

bool type_declared_interfaces(Type *type, TypeList *interfaces, Error *error)
{
    return give_list(type->details->declared_interfaces, list_declared_once, type, interfaces, error);
}

bool type_interfaces(Type *type, TypeList *interfaces, Error *error)
{
    return give_list(type->details->interfaces, list_all_once, type, interfaces, error);
}
