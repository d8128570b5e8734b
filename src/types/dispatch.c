/* types/dispatch.c: ECMA-335 II.10.3 and II.12.2, with its addenda on default and static interface methods.
 *
 * Signatures are compared between generic definitions, so that M(T) and M(int) stay apart when T is int. All methods
 * here are uninstantiated: dispatch_resolve() puts a generic method's arguments back at the end. */
#include "types/dispatch.h"

#include "base/check.h"
#include "base/vector.h"
#include "types/cast.h"
#include "types/core.h"
#include "types/generics.h"
#include "types/loader.h"
#include "types/names.h"

#include <string.h>

static ScopedSignature signature_of(const Type *owner, Token method, TypeList arguments)
{
    Scope scope = {.assembly = owner->assembly, .type_arguments = arguments};
    return (ScopedSignature){scope, image_blob(owner->assembly->image, method, METHOD_DEF_SIGNATURE)};
}

/* The virtual method of `type` with that name, and with a signature that is in terms of the definition of `viewer`. */
static Method *find_virtual(Type *type, Type *viewer, const char *name, ScopedSignature signature, bool must_be_public)
{
    NamedRows rows = type_method_summary(type)->named_virtuals;
    for (Token row; (row = named_rows_take(&rows, name, true));) {
        uint32_t access = image_number(type->assembly->image, row, METHOD_DEF_FLAGS) & METHOD_ATTRIBUTE_ACCESS_MASK;
        if ((!must_be_public || access == METHOD_ATTRIBUTE_PUBLIC) &&
            signatures_match(signature, signature_of(type, row, type_arguments_seen_from(viewer, type))))
            return type_method_of_token(type, row);
    }
    return NULL;
}

/* Slots */

Method *dispatch_overridden(const Method *method)
{
    if (method->attributes & METHOD_ATTRIBUTE_NEW_SLOT)
        return NULL;
    Type *type = method->owner;
    Method *overridden = NULL;
    ScopedSignature signature = signature_of(type, method->token, type->definition->arguments);
    for (Type *base = type->parent; base && !overridden; base = base->parent)
        overridden = find_virtual(base, type, method->name, signature, false);
    return overridden;
}

/* Signatures seem to differ while a type in them awaits the program's say, so no answer is sure then. */
static bool check_is_sure(uint32_t earlier_refusals, Error *error)
{
    return loader_refusal_count() == earlier_refusals || error_set_default(error, ERROR_FILE_NOT_FOUND);
}

Method *dispatch_slot_owner(Method *method)
{
    Method *owner = method->slot_owner;
    if (owner)
        return owner;
    uint32_t refusals = loader_refusal_count();
    Method *overridden = dispatch_overridden(method);
    owner = overridden ? dispatch_slot_owner(overridden) : method;
    if (loader_refusal_count() == refusals)
        method->slot_owner = owner;
    return owner;
}

uint32_t type_slot_count(const Type *type)
{
    return type->details->slot_count;
}

static uint32_t first_own_slot(const Type *type)
{
    return type->parent ? type_slot_count(type->parent) : 0;
}

bool dispatch_slot(Method *method, uint32_t *slot, Error *error)
{
    if (!method_is_virtual(method))
        return error_set(error, ERROR_INVALID_PROGRAM, "The method '%s' is not virtual.", method->name);
    uint32_t refusals = loader_refusal_count();
    const Method *owner = dispatch_slot_owner(method->definition);
    const MethodSummary *summary = type_method_summary(owner->owner);
    const Token *found =
        bsearch(&owner->token, summary->virtuals, summary->virtual_count, sizeof(Token), loader_compare_numbers);
    *slot = first_own_slot(owner->owner) + (uint32_t)(found - summary->virtuals);
    return check_is_sure(refusals, error);
}

