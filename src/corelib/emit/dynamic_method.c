/* corelib/emit/dynamic_method.c: System.Reflection.Emit.DynamicMethod.
 *
 * A managed DynamicResolver knows the method's CIL and tokens. They are copied at the first call and no sooner, since
 * a token may name a dynamic method that is still being written. After that, no tier needs the resolver. */
#include "corelib/emit/dynamic_method.h"

#include "base/near.h"
#include "base/vector.h"
#include "corelib/internal_calls.h"
#include "corelib/support.h"
#include "gc/gc_handle.h"
#include "metadata/cil.h"
#include "types/core.h"
#include "types/dynamic.h"
#include "vm/compile.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define RESOLVER_METHOD(name, count) CORE_CACHED(core_method("System.Reflection.Emit.DynamicResolver", name, count))

typedef struct {
    Method method;
    GcHandle *resolver; /* Strong until the body is written, then weak, and NULL once the resolver is gone. */
} DynamicMethod;

static pthread_mutex_t resolvers_lock = PTHREAD_MUTEX_INITIALIZER; /* A leaf lock. */

static Object *get_resolver(const Method *method)
{
    pthread_mutex_lock(&resolvers_lock);
    const GcHandle *handle = method_is_dynamic(method) ? ((const DynamicMethod *)method)->resolver : NULL;
    Object *resolver = handle ? handle->target : NULL;
    pthread_mutex_unlock(&resolvers_lock);
    return resolver;
}

static void set_resolver(Method *method, GcHandle *handle)
{
    pthread_mutex_lock(&resolvers_lock);
    GcHandle *old = ((DynamicMethod *)method)->resolver;
    ((DynamicMethod *)method)->resolver = handle;
    pthread_mutex_unlock(&resolvers_lock);
    if (old)
        gc_handle_free(old);
}

/* The body */

typedef struct {
    Handle resolver;
    MethodBody body;
    VECTOR(WrittenToken) tokens;
    Arena *arena; /* Permanent. */
    Error *error;
} Writer;

/* Of a string or a byte array. Null gives no bytes, and an empty one gives some. */
static Blob keep(const Writer *writer, const Object *object)
{
    if (!object)
        return (Blob){0};
    const String *string = (const String *)object;
    Blob source = object->type == core.string
                      ? (Blob){(const uint8_t *)string->characters, string->length * sizeof(uint16_t)}
                      : (Blob){array_data((const Array *)object), ((const Array *)object)->length};
    return (Blob){memcpy(arena_allocate(writer->arena, source.size), source.bytes, source.size), source.size};
}

static Blob ask_for_bytes(const Writer *writer, Method *question, void *first, void *second, void *third)
{
    Object *answer = NULL;
    if (!error_is_set(writer->error))
        invoke(question, (void *[]){writer->resolver.slot, first, second, third}, &answer, writer->error);
    return keep(writer, answer);
}

/* A member's handle is exact here, so the type that comes with it adds nothing. */
static WrittenToken ask_for_member(const Writer *writer, Token token)
{
    uintptr_t type = 0;
    WrittenToken meaning = {0};
    invoke(RESOLVER_METHOD("ResolveToken", 4),
           (void *[]){writer->resolver.slot, &token, &type, (void *)&meaning.method, (void *)&meaning.field}, NULL,
           writer->error);
    if (type && !meaning.method && !meaning.field)
        meaning.type = type_from_handle(type);
    return meaning;
}

static WrittenToken ask_for_token(const Writer *writer, Token token)
{
    if (token_table(token) == TABLE_USER_STRING)
        return (WrittenToken){.bytes =
                                  ask_for_bytes(writer, RESOLVER_METHOD("GetStringLiteral", 1), &token, NULL, NULL)};
    if (token_table(token) == TABLE_STANDALONE_SIG)
        return (WrittenToken){
            .bytes = ask_for_bytes(writer, RESOLVER_METHOD("ResolveSignature", 2), &token, &(int32_t){0}, NULL)};
    return ask_for_member(writer, token);
}

/* The resolver refuses a token that it did not give out, so the table is no longer than its own. */
static bool add_token(Writer *writer, Token token)
{
    WrittenToken meaning = ask_for_token(writer, token);
    if (error_is_set(writer->error))
        return false;
    while (writer->tokens.count <= token_row(token))
        VECTOR_PUSH(&writer->tokens, (WrittenToken){0});
    writer->tokens.items[token_row(token)] = meaning;
    return true;
}

/* What does not decode is for the importer to refuse. */
static bool add_tokens(Writer *writer)
{
    const MethodBody *body = &writer->body;
    CilInstruction instruction = {0};
    while (instruction.next < body->code.size && cil_decode(body->code, instruction.next, &instruction))
        if (instruction.opcode->operand == CIL_OPERAND_TOKEN && !add_token(writer, instruction.token))
            return false;
    for (const BodyClause *clause = body->clauses; clause < body->clauses + body->clause_count; clause++)
        if (clause->kind == CLAUSE_CATCH && !add_token(writer, clause->catch_type))
            return false;
    return true;
}

