/* corelib/reflection/method_body.c: RuntimeMethodHandle.GetMethodBody. */
#include "corelib/internal_calls.h"
#include "corelib/support.h"
#include "types/core.h"
#include "types/resolve.h"
#include "vm/thread.h"

#include <string.h>

#define BODY "System.Reflection.RuntimeMethodBody"
#define CLAUSE "System.Reflection.RuntimeExceptionHandlingClause"
#define LOCAL "System.Reflection.RuntimeLocalVariableInfo"

static bool add_code(Handle body, Blob code, Error *error)
{
    Array *bytes = vector_new(core.uint8, (int64_t)code.size, error);
    if (!bytes)
        return false;
    memcpy(array_data(bytes), code.bytes, code.size);
    gc_write(CORE_FIELD(Object *, handle_get(body), BODY, "_IL"), (Object *)bytes);
    return true;
}

static Object *clause_new(Handle body, const BodyClause *clause, Error *error)
{
    Object *object = gc_new_object(CORE_CACHED(core_type(CLAUSE)), error);
    if (!object)
        return NULL;
    gc_write(CORE_FIELD(Object *, object, CLAUSE, "_methodBody"), handle_get(body));
    *CORE_FIELD(uint32_t, object, CLAUSE, "_flags") = clause->kind;
    *CORE_FIELD(uint32_t, object, CLAUSE, "_tryOffset") = clause->try_start;
    *CORE_FIELD(uint32_t, object, CLAUSE, "_tryLength") = clause->try_end - clause->try_start;
    *CORE_FIELD(uint32_t, object, CLAUSE, "_handlerOffset") = clause->handler_start;
    *CORE_FIELD(uint32_t, object, CLAUSE, "_handlerLength") = clause->handler_end - clause->handler_start;
    *CORE_FIELD(uint32_t, object, CLAUSE, "_catchMetadataToken") = clause->catch_type;
    *CORE_FIELD(uint32_t, object, CLAUSE, "_filterOffset") = clause->filter_start;
    return object;
}

static bool add_clauses(Handle body, const MethodBody *source, Error *error)
{
    Handle clauses = handle_new(vector_new(CORE_CACHED(core_type(CLAUSE)), source->clause_count, error));
    for (uint32_t i = 0; i < source->clause_count && !error_is_set(error); i++) {
        Object *clause = clause_new(body, &source->clauses[i], error);
        vector_set(handle_get(clauses), i, clause);
    }
    gc_write(CORE_FIELD(Object *, handle_get(body), BODY, "_exceptionHandlingClauses"), handle_get(clauses));
    return !error_is_set(error);
}

static Object *local_new(const LocalVariable *local, uint32_t index, Error *error)
{
    Object *type = type_object(local->type, error);
    Object *object = type ? gc_new_object(CORE_CACHED(core_type(LOCAL)), error) : NULL;
    if (!object)
        return NULL;
    gc_write(CORE_FIELD(Object *, object, LOCAL, "_type"), type);
    *CORE_FIELD(uint32_t, object, LOCAL, "_localIndex") = index;
    *CORE_FIELD(bool, object, LOCAL, "_isPinned") = local->is_pinned;
    return object;
}

static bool add_locals(Handle body, const Method *method, Token token, Arena *arena, Error *error)
{
    Scope scope = scope_of_method(method);
    LocalVariable *variables = NULL;
    uint32_t count = 0;
    if (token && !resolve_locals(&scope, token, arena, &variables, &count, error))
        return false;
    Handle locals = handle_new(vector_new(CORE_CACHED(core_type(LOCAL)), count, error));
    for (uint32_t i = 0; i < count && !error_is_set(error); i++) {
        Object *local = local_new(&variables[i], i, error);
        vector_set(handle_get(locals), i, local);
    }
    gc_write(CORE_FIELD(Object *, handle_get(body), BODY, "_localVariables"), handle_get(locals));
    return !error_is_set(error);
}

static bool make_body(Handle result, const Method *method, Arena *arena, Error *error)
{
    MethodBody source;
    if (!method_read_body(method, arena, &source, error))
        return false;
    Object *body = gc_new_object(CORE_CACHED(core_type(BODY)), error);
    if (!body)
        return false;
    *CORE_FIELD(Token, body, BODY, "_localSignatureMetadataToken") = source.locals;
    *CORE_FIELD(uint32_t, body, BODY, "_maxStackSize") = source.max_stack;
    *CORE_FIELD(bool, body, BODY, "_initLocals") = source.zeroes_locals;
    handle_set(result, body);
    return add_code(result, source.code, error) && add_clauses(result, &source, error) &&
           add_locals(result, method, source.locals, arena, error);
}

static void get_method_body(const Method *method, uintptr_t reflected_type, Handle result)
{
    (void)reflected_type;
    Arena arena = {0};
    if (method->rva)
        make_body(result, method, &arena, thread_error());
    arena_free(&arena);
}

const InternalCall method_body_calls[] = {
    RUNTIME_CALL("RuntimeMethodHandle_GetMethodBody", get_method_body),
    END_OF_CALLS,
};
