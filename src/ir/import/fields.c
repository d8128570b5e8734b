/* Instance and static fields, and the class constructors that they trigger (ECMA-335 I.8.9.5). */
#include "gc/statics.h"
#include "ir/import/importer.h"
#include "types/assembly.h"

#include <string.h>

static bool has_precise_constructor(const Type *type)
{
    return !(type->attributes & TYPE_ATTRIBUTE_BEFORE_FIELD_INIT);
}

/* Whether a method of that type being on the stack shows that its class constructor has started. */
static bool shows_initialized(Method *method, Type *type)
{
    return method->owner == type && method->kind == METHOD_DEFINED &&
           (has_precise_constructor(type) || method == type_class_constructor(type));
}

static void initialize_unless_shown(Importer *importer, Type *type, const Frame *frame)
{
    if (type->initialized || !type_class_constructor(type))
        return;
    for (; frame; frame = frame->caller)
        if (shows_initialized(frame->method, type))
            return;
    ir_emit(&importer->builder, IR_INITIALIZE_CLASS, NULL, ir_none, ir_none)->type = type;
}

/* A module's initialiser runs before the first of its methods is compiled, which leaves inlined methods and statics. */
static void initialize_module(Importer *importer, Assembly *assembly)
{
    if (!assembly->is_framework && assembly != importer->function->method->owner->assembly)
        initialize_unless_shown(importer, loaded_type(importer, assembly_global_type(assembly, importer->error)), NULL);
}

void ensure_initialized(Importer *importer, Type *type)
{
    initialize_module(importer, type->assembly);
    initialize_unless_shown(importer, type, importer->frame);
}

void initialize_owner_on_entry(Importer *importer)
{
    Method *method = importer->frame->method;
    Type *owner = method->owner;
    initialize_module(importer, owner->assembly);
    if (!has_precise_constructor(owner) || method == type_class_constructor(owner))
        return;
    if (method_is_static(method) || owner->is_value_type || type_is_interface(owner) || !strcmp(method->name, ".ctor"))
        initialize_unless_shown(importer, owner, importer->frame->caller);
}

Field *token_field(Importer *importer)
{
    Field *field = resolve_field(&importer->frame->scope, importer->frame->instruction.token, importer->error);
    if (!field)
        import_fail(importer);
    require_closed(importer, field->owner);
    return field;
}

static Type *type_of_field(Importer *importer, Field *field)
{
    return sized_type(importer, field_type(field, importer->error));
}

/* Fields are told apart by offset, not by name, as Unsafe.As may give one object several classes. */
static uint32_t alias_of(const Field *field, const Type *type)
{
    const Type *owner = field->owner;
    if (owner == core.string && field->offset == 0)
        return ALIAS_HEADER;
    bool may_overlap = owner->is_value_type || owner->has_opaque_bytes || owner == core.string;
    return may_overlap ? ALIAS_DATA : ALIAS_FIRST_FIELD + 2 * field->offset + (type->storage == STORAGE_REFERENCE);
}

Place field_place(Importer *importer, IrOperand object, Field *field)
{
    const Type *owner = field->owner;
    IrOperand address =
        ir_displace(&importer->builder, object, field->offset + (owner->is_value_type ? 0 : sizeof(Object)));
    Type *type = type_of_field(importer, field);
    return (Place){type, address, alias_of(field, type), type_is_byref_like(owner)};
}

static IrOperand thread_statics_block(Importer *importer, Type *owner)
{
    IrBuilder *builder = &importer->builder;
    uint8_t *const *cell = is_optimizing(importer) ? thread_statics_cell(owner) : NULL;
    if (!cell)
        return IR_CALL_HELPER(builder, HELPER_THREAD_STATICS, STORAGE_I64, ir_symbol(owner));
    IrOperand block = ir_load(builder, STORAGE_I64, ir_thread_local((const void *)cell), ALIAS_RUNTIME);
    IrBlock *done = ir_new_block(builder);
    leave_if(importer, IR_NOT_EQUAL, block, ir_int64(0), done);
    builder->block->is_cold = true;
    ir_move(builder, block.variable, IR_CALL_HELPER(builder, HELPER_THREAD_STATICS, STORAGE_I64, ir_symbol(owner)));
    join(importer, done);
    return block;
}