/* They have no token of their own, so they get one past all others. */
static bool add_locals(Writer *writer)
{
    Blob signature = ask_for_bytes(writer, RESOLVER_METHOD("GetLocalsSignature", 0), NULL, NULL, NULL);
    if (signature.size > 1) {
        writer->body.locals = token_make(TABLE_STANDALONE_SIG, (uint32_t)writer->tokens.count);
        VECTOR_PUSH(&writer->tokens, (WrittenToken){.bytes = signature});
    }
    return !error_is_set(writer->error);
}

/* DynamicILInfo gives a whole section. An ILGenerator gives one fat clause at a time. */
static bool add_clauses(Writer *writer, int32_t count)
{
    Blob section = ask_for_bytes(writer, RESOLVER_METHOD("GetRawEHInfo", 0), NULL, NULL, NULL), clauses;
    bool is_fat = !section.size || section.bytes[0] & SECTION_FAT;
    size_t size = (size_t)count * (is_fat ? FAT_CLAUSE_SIZE : SMALL_CLAUSE_SIZE);
    Cursor cursor = cursor_at(section, section.size ? SECTION_HEADER_SIZE : 0);
    clauses = section.size ? cursor_bytes(&cursor, size) : (Blob){arena_allocate(writer->arena, size), size};
    for (int32_t index = 0; index < count && !section.size && !error_is_set(writer->error); index++) {
        const uint8_t *clause = clauses.bytes + (size_t)index * FAT_CLAUSE_SIZE;
        invoke(RESOLVER_METHOD("GetEHInfo", 2), (void *[]){writer->resolver.slot, &index, (void *)&clause}, NULL,
               writer->error);
    }
    if (cursor.failed || !body_read_clauses(clauses, is_fat, writer->arena, &writer->body))
        error_set_default(writer->error, ERROR_INVALID_PROGRAM);
    return !error_is_set(writer->error);
}

static bool read_body(Writer *writer)
{
    int32_t zeroes_locals = 0, clause_count = 0;
    writer->body.code = ask_for_bytes(writer, RESOLVER_METHOD("GetCodeInfo", 3), &writer->body.max_stack,
                                      &zeroes_locals, &clause_count);
    writer->body.zeroes_locals = zeroes_locals;
    return !error_is_set(writer->error) && (clause_count <= 0 || add_clauses(writer, clause_count)) &&
           add_tokens(writer) && add_locals(writer);
}

bool dynamic_method_write_body(Method *method, Error *error)
{
    static __thread Arena bodies;
    Writer writer = {.resolver = handle_new(get_resolver(method)), .arena = &bodies, .error = error};
    if (handle_get(writer.resolver) && read_body(&writer)) {
        size_t count = writer.tokens.count;
        WrittenToken *tokens = ARENA_ARRAY(&bodies, WrittenToken, count);
        for (size_t index = 0; index < count; index++)
            tokens[index] = writer.tokens.items[index];
        WrittenBody *written = ARENA_NEW(&bodies, WrittenBody);
        *written = (WrittenBody){writer.body, tokens, (uint32_t)count};
        if (atomic_compare_exchange_strong(&method->written, &(const WrittenBody *){NULL}, written))
            set_resolver(method, gc_handle_new(GC_HANDLE_WEAK_LONG, handle_get(writer.resolver)));
    }
    VECTOR_FREE(&writer.tokens);
    return !error_is_set(error);
}

/* The native methods */

static void create(Assembly *assembly, const char *name, const uint8_t *signature, int32_t size, Handle resolver,
                   Handle result)
{
    DynamicMethod *dynamic = near_allocate(sizeof(DynamicMethod));
    if (!dynamic_method_describe(&dynamic->method, assembly, name, (Blob){signature, (size_t)size}, thread_error()))
        return;
    dynamic->resolver = gc_handle_new(GC_HANDLE_STRONG, handle_get(resolver));
    handle_set(result, method_stub_new(&dynamic->method, thread_error()));
}

static bool is_dynamic(const Method *method)
{
    return method_is_dynamic(method);
}

/* The method and its code stay. */
static void destroy(Method *method)
{
    set_resolver(method, NULL);
}

static void compile(Method *method)
{
    compile_for_call(method, thread_error());
}

const InternalCall dynamic_method_calls[] = {
    RUNTIME_CALL("ModuleHandle_GetDynamicMethod", create),
    LEAF_CALL("System.RuntimeMethodHandle::IsDynamicMethod", is_dynamic),
    RUNTIME_CALL("System.RuntimeMethodHandle::GetResolver", get_resolver),
    RUNTIME_CALL("RuntimeMethodHandle_Destroy", destroy),
    RUNTIME_CALL("ReflectionInvocation_CompileMethod", compile),
    END_OF_CALLS,
};
