/* corelib/interop/type_map.c: System.Runtime.InteropServices.TypeMapping, which gathers attributes of assemblies
 * without loading the types that they name. */
#include "base/text.h"
#include "base/vector.h"
#include "corelib/internal_calls.h"
#include "corelib/loading/assembly.h"
#include "corelib/support.h"
#include "gc/strings.h"
#include "metadata/attribute.h"
#include "types/core.h"
#include "types/names.h"
#include "types/resolve.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <stdlib.h>
#include <string.h>

#define DICTIONARY "System.Runtime.InteropServices.TypeMapLazyDictionary"

/* ProcessAttributesCallbackArg. */
typedef struct {
    const uint8_t *key, *value;
    int32_t key_size, value_size;
} MapEntry;

/* It is marked UnmanagedCallersOnly, and leaves its failure in the context. */
typedef Bool32 AddEntry(uint8_t *context, const MapEntry *entry);

typedef struct {
    Type *group;
    AddEntry *add_external, *add_proxy; /* One is NULL. */
    uint8_t *context;                   /* A CallbackContext on the caller's stack. */
    VECTOR(Assembly *) assemblies;
    Error *error;
} Gathering;

/* The name of an attribute's class, if that is one of CoreLib's and has the group as its type argument; else "". */
static const char *name_in_group(const Gathering *gathering, Assembly *assembly, Token attribute)
{
    const Image *image = assembly->image;
    Token parent = image_token(image, image_token(image, attribute, CUSTOM_ATTRIBUTE_CONSTRUCTOR), MEMBER_REF_PARENT);
    const Type *type = token_table(parent) == TABLE_TYPE_SPEC
                           ? resolve_type(&(Scope){.assembly = assembly}, parent, gathering->error)
                           : NULL;
    bool is_in_group = type && type->assembly == core.assembly && type->arguments.count == 1 &&
                       type->arguments.items[0] == gathering->group;
    return is_in_group ? type->name : "";
}

static bool add_assembly(Gathering *gathering, Blob name)
{
    Method *load = core_overload("System.Reflection.Assembly", "Load", core.string);
    Object *text = (Object *)string_from_utf8_bytes((const char *)name.bytes, name.size, gathering->error), *loaded;
    if (!text || !invoke(load, (void *[]){&text}, &loaded, gathering->error))
        return false;
    VECTOR_EACH (known, &gathering->assemblies)
        if (*known == assembly_of_object(loaded))
            return true;
    VECTOR_PUSH(&gathering->assemblies, assembly_of_object(loaded));
    return true;
}

static bool gather_attribute(Gathering *gathering, Assembly *assembly, Token attribute)
{
    const char *name = name_in_group(gathering, assembly, attribute);
    bool is_target = !strcmp(name, "TypeMapAssemblyTargetAttribute`1");
    AddEntry *add = !strcmp(name, "TypeMapAttribute`1")              ? gathering->add_external
                    : !strcmp(name, "TypeMapAssociationAttribute`1") ? gathering->add_proxy
                                                                     : NULL;
    if (!add && !is_target)
        return !error_is_set(gathering->error);
    Cursor cursor = cursor_of(attribute_arguments(assembly->image, attribute));
    Blob key = cursor_counted_bytes(&cursor), value = is_target ? key : cursor_counted_bytes(&cursor);
    if (cursor.failed)
        return error_set_default(gathering->error, ERROR_BAD_IMAGE);
    if (is_target)
        return add_assembly(gathering, key);
    thread_turn_native();
    bool is_added =
        add(gathering->context, &(MapEntry){key.bytes, value.bytes, (int32_t)key.size, (int32_t)value.size});
    thread_turn_running();
    return is_added;
}

static bool gather_assembly(Gathering *gathering, Assembly *assembly)
{
    Object *object = assembly_object(assembly, gathering->error);
    *(Object **)(gathering->context + core_field(DICTIONARY "+CallbackContext", "_currAssembly")->offset) = object;
    TokenRange rows = image_find_all(assembly->image, CUSTOM_ATTRIBUTE_PARENT, token_make(TABLE_ASSEMBLY, 1));
    while (object && rows.first < rows.end && gather_attribute(gathering, assembly, rows.first))
        rows.first++;
    return object && range_count(rows) == 0;
}

/* Only ReadyToRun code has precached maps. */
static void gather(Assembly *first, uintptr_t group, AddEntry *add_external, AddEntry *add_proxy,
                   const void *add_precached_external, const void *add_precached_proxy, uint8_t *context)
{
    (void)add_precached_external;
    (void)add_precached_proxy;
    Gathering gathering = {type_from_handle(group), add_external, add_proxy, context, {0}, thread_error()};
    VECTOR_PUSH(&gathering.assemblies, first);
    for (size_t index = 0; index < gathering.assemblies.count; index++)
        if (!gather_assembly(&gathering, gathering.assemblies.items[index]))
            break;
    VECTOR_FREE(&gathering.assemblies);
}

/* It must equal what CoreLib computes from the type's name, so CoreLib computes it. */
static int32_t hash_type(uintptr_t handle)
{
    char *name = type_name(type_from_handle(handle));
    struct {
        uint16_t *units;
        size_t length;
    } span;
    span.units = text_to_utf16(name, strlen(name), &span.length);
    Type *parsed_type = core_type("System.Reflection.Metadata.TypeName");
    Method *hash = core_overload("Internal.VersionResilientHashCode", "TypeHashCode", parsed_type);
    Object *parsed = NULL, *no_options = NULL;
    int32_t result = 0;
    if (invoke(type_find_method(parsed_type, "Parse", 2), (void *[]){&span, &no_options}, &parsed, thread_error()))
        invoke(hash, (void *[]){&parsed}, &result, thread_error());
    free(span.units);
    free(name);
    return result;
}

const InternalCall type_map_calls[] = {
    RUNTIME_CALL("TypeMapLazyDictionary_ProcessAttributes", gather),
    RUNTIME_CALL("VersionResilientHashCode_TypeHashCode", hash_type),
    END_OF_CALLS,
};