Method *dispatch_slot_declaration(Type *type, uint32_t slot)
{
    CHECK(slot < type_slot_count(type), "a slot lies past the end of its type's");
    while (slot < first_own_slot(type))
        type = type->parent;
    return type_method_of_token(type, type_method_summary(type)->virtuals[slot - first_own_slot(type)]);
}

/* Explicit overrides */

typedef struct {
    Method *declared;
    bool allows_variance;
    Error *error;
} Search;

static bool is_wanted_interface(const Search *search, Type *interface)
{
    Type *wanted = search->declared->owner;
    return interface == wanted || (search->allows_variance && type_varies_to(interface, wanted));
}

static bool is_wanted(const Search *search, Method *declaration)
{
    if (!type_is_interface(search->declared->owner))
        return method_is_virtual(declaration) && dispatch_slot_owner(declaration) == search->declared;
    return declaration->token == search->declared->token && is_wanted_interface(search, declaration->owner);
}

static Method *body_of_override(Type *type, Token row, Error *error)
{
    Scope scope = scope_of_type(type);
    Token token = image_token(type->assembly->image, row, METHOD_IMPL_BODY);
    Method *body = type_method_of_token(type, token);
    return body ? body : resolve_method(&scope, token, error);
}

/* The body of the MethodImpl of `type` for the declared method, or NULL. */
static Method *find_explicit(const Search *search, Type *type)
{
    const Image *image = type->assembly->image;
    Scope scope = scope_of_type(type);
    NamedRows rows = type_method_summary(type)->overrides;
    for (Token row; !error_is_set(search->error) && (row = named_rows_take(&rows, search->declared->name, false));) {
        Method *declaration = resolve_method(&scope, image_token(image, row, METHOD_IMPL_DECLARATION), search->error);
        if (declaration && is_wanted(search, declaration))
            return body_of_override(type, row, search->error);
    }
    return NULL;
}

/* Classes */

static Method *find_implicit_override(Type *type, const Method *declared)
{
    NamedRows rows = type_method_summary(type)->named_virtuals;
    for (Token row; (row = named_rows_take(&rows, declared->name, true));) {
        Method *candidate = type_method_of_token(type, row);
        if (dispatch_slot_owner(candidate) == declared)
            return candidate;
    }
    return NULL;
}

/* The last override of `method` in `type` and those of its ancestors that derive from `limit`, else `method`. */
static Method *find_override(Type *type, const Type *limit, Method *method, Error *error)
{
    if (!method_is_virtual(method))
        return method;
    Search search = {.declared = dispatch_slot_owner(method), .error = error};
    for (Type *level = type; level && level != limit; level = level->parent) {
        /* An explicit override has a slot of its own, which a class further down may override in turn. */
        Method *found = find_explicit(&search, level);
        if (found)
            return find_override(type, level, found, error);
        if ((found = find_implicit_override(level, search.declared)))
            return found;
    }
    return method;
}

Method *dispatch_direct(Method *method)
{
    if (!method_is_virtual(method) || type_is_interface(method->owner) || assembly_is_trusted(method->owner->assembly))
        return method;
    Error ignored = {0}; /* The same rows resolved when its owner was loaded. */
    Method *body = find_explicit(&(Search){dispatch_slot_owner(method->definition), false, &ignored}, method->owner);
    error_clear(&ignored);
    return body && body->arguments.count == method->arguments.count ? method_instantiate(body, method->arguments)
                                                                    : method;
}

/* Interfaces */

static bool implements(Type *type, const Type *interface, Error *error)
{
    TypeList interfaces;
    return type && type_interfaces(type, &interfaces, error) && type_list_contains(interfaces, interface);
}

/* `listed` is the interface as the definition of `type` names it. Base classes are searched only for an interface that
 * is new in `type`: for any other, they have their own say. */
static Method *find_by_name(const Search *search, Type *type, Type *listed, const Type *interface)
{
    ScopedSignature signature = signature_of(listed, search->declared->token, listed->arguments);
    Method *found = find_virtual(type, type, search->declared->name, signature, true);
    if (found || implements(type->parent, interface, search->error))
        return found;
    for (Type *base = type->parent; base && !found; base = base->parent)
        found = find_virtual(base, type, search->declared->name, signature, true);
    return found;
}

