/* The list is of 32-bit words, but for the assemblies:
 *     list      = count ListedAssembly* (method length)*
 *     method    = type token arguments stub-kind
 *     type      = DEFINITION assembly token | INSTANCE type arguments | ARRAY type rank | (VECTOR | POINTER) type
 *     arguments = count type*  */
#include "vm/method_list.h"

#include "base/vector.h"
#include "ir/stubs.h"

#include <string.h>

enum { FORM_DEFINITION, FORM_INSTANCE, FORM_ARRAY, FORM_VECTOR, FORM_POINTER };
enum { NO_STUB = INT32_MAX, LONGEST_METHOD = 256, MOST_ARGUMENTS = 32 };

typedef struct {
    char name[112];
    uint8_t version_id[16];
} ListedAssembly;

static Blob version_id_of(const Assembly *assembly)
{
    return image_guid(assembly->image, token_make(TABLE_MODULE, 1), MODULE_VERSION_ID);
}

/* Writing */

typedef struct {
    VECTOR(const Assembly *) assemblies;
    VECTOR(uint32_t) words;
    size_t start; /* Of the method being written. */
} Writer;

static bool put(Writer *writer, uint32_t word)
{
    VECTOR_PUSH(&writer->words, word);
    return writer->words.count - writer->start <= LONGEST_METHOD;
}

static bool put_assembly(Writer *writer, const Assembly *assembly)
{
    VECTOR_EACH (listed, &writer->assemblies)
        if (*listed == assembly)
            return put(writer, (uint32_t)(listed - writer->assemblies.items));
    if (assembly->context != DEFAULT_CONTEXT || !*assembly->path ||
        strlen(assembly->name) >= sizeof((ListedAssembly){0}.name) ||
        version_id_of(assembly).size != sizeof((ListedAssembly){0}.version_id))
        return false;
    VECTOR_PUSH(&writer->assemblies, assembly);
    return put(writer, (uint32_t)writer->assemblies.count - 1);
}

static bool put_type(Writer *writer, const Type *type);

static bool put_arguments(Writer *writer, TypeList arguments)
{
    bool fits = arguments.count <= MOST_ARGUMENTS && put(writer, arguments.count);
    for (uint32_t index = 0; fits && index < arguments.count; index++)
        fits = put_type(writer, arguments.items[index]);
    return fits;
}

static bool put_definition(Writer *writer, const Type *type)
{
    return type->token && put(writer, FORM_DEFINITION) && put_assembly(writer, type->assembly) &&
           put(writer, type->token);
}

static bool put_type(Writer *writer, const Type *type)
{
    if (type->is_open)
        return false;
    if (type->kind == ELEMENT_ARRAY)
        return put(writer, FORM_ARRAY) && put_type(writer, type->element) && put(writer, type->rank);
    if (type->kind == ELEMENT_VECTOR || type->kind == ELEMENT_POINTER)
        return put(writer, type->kind == ELEMENT_VECTOR ? FORM_VECTOR : FORM_POINTER) &&
               put_type(writer, type->element);
    if (type->definition == type)
        return put_definition(writer, type);
    return put(writer, FORM_INSTANCE) && put_definition(writer, type->definition) &&
           put_arguments(writer, type->arguments);
}

static bool put_method(Writer *writer, const Method *method)
{
    const Stub *stub = stub_of(method);
    const Method *defined = stub ? stub->target : method;
    return defined && defined->token && put_type(writer, defined->owner) && put(writer, defined->token) &&
           put_arguments(writer, defined->arguments) && put(writer, stub ? stub->kind : NO_STUB);
}

static void append_assemblies(const Writer *writer, Text *list)
{
    uint32_t count = (uint32_t)writer->assemblies.count;
    text_append_bytes(list, (const char *)&count, sizeof count);
    VECTOR_EACH (assembly, &writer->assemblies) {
        ListedAssembly listed = {0};
        memcpy(listed.name, (*assembly)->name, strlen((*assembly)->name));
        memcpy(listed.version_id, version_id_of(*assembly).bytes, sizeof listed.version_id);
        text_append_bytes(list, (const char *)&listed, sizeof listed);
    }
}

