/* Which instructions are worth a note, and what the source calls their operands. */
#include "base/text.h"
#include "inspect/names/generated_names.h"
#include "inspect/recorder/recorder.h"
#include "types/core.h"
#include "types/resolve.h"

#include <inttypes.h>
#include <string.h>

/* An entry of the evaluation stack. */
typedef struct {
    const char *text; /* NULL if unknown, and "" for an object that the source does not name, such as a closure. */
    bool is_place;    /* It was loaded from a variable, field or element. */
} Expression;

struct Noter {
    Arena *arena;
    const UserMethod *user;
    Scope scope;
    VECTOR(Expression) stack;
    Expression pushed; /* By the instruction before. */
};

Noter *noter_new(Arena *arena, const UserMethod *method)
{
    Noter *noter = ARENA_NEW(arena, Noter);
    *noter = (Noter){.arena = arena, .user = method, .scope = scope_of_method(method->method)};
    return noter;
}

/* Moves text from the C heap into the arena. */
static const char *keep(Noter *noter, char *text)
{
    const char *kept = text ? memcpy(arena_allocate(noter->arena, strlen(text) + 1), text, strlen(text)) : NULL;
    free(text);
    return kept;
}

static const char *text_at(const Noter *noter, size_t depth)
{
    return depth < noter->stack.count ? noter->stack.items[noter->stack.count - 1 - depth].text : NULL;
}

static const char *variable_text(const Noter *noter, const CilInstruction *instruction, bool is_argument)
{
    const Signature *signature = noter->user->method->signature;
    uint32_t first = is_argument ? 0 : signature->parameters.count + signature->has_this;
    const Variable *variable =
        user_method_variable(noter->user, first + (uint32_t)instruction->integer, instruction->offset);
    return !variable ? NULL : *variable->name == '(' ? "" : variable->name;
}

static const char *field_text(Noter *noter, Token token, const char *holder)
{
    Field *field = IGNORING_FAILURE(resolve_field(&noter->scope, token, &ignored));
    const char *name = field ? keep(noter, shown_field_name(field)) : NULL;
    if (!name || *name == '(')
        return name && strcmp(name, "(closure)") == 0 ? "" : NULL;
    return holder && *holder ? keep(noter, text_printf("%s.%s", holder, name)) : name;
}

static const char *element_text(Noter *noter, size_t depth)
{
    const char *index = text_at(noter, depth), *array = text_at(noter, depth + 1);
    return array ? keep(noter, text_printf("%s[%s]", array, index ? index : "…")) : NULL;
}

/* The place that an instruction loads from, takes the address of or stores to. */
static const char *place_text(Noter *noter, const CilInstruction *instruction)
{
    switch (instruction->op) {
    case CIL_LOAD_ARGUMENT:
    case CIL_ARGUMENT_ADDRESS:
    case CIL_STORE_ARGUMENT: return variable_text(noter, instruction, true);
    case CIL_LOAD_LOCAL:
    case CIL_LOCAL_ADDRESS:
    case CIL_STORE_LOCAL: return variable_text(noter, instruction, false);
    case CIL_LOAD_FIELD:
    case CIL_FIELD_ADDRESS: return field_text(noter, instruction->token, text_at(noter, 0));
    case CIL_STORE_FIELD: return field_text(noter, instruction->token, text_at(noter, 1));
    case CIL_LOAD_STATIC:
    case CIL_STATIC_ADDRESS:
    case CIL_STORE_STATIC: return field_text(noter, instruction->token, NULL);
    case CIL_LOAD_ELEMENT:
    case CIL_ELEMENT_ADDRESS: return element_text(noter, 0);
    case CIL_STORE_ELEMENT: return element_text(noter, 1);
    case CIL_LOAD_INDIRECT:
    case CIL_DUPLICATE:
    case CIL_CAST:
    case CIL_TEST_TYPE: return text_at(noter, 0);
    case CIL_STORE_INDIRECT: return text_at(noter, 1);
    default: return NULL;
    }
}

static bool is_store(CilOp op)
{
    return op == CIL_STORE_ARGUMENT || op == CIL_STORE_LOCAL || op == CIL_STORE_FIELD || op == CIL_STORE_STATIC ||
           op == CIL_STORE_ELEMENT || op == CIL_STORE_INDIRECT;
}

static void follow_stack(Noter *noter, const WatchedStack *stack)
{
    while (noter->stack.count < stack->depth)
        VECTOR_PUSH_IN(noter->arena, &noter->stack, (Expression){0});
    noter->stack.count = stack->depth;
    if (stack->depth)
        noter->stack.items[stack->depth - 1] = noter->pushed;
    if (stack->starts_block && stack->depth)
        memset(noter->stack.items, 0, stack->depth * sizeof(Expression));
}

static const NoteSite *new_site(NoteKind kind, const char *from, const char *to, Type *type)
{
    NoteSite *site = near_allocate(sizeof(NoteSite));
    *site = (NoteSite){kind, from && *from ? text_printf("%s", from) : NULL, to ? text_printf("%s", to) : NULL, type};
    return site;
}

static const NoteSite *cast_site(const Noter *noter, const CilInstruction *instruction)
{
    Type *type = known_loaded(IGNORING_FAILURE(resolve_type(&noter->scope, instruction->token, &ignored)));
    if (!type)
        return NULL;
    return new_site(type->is_value_type && instruction->op != CIL_CAST ? NOTE_UNBOX : NOTE_CAST, text_at(noter, 0),
                    NULL, type);
}

static const NoteSite *copy_site(const Noter *noter, const char *to, const WatchedStack *stack)
{
    const char *from = text_at(noter, 0);
    bool is_reference = stack->storage == STORAGE_REFERENCE;
    if (!noter->stack.items[stack->depth - 1].is_place || !*from || !to || !*to ||
        !(is_reference || (stack->type && stack->type->is_value_type)))
        return NULL;
    return new_site(NOTE_COPY, from, to, is_reference ? NULL : stack->type);
}

const NoteSite *noter_next(Noter *noter, const CilInstruction *instruction, const WatchedStack *stack)
{
    CilOp op = instruction->op;
    follow_stack(noter, stack);
    const char *place = place_text(noter, instruction);
    bool is_place = place && (op != CIL_DUPLICATE || noter->stack.items[stack->depth - 1].is_place);
    noter->pushed = op == CIL_INT32 ? (Expression){keep(noter, text_printf("%" PRId64, instruction->integer)), false}
                    : is_store(op)  ? (Expression){0}
                                    : (Expression){place, is_place};
    if (stack->top.kind == OPERAND_NONE)
        return NULL;
    if ((op == CIL_CAST || op == CIL_UNBOX || op == CIL_UNBOX_VALUE) && stack->storage == STORAGE_REFERENCE)
        return cast_site(noter, instruction);
    return is_store(op) ? copy_site(noter, place, stack) : NULL;
}
