/* The System V ABI's classification of arguments (its section 3.2.3), as CoreCLR applies it. */
#include "base/vector.h"
#include "codegen/backend.h"
#include "ir/ir.h"
#include "types/core.h"

enum { WORD = 8, MOST_WORDS = 2, GENERAL_REGISTERS = 6, VECTOR_REGISTERS = 8 };

typedef struct {
    uint32_t count; /* Of words. */
    bool has_float[MOST_WORDS], has_integer[MOST_WORDS];
    bool is_in_memory;
} Classes;

static void add_scalar(Classes *classes, uint32_t offset, uint32_t size, bool is_float)
{
    if (offset % size || offset >= WORD * MOST_WORDS)
        classes->is_in_memory = true;
    else
        (is_float ? classes->has_float : classes->has_integer)[offset / WORD] = true;
}

static uint32_t count_instance_fields(FieldList fields)
{
    uint32_t count = 0;
    for (uint32_t index = 0; index < fields.count; index++)
        count += fields.items[index].home == FIELD_INSTANCE;
    return count;
}

/* A fixed buffer or an inline array declares only its first element. */
static void add_type(Classes *classes, Type *type, uint32_t offset)
{
    if (type->storage != STORAGE_STRUCT) {
        add_scalar(classes, offset, storage_size(type->storage), storage_is_float(type->storage));
        return;
    }
    FieldList fields = type_fields(type);
    for (Field *field = fields.items; field < fields.items + fields.count; field++) {
        Error unused = {0}; /* The struct has been laid out, so its fields' types are known. */
        Type *inner = field->home == FIELD_INSTANCE ? field_type(field, &unused) : NULL;
        error_clear(&unused);
        if (!inner)
            continue;
        uint32_t size = value_size(inner);
        bool repeats = count_instance_fields(fields) == 1 && field->offset == 0 && type->size % size == 0;
        for (uint32_t copy = 0; copy < (repeats ? type->size / size : 1); copy++)
            add_type(classes, inner, offset + field->offset + copy * size);
    }
}

static void add_form(Classes *classes, const NativeForm *form, uint32_t offset)
{
    if (form->kind == FORM_SAME) {
        add_type(classes, form->type, offset);
    } else if (form->kind == FORM_STRUCTURE) {
        for (uint32_t index = 0; index < form->member_count; index++)
            add_form(classes, &form->members[index].form, offset + form->members[index].native_offset);
    } else if (form->kind == FORM_INNER_OBJECT || form->kind == FORM_FIXED_ARRAY) {
        for (uint32_t start = 0; start < form->size; start += form->element->size)
            add_form(classes, form->element, offset + start);
    } else {
        for (uint32_t start = 0; start < form->size; start += form->alignment)
            add_scalar(classes, offset + start, form->alignment, form->kind == FORM_DATE);
    }
}

static Classes classify(const NativeForm *form)
{
    Classes classes = {.count = (uint32_t)align_up(form->size, WORD) / WORD};
    classes.is_in_memory = classes.count > MOST_WORDS;
    if (!classes.is_in_memory)
        add_form(&classes, form, 0);
    return classes;
}

static bool is_vector_word(const Classes *classes, uint32_t word)
{
    return classes->has_float[word] && !classes->has_integer[word];
}

/* A narrow integer must be extended, so a scalar keeps its own storage. */
static Storage word_storage(const NativeForm *form, const Classes *classes, uint32_t word)
{
    if (form->kind == FORM_SAME && form->type->storage != STORAGE_STRUCT)
        return form->type->storage;
    return is_vector_word(classes, word) ? STORAGE_F64 : STORAGE_I64;
}

typedef struct {
    Arena *arena;
    VECTOR(CPiece) in_registers, on_stack;
    uint32_t general, vector;
} Planner;

/* An argument that does not wholly fit in the registers that are left goes wholly on the stack. */
static void add_argument(Planner *planner, int32_t parameter, NativeForm form)
{
    Classes classes = classify(&form);
    uint32_t general = planner->general, vector = planner->vector;
    for (uint32_t word = 0; !classes.is_in_memory && word < classes.count; word++)
        ++*(is_vector_word(&classes, word) ? &vector : &general);
    if (classes.is_in_memory || general > GENERAL_REGISTERS || vector > VECTOR_REGISTERS) {
        Storage storage = form.kind == FORM_SAME && form.type->storage < STORAGE_I64 ? form.type->storage : STORAGE_I64;
        for (uint32_t word = 0; word < classes.count; word++)
            VECTOR_PUSH_IN(planner->arena, &planner->on_stack, (CPiece){parameter, word * WORD, storage});
        return;
    }
    planner->general = general;
    planner->vector = vector;
    for (uint32_t word = 0; word < classes.count; word++)
        VECTOR_PUSH_IN(planner->arena, &planner->in_registers,
                       (CPiece){parameter, word * WORD, word_storage(&form, &classes, word)});
}

static void plan_result(Planner *planner, const NativeForm *form, CCall *call)
{
    Classes classes = classify(form);
    call->has_result_address = classes.is_in_memory;
    if (classes.is_in_memory) {
        add_argument(planner, PIECE_RESULT_ADDRESS, native_form_same(core.native_int));
        call->results[0] = STORAGE_I64;
        return;
    }
    for (uint32_t word = 0; word < classes.count; word++)
        call->results[word] = word_storage(form, &classes, word);
}

/* Stack words are all integers, so they get there once the general registers are used up. */
CCall c_call_plan(Arena *arena, const NativeSignature *signature, bool has_key)
{
    Planner planner = {.arena = arena};
    CCall call = {0};
    NativeForm pointer = native_form_same(core.native_int);
    if (signature->returns_status)
        call.results[0] = STORAGE_I32;
    else if (signature->result.form.type)
        plan_result(&planner, &signature->result.form, &call);
    for (uint32_t index = 0; index < signature->count; index++)
        add_argument(&planner, (int32_t)index, native_passed_form(&signature->parameters[index]));
    if (signature->returns_status && signature->result.form.type)
        add_argument(&planner, PIECE_RESULT_ADDRESS, pointer);

    call.stack_words = (uint32_t)planner.on_stack.count;
    if (has_key)
        VECTOR_PUSH_IN(arena, &planner.on_stack, (CPiece){PIECE_KEY, 0, STORAGE_I64});
    while (planner.on_stack.count && planner.general < GENERAL_REGISTERS)
        add_argument(&planner, PIECE_OF_NOTHING, pointer);
    VECTOR_EACH (piece, &planner.on_stack)
        VECTOR_PUSH_IN(arena, &planner.in_registers, *piece);
    call.pieces = planner.in_registers.items;
    call.piece_count = (uint32_t)planner.in_registers.count;
    return call;
}