void method_list_write(Method *_Atomic const *methods, size_t count, Text *list)
{
    Writer writer = {0};
    for (size_t index = 0; index < count; index++) {
        writer.start = writer.words.count;
        if (methods[index] && put_method(&writer, methods[index]))
            put(&writer, (uint32_t)(writer.words.count - writer.start));
        else
            writer.words.count = writer.start;
    }
    append_assemblies(&writer, list);
    if (writer.words.count)
        text_append_bytes(list, (const char *)writer.words.items, writer.words.count * sizeof(uint32_t));
    VECTOR_FREE(&writer.assemblies);
    VECTOR_FREE(&writer.words);
}

/* Reading. A failure abandons the method. */

typedef struct {
    Assembly *assembly;
    bool was_sought;
} SoughtAssembly;

typedef struct {
    const ListedAssembly *listed;
    SoughtAssembly *sought;
    const uint32_t *next;
    Error error;
} Reader;

static Assembly *take_assembly(Reader *reader)
{
    const ListedAssembly *listed = &reader->listed[*reader->next];
    SoughtAssembly *sought = &reader->sought[*reader->next++];
    if (!sought->was_sought) {
        Assembly *found = assembly_load_name(listed->name, &reader->error);
        Blob id = found ? version_id_of(found) : (Blob){0};
        bool is_same = id.size == sizeof listed->version_id && memcmp(id.bytes, listed->version_id, id.size) == 0;
        *sought = (SoughtAssembly){is_same ? found : NULL, true};
    }
    return sought->assembly;
}

static Type *take_type(Reader *reader);

static bool take_arguments(Reader *reader, Type **items, TypeList *arguments)
{
    *arguments = (TypeList){items, *reader->next++};
    for (uint32_t index = 0; index < arguments->count; index++)
        if (!(items[index] = take_type(reader)))
            return false;
    return true;
}

static Type *take_instance(Reader *reader, Type *definition)
{
    Type *items[MOST_ARGUMENTS];
    TypeList arguments;
    return take_arguments(reader, items, &arguments) ? type_instantiate(definition, arguments) : NULL;
}

static Type *take_type(Reader *reader)
{
    uint32_t form = *reader->next++;
    if (form == FORM_DEFINITION) {
        Assembly *assembly = take_assembly(reader);
        return assembly ? type_definition(assembly, *reader->next++, &reader->error) : NULL;
    }
    Type *inner = take_type(reader);
    if (!inner)
        return NULL;
    switch (form) {
    case FORM_INSTANCE: return take_instance(reader, inner);
    case FORM_ARRAY: return type_array_of(inner, *reader->next++);
    case FORM_VECTOR: return type_vector_of(inner);
    default: return type_pointer_to(inner);
    }
}

static Method *take_method(Reader *reader)
{
    Type *owner = take_type(reader), *items[MOST_ARGUMENTS];
    Method *method = owner && type_load(owner, &reader->error) ? type_method_of_token(owner, *reader->next++) : NULL;
    TypeList arguments;
    if (!method || !take_arguments(reader, items, &arguments) || arguments.count != method->arguments.count)
        return NULL;
    if (arguments.count)
        method = method_instantiate(method, arguments);
    if (*reader->next == NO_STUB)
        return method;
    return method_signature(method, &reader->error) ? stub_for(*reader->next, method) : NULL;
}

void method_list_visit_backwards(Blob list, void (*visit)(Method *method))
{
    const uint32_t *count = (const uint32_t *)list.bytes;
    Reader reader = {(const ListedAssembly *)(count + 1), memory_allocate(*count * sizeof(SoughtAssembly)), NULL, {0}};
    const uint32_t *first = (const uint32_t *)(reader.listed + *count);
    for (const uint32_t *end = (const uint32_t *)(list.bytes + list.size); end > first;) {
        end -= 1 + end[-1];
        reader.next = end;
        Method *method = take_method(&reader);
        error_clear(&reader.error);
        if (method)
            visit(method);
    }
    free(reader.sought);
}