/* What one class of the hierarchy says of the declared method, or NULL. */
static Method *find_in_class(const Search *search, Type *type)
{
    Method *found = search->allows_variance ? NULL : find_explicit(search, type);
    TypeList listed;
    if (found || !type_declared_interfaces(type->definition, &listed, search->error))
        return found;
    for (uint32_t index = 0; index < listed.count && !found; index++) {
        if (listed.items[index]->definition != search->declared->owner->definition)
            continue;
        Type *interface = type_substitute(listed.items[index], type->arguments, (TypeList){0});
        if (!is_wanted_interface(search, interface) || !type_load(interface, search->error))
            continue;
        /* Of several variants, the first listed wins, whether its method is explicit or not. */
        Search exact = {type_method_of_token(interface, search->declared->token), false, search->error};
        found = search->allows_variance ? find_explicit(&exact, type) : NULL;
        if (!found && !method_is_static(search->declared))
            found = find_by_name(search, type, listed.items[index], interface);
    }
    return found;
}

Method *dispatch_in_classes(Type *type, Method *declared, Error *error)
{
    Search exact = {declared, false, error}, variant = {declared, true, error};
    bool has_variance = type_has_variance(declared->owner);
    for (Type *level = type; level && !type_is_interface(level); level = level->parent) {
        Method *found = find_in_class(&exact, level);
        if (!found && has_variance)
            found = find_in_class(&variant, level);
        if (found)
            return find_override(type, found->owner, found, error);
    }
    return NULL;
}

/* The body, or the re-abstraction, that one interface gives the declared method; or NULL. */
static Method *find_in_interface(const Search *search, Type *interface)
{
    if (!is_wanted_interface(search, interface))
        return find_explicit(search, interface);
    if (search->declared->attributes & METHOD_ATTRIBUTE_ABSTRACT)
        return NULL;
    return type_method_of_token(interface, search->declared->token);
}

#define FAULT_OF_AMBIGUITY                                                                                       \
    "Could not call method '%s' on interface '%s' with type '%s' from assembly '%s' because there are multiple " \
    "incompatible interface methods overriding this method."
#define FAULT_OF_ABSTRACTION                                                                                   \
    "Could not call method '%s' on type '%s' with an instance of '%s' from assembly '%s' because there is no " \
    "implementation for the method."

static void fail_to_dispatch(const Type *type, const Method *declared, ErrorKind kind, const char *format, Error *error)
{
    char *method = method_name_with_parameters(declared), *interface = type_name(declared->owner),
         *name = type_name(type);
    error_set(error, kind, format, method, interface, name, assembly_full_name(type->assembly));
    free(method);
    free(interface);
    free(name);
}

/* The most specific default: the one whose interface no other candidate's extends. */
static Method *find_default(const Search *search, Type *type)
{
    TypeList interfaces;
    if (!type_interfaces(type, &interfaces, search->error))
        return NULL;
    VECTOR(Method *) candidates = {0};
    for (uint32_t index = !type_is_interface(type); index <= interfaces.count; index++) {
        Method *candidate = find_in_interface(search, index ? interfaces.items[index - 1] : type);
        if (candidate)
            VECTOR_PUSH(&candidates, candidate);
    }
    Method *best = NULL;
    VECTOR_EACH (candidate, &candidates) {
        bool is_hidden = false;
        VECTOR_EACH (other, &candidates)
            is_hidden |= implements((*other)->owner, (*candidate)->owner, search->error);
        if (!is_hidden && !best)
            best = *candidate;
        else if (!is_hidden && !search->allows_variance)
            fail_to_dispatch(type, search->declared, ERROR_AMBIGUOUS_IMPLEMENTATION, FAULT_OF_AMBIGUITY, search->error);
    }
    VECTOR_FREE(&candidates);
    return best;
}

