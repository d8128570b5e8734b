/* The user's methods: which they are, and their variables and statements. */
#include "base/table.h"
#include "base/text.h"
#include "inspect/names/generated_names.h"
#include "inspect/recorder/recorder.h"
#include "ir/async.h"
#include "types/assembly.h"
#include "types/core.h"
#include "types/source.h"

#include <pthread.h>
#include <string.h>

enum { PARAMETER_IN = 1, PARAMETER_OUT = 2, LOCAL_IS_HIDDEN = 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Table methods;

bool is_users_method(const Method *method)
{
    Assembly *assembly = method->owner->assembly;
    return !assembly->is_framework && method->rva && async_role((Method *)method) != ASYNC_TASK_ENTRY &&
           (assembly == recording.program || assembly_pdb(assembly));
}

/* A variable of a type that the compiler made is named for what it holds. NULL if that is nothing. */
static const char *role_of(Type *type, const char *otherwise)
{
    if (type->kind == ELEMENT_BYREF)
        type = type->element;
    if (type_is_state_machine(type))
        return type_is_iterator(type) ? "(iterator)" : "(state machine)";
    if (type_is_closure(type))
        return "(closure)";
    return generated_name_parse(type->name).letter == GENERATED_CLOSURE ? NULL : otherwise;
}

static void add_argument(UserMethod *user, uint32_t slot, WatchedSlot held)
{
    const Image *image = user->method->owner->assembly->image;
    uint32_t sequence = slot + method_is_static(user->method);
    Token row = sequence ? image_parameter(image, user->method->token, sequence) : 0;
    const char *name = sequence ? image_string(image, row, PARAM_NAME) : "this";
    name = role_of(held.type, *name ? name : text_printf("argument %u", slot));
    uint32_t direction = image_number(image, row, PARAM_FLAGS) & (PARAMETER_IN | PARAMETER_OUT);
    const char *passing = direction == PARAMETER_IN ? "in" : direction == PARAMETER_OUT ? "out" : "ref";
    if (name)
        VECTOR_PUSH(&user->variables,
                    (Variable){name, held.type, held.type->kind == ELEMENT_BYREF ? passing : NULL, slot, 0, UINT32_MAX,
                               .is_argument = true, .is_indirect = held.is_indirect});
}

static void add_local(UserMethod *user, const char *name, uint32_t slot, Type *type, uint32_t start, uint32_t end)
{
    name = role_of(type, strncmp(name, "CS$", strlen("CS$")) != 0 ? name : NULL);
    if (name)
        VECTOR_PUSH(&user->variables, (Variable){name, type, type->kind == ELEMENT_BYREF ? "ref" : NULL, slot, start,
                                                 end, .is_argument = false});
}

static void add_named_locals(UserMethod *user, const Image *pdb, const WatchedSlot *slots, uint32_t first,
                             uint32_t count)
{
    TokenRange scopes = image_find_all(pdb, LOCAL_SCOPE_METHOD, user->method->token);
    for (Token scope = scopes.first; scope < scopes.end; scope++) {
        uint32_t start = image_number(pdb, scope, LOCAL_SCOPE_START);
        uint32_t end = start + image_number(pdb, scope, LOCAL_SCOPE_LENGTH);
        TokenRange rows = image_list(pdb, scope, LOCAL_SCOPE_VARIABLES);
        for (Token row = rows.first; row < rows.end; row++) {
            uint32_t slot = first + image_number(pdb, row, LOCAL_VARIABLE_INDEX);
            if (slot < count && !(image_number(pdb, row, LOCAL_VARIABLE_FLAGS) & LOCAL_IS_HIDDEN))
                add_local(user, image_string(pdb, row, LOCAL_VARIABLE_NAME), slot, slots[slot].type, start, end);
        }
    }
}

static bool reads_arguments(const Method *method)
{
    Arena arena = {0};
    MethodBody body;
    CilInstruction instruction = {0};
    bool reads = !IGNORING_FAILURE(method_read_body(method, &arena, &body, &ignored));
    while (!reads && cil_decode(body.code, instruction.next, &instruction))
        reads = instruction.op == CIL_LOAD_ARGUMENT || instruction.op == CIL_ARGUMENT_ADDRESS;
    arena_free(&arena);
    return reads;
}

/* A captured argument is copied into the closure, and only that copy is used from then on. */
static bool is_captured(const UserMethod *user, const Variable *argument)
{
    VECTOR_EACH (variable, &user->variables)
        if (!variable->is_argument && type_is_closure(variable->type) && known_loaded(variable->type) &&
            type_find_field(variable->type, argument->name))
            return true;
    return false;
}

/* Top-level statements have `args` whether or not they mention it. */
static void drop_idle_arguments(UserMethod *user)
{
    bool is_idle =
        generated_name_parse(user->method->name).letter == GENERATED_ENTRY_POINT && !reads_arguments(user->method);
    VECTOR_EACH (variable, &user->variables)
        if (variable->is_argument && (is_idle || is_captured(user, variable)))
            variable->scope_end = 0;
}

static void read_points(UserMethod *user, const Image *pdb)
{
    SequencePointReader reader = pdb_read_points(pdb, user->method->token);
    while (pdb_next_point(&reader)) {
        VECTOR_PUSH(&user->points, reader.point);
        user->has_steps |= reader.point.line != 0;
    }
    /* An automatic property's accessors, and what a record is given, point at source but are not written in it. */
    if (*user->method->name != '<' &&
        method_has_attribute(user->method, "System.Runtime.CompilerServices", "CompilerGeneratedAttribute"))
        user->has_steps = false;
}

static UserMethod *describe(Method *method, const WatchedSlot *slots, uint32_t count)
{
    const Image *pdb = assembly_pdb(method->owner->assembly);
    const Signature *signature = method->signature;
    uint32_t argument_count = signature->parameters.count + signature->has_this;
    UserMethod *user = memory_allocate(sizeof(UserMethod));
    *user = (UserMethod){.method = method, .has_steps = !pdb, .is_fresh = signals->is_recording};
    for (uint32_t slot = 0; slot < argument_count; slot++)
        add_argument(user, slot, slots[slot]);
    for (uint32_t slot = argument_count; !pdb && slot < count; slot++)
        add_local(user, text_printf("local %u", slot - argument_count), slot, slots[slot].type, 0, UINT32_MAX);
    if (pdb) {
        add_named_locals(user, pdb, slots, argument_count, count);
        read_points(user, pdb);
    }
    drop_idle_arguments(user);
    Type *result = signature->result;
    if (result != core.void_type && !type_is_state_machine(method->owner))
        VECTOR_PUSH(&user->variables, (Variable){"(returns)", result, result->kind == ELEMENT_BYREF ? "ref" : NULL,
                                                 .scope_end = UINT32_MAX, .is_result = true});
    return user;
}

static bool is_of_method(const void *item, const void *key)
{
    return ((const UserMethod *)item)->method == key;
}

UserMethod *user_method_find(const Method *method)
{
    pthread_mutex_lock(&lock);
    UserMethod *user = table_find(&methods, method->stable_hash, is_of_method, method);
    pthread_mutex_unlock(&lock);
    return user;
}

/* Describing it may load types, so no lock is held. Of racing threads the first wins. */
UserMethod *user_method_make(Method *method, const WatchedSlot *slots, uint32_t count)
{
    UserMethod *described = describe(method, slots, count);
    pthread_mutex_lock(&lock);
    UserMethod *user = table_find(&methods, method->stable_hash, is_of_method, method);
    if (!user)
        table_insert(&methods, method->stable_hash, described);
    pthread_mutex_unlock(&lock);
    if (!user)
        return described;
    VECTOR_FREE(&described->variables);
    VECTOR_FREE(&described->points);
    free(described);
    return user;
}

const Variable *user_method_variable(const UserMethod *method, uint32_t slot, uint32_t offset)
{
    VECTOR_EACH (variable, &method->variables)
        if (variable->slot == slot && !variable->is_result && variable_is_in_scope(variable, offset))
            return variable;
    return NULL;
}

const SequencePoint *user_method_last_point(const UserMethod *method, uint32_t offset)
{
    size_t low = 0, high = method->points.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (method->points.items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &method->points.items[low - 1] : NULL;
}

/* What comes before the first statement belongs to it. */
const SequencePoint *user_method_point(const UserMethod *method, uint32_t offset)
{
    const SequencePoint *last = user_method_last_point(method, offset);
    while (last && !last->line)
        last = last > method->points.items ? last - 1 : NULL;
    if (last)
        return last;
    VECTOR_EACH (point, &method->points)
        if (point->line)
            return point;
    return NULL;
}