IrOperand static_address(Importer *importer, Field *field)
{
    Type *owner = field->owner;
    if (field->home == FIELD_IN_IMAGE) {
        ensure_initialized(importer, owner);
        return image_data_address(importer, field);
    }
    if (field->home == FIELD_LITERAL) {
        error_set(importer->error, ERROR_MISSING_FIELD, "Field not found: '%s%s%s.%s'.", owner->namespace,
                  *owner->namespace ? "." : "", owner->name, field->name);
        import_fail(importer);
    }
    require(importer, field->home == FIELD_STATIC || field->home == FIELD_THREAD_STATIC);
    if (!type_statics_layout(owner, field->home, importer->error))
        import_fail(importer);
    ensure_initialized(importer, owner);
    if (field->home == FIELD_THREAD_STATIC)
        return ir_displace(&importer->builder, thread_statics_block(importer, owner), field->offset);
    uint8_t *block = statics_of(owner, importer->error);
    if (!block)
        import_fail(importer);
    return ir_symbol(block + field->offset);
}

Place static_place(Importer *importer, Field *field)
{
    Type *type = type_of_field(importer, field);
    uint32_t alias = field->home == FIELD_IN_IMAGE ? ALIAS_DATA : ALIAS_STATIC + (type->storage == STORAGE_REFERENCE);
    return (Place){type, static_address(importer, field), alias, true};
}

/* The instance opcodes accept a static field too, and ignore the instance. */
static Place pop_field_place(Importer *importer, Field *field)
{
    /* A fault at a greater offset from null would not be known for a null reference. */
    enum { LARGEST_FAULTING_OFFSET = 2048 };
    Value holder = pop(importer);
    if (field->home != FIELD_INSTANCE)
        return static_place(importer, field);
    if (holder.storage == STORAGE_STRUCT)
        return field_place(importer, holder.operand, field);
    /* A fixed buffer or an inline array is indexed to any distance. A class may not be loaded yet. */
    const Type *type = type_of_field(importer, field);
    bool is_indexed =
        importer->frame->instruction.op == CIL_FIELD_ADDRESS && type->is_value_type && type->has_opaque_bytes;
    if (!field->owner->is_value_type || field->offset > LARGEST_FAULTING_OFFSET || is_indexed)
        return field_place(importer, checked_object(importer, holder), field);
    return field_place(importer, checked_address(importer, holder), field);
}

void import_load_field(Importer *importer)
{
    Field *field = token_field(importer);
    Value holder = *peek(importer, 0);
    bool is_primitive_itself = field->owner->is_value_type && field->home == FIELD_INSTANCE &&
                               field->owner->storage != STORAGE_STRUCT && holder.type == field->owner;
    if (is_primitive_itself)
        return;
    push(importer, load_place(importer, pop_field_place(importer, field)));
}

void import_store_field(Importer *importer)
{
    Value value = pop(importer);
    require(importer, peek(importer, 0)->storage != STORAGE_STRUCT);
    store_place(importer, pop_field_place(importer, token_field(importer)), value);
}

void import_field_address(Importer *importer)
{
    Field *field = token_field(importer);
    Value holder = *peek(importer, 0);
    require(importer, holder.storage != STORAGE_STRUCT);
    if (field->home != FIELD_INSTANCE || !field->owner->is_value_type) {
        push_address(importer, pop_field_place(importer, field).address);
        return;
    }
    /* A field of a struct at null is near null, and faults when it is used. */
    Value address = scalar_value(pop_field_place(importer, field).address);
    address.is_non_null = holder.is_non_null;
    address.is_owned = false;
    push(importer, address);
}