/* What an abstract class leaves out of an interface, the first heir that has such a method supplies. */
static Method *find_in_heirs(Type *type, Type *level, Method *declared, Error *error)
{
    if (method_is_static(declared) || !implements(level->parent, declared->owner, error))
        return NULL;
    Method *found = find_in_heirs(type, level->parent, declared, error);
    if (found)
        return found;
    TypeList listed;
    type_interfaces(level->definition, &listed, error);
    for (uint32_t index = 0; index < listed.count && !found; index++) {
        Type *interface = listed.items[index];
        if (type_substitute(interface, level->arguments, (TypeList){0}) == declared->owner)
            found = find_virtual(level, level, declared->name,
                                 signature_of(interface, declared->token, interface->arguments), true);
    }
    return found ? find_override(type, level, found, error) : NULL;
}

static Method *find_implementation(Type *type, Method *declared, Error *error)
{
    Method *found = dispatch_in_classes(type, declared, error);
    if (!found)
        found = find_default(&(Search){declared, false, error}, type);
    if (!found && type_has_variance(declared->owner))
        found = find_default(&(Search){declared, true, error}, type);
    if (!found)
        found = find_in_heirs(type, type, declared, error);
    if (!found)
        error_set_default(error, ERROR_ENTRY_POINT_NOT_FOUND);
    else if (type_is_interface(found->owner) && found->attributes & METHOD_ATTRIBUTE_ABSTRACT)
        fail_to_dispatch(type, declared, ERROR_ENTRY_POINT_NOT_FOUND, FAULT_OF_ABSTRACTION, error);
    return found;
}

/* Defaults that conflict, or that are abstract again, fail only when they are called. */
bool dispatch_is_implemented(Type *type, Method *declared, Error *error)
{
    bool is_of_interface = type_is_interface(declared->owner);
    const Method *found = is_of_interface ? dispatch_in_classes(type, declared, error)
                                          : find_override(type, declared->owner->parent, declared, error);
    if (found)
        return !(found->attributes & METHOD_ATTRIBUTE_ABSTRACT);
    return is_of_interface &&
           (find_default(&(Search){declared, true, error}, type) || find_in_heirs(type, type, declared, error));
}

/* As on CoreCLR, vectors of references share the methods for Object, except the one whose result shows the type. */
static Method *find_vector_helper(const Method *declared)
{
    Method *helper = type_find_method(CORE_CACHED(core_type("System.SZArrayHelper")), declared->name, -1);
    CHECK(helper, "SZArrayHelper lacks a method of a vector's interfaces");
    Type *element = declared->owner->arguments.items[0];
    if (element->storage == STORAGE_REFERENCE && strcmp(declared->name, "GetEnumerator") != 0)
        element = core.object;
    return method_instantiate(helper, (TypeList){&element, 1});
}

Method *dispatch_resolve(Type *type, Method *declared, Error *error)
{
    if (!method_is_virtual(declared))
        return declared;
    if (type->kind == ELEMENT_VECTOR && type_is_vector_interface(declared->owner))
        return find_vector_helper(declared);
    Error failure = {0};
    uint32_t refusals = loader_refusal_count();
    Method *found = type_is_interface(declared->owner)
                        ? find_implementation(type, declared->definition, &failure)
                        : find_override(type, declared->owner->parent, declared->definition, &failure);
    if (found && found->arguments.count != declared->arguments.count)
        loader_bad_token(found->owner->assembly, found->token, &failure);
    if (check_is_sure(refusals, error) && found && !error_is_set(&failure))
        return method_instantiate(found, declared->arguments);
    error_copy(error, &failure);
    error_clear(&failure);
    return NULL;
}

bool type_overrides(Type *type, Method *declared, Error *error)
{
    Method *implementation = dispatch_resolve(type, declared, error);
    return implementation && implementation != declared;
}
