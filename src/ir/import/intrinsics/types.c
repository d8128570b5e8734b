/* Intrinsics that ask about types. They guard most generic code, so folding them leaves most of it unread. */
#include "ir/import/intrinsics/intrinsics.h"
#include "types/cast.h"
#include "types/comparison.h"

#include <string.h>

static bool expand_get_method_table(Importer *importer, Method *method)
{
    (void)method;
    push_operand(importer, load_type_of(importer, checked_address(importer, pop(importer))));
    return true;
}

static bool expand_contains_references(Importer *importer, Method *method)
{
    return push_boolean(importer, holds_pointers(type_argument(importer, method)));
}

static bool expand_is_bitwise_equatable(Importer *importer, Method *method)
{
    return push_boolean(importer, type_is_bitwise_equatable(type_argument(importer, method)));
}

static bool expand_enum_equals(Importer *importer, Method *method)
{
    take_arguments(importer, method);
    IrOperand right = pop_scalar(importer), left = pop_scalar(importer);
    push(importer, typed_value(core.boolean, ir_compare(&importer->builder, IR_EQUAL, left, right)));
    return true;
}

static bool expand_enum_compare_to(Importer *importer, Method *method)
{
    Type *number = loaded_type(importer, type_argument(importer, method)->element);
    Value right = pop(importer);
    push_address(importer, address_of_copy(importer, pop(importer), number));
    push(importer, right);
    call_method(importer, find_overload(importer, number, "CompareTo", (TypeList){&number, 1}));
    return true;
}

const Intrinsic runtime_helpers_intrinsics[] = {
    {"GetMethodTable", expand_get_method_table},
    {"IsReferenceOrContainsReferences", expand_contains_references},
    {"IsBitwiseEquatable", expand_is_bitwise_equatable},
    {"IsRuntimeAsync", expand_is_runtime_async},
    {"EnumEquals", expand_enum_equals},
    {"EnumCompareTo", expand_enum_compare_to},
    {0},
};

/* CoreLib's cache of casts is never filled: its callers then ask the runtime, which has its own. */
static bool expand_cast_cache_lookup(Importer *importer, Method *method)
{
    enum { MAYBE_CAST = 2 };
    drop(importer, signature_of(importer, method)->parameters.count);
    push_operand(importer, ir_int32(MAYBE_CAST));
    return true;
}

const Intrinsic cast_cache_intrinsics[] = {{"TryGet", expand_cast_cache_lookup}, {0}};

static bool expand_get_type(Importer *importer, Method *method)
{
    (void)method;
    Value object = *peek(importer, 0);
    Type *exact = exact_type_of(object);
    /* CoreCLR does box a nullable for this. */
    if (!exact || (object.is_deferred_box && type_nullable_underlying(object.type)))
        return false;
    if (!object.is_deferred_box)
        checked_object(importer, object);
    *peek(importer, 0) = type_object_value(exact);
    return true;
}

static bool are_unmade_boxes_of_one_enum(Importer *importer)
{
    const Value *right = peek(importer, 0), *left = peek(importer, 1);
    return left->is_deferred_box && right->is_deferred_box && left->type == right->type && left->type->is_enum &&
           !storage_is_float(left->type->storage);
}

/* A virtual call of Object.Equals on an enum is one of Enum.Equals. */
static bool expand_equals(Importer *importer, Method *method)
{
    bool reaches_enum = !method_is_static(method) &&
                        (method->owner != core.object || importer->frame->instruction.op == CIL_CALL_VIRTUAL);
    if (!reaches_enum || !are_unmade_boxes_of_one_enum(importer))
        return false;
    IrOperand right = pop_deferred(importer).operand, left = pop_deferred(importer).operand;
    push(importer, typed_value(core.boolean, ir_compare(&importer->builder, IR_EQUAL, left, right)));
    return true;
}

const Intrinsic object_intrinsics[] = {{"GetType", expand_get_type}, {"Equals", expand_equals}, {0}};

/* A type has one RuntimeType, and that equals no other object. */
static bool expand_type_equality(Importer *importer, Method *method)
{
    if (!known_type_object(*peek(importer, 0)) && !known_type_object(*peek(importer, 1)))
        return false;
    IrCondition condition = strcmp(method->name, "op_Equality") ? IR_NOT_EQUAL : IR_EQUAL;
    IrOperand right = pop_scalar(importer), left = pop_scalar(importer);
    push(importer, typed_value(core.boolean, ir_compare(&importer->builder, condition, left, right)));
    return true;
}

static bool has_property(const Type *type, const char *getter)
{
    if (!strcmp(getter, "get_IsValueType"))
        return type->is_value_type;
    if (!strcmp(getter, "get_IsEnum"))
        return type->is_enum;
    if (!strcmp(getter, "get_IsByRefLike"))
        return type_is_byref_like(type);
    return type->is_value_type && !type->is_enum && type->storage != STORAGE_STRUCT && type->storage != STORAGE_VOID;
}

static bool expand_type_property(Importer *importer, Method *method)
{
    Type *type = known_type_object(*peek(importer, 0));
    if (!type || type->is_open)
        return false;
    drop(importer, 1);
    return push_boolean(importer, has_property(type, method->name));
}

static bool expand_enum_underlying_type(Importer *importer, Method *method)
{
    (void)method;
    Type *type = known_type_object(*peek(importer, 0));
    if (!type || !type->is_enum)
        return false;
    *peek(importer, 0) = type_object_value(loaded_type(importer, type->element));
    return true;
}

static bool expand_assignability(Importer *importer, Method *method)
{
    bool is_from = !strcmp(method->name, "IsAssignableFrom");
    Type *source = known_type_object(*peek(importer, !is_from)), *target = known_type_object(*peek(importer, is_from));
    if (!source || !target || source->is_open || target->is_open)
        return false;
    drop(importer, 2);
    return push_boolean(importer, source == type_nullable_underlying(target) || type_can_cast(source, target));
}

const Intrinsic type_intrinsics[] = {
    {"op_Equality", expand_type_equality},
    {"op_Inequality", expand_type_equality},
    {"get_IsValueType", expand_type_property},
    {"get_IsEnum", expand_type_property},
    {"get_IsByRefLike", expand_type_property},
    {"get_IsPrimitive", expand_type_property},
    {"GetEnumUnderlyingType", expand_enum_underlying_type},
    {"IsAssignableFrom", expand_assignability},
    {"IsAssignableTo", expand_assignability},
    {0},
};

static bool expand_has_flag(Importer *importer, Method *method)
{
    (void)method;
    if (!are_unmade_boxes_of_one_enum(importer))
        return false;
    Value flag = pop_deferred(importer), value = pop_deferred(importer);
    IrOperand common = ir_binary(&importer->builder, IR_AND, value.operand, flag.operand);
    push(importer, typed_value(core.boolean, ir_compare(&importer->builder, IR_EQUAL, common, flag.operand)));
    return true;
}

const Intrinsic enum_intrinsics[] = {{"HasFlag", expand_has_flag}, {"Equals", expand_equals}, {0}};

/* The default Comparer<T> or EqualityComparer<T>, which the CIL finds through reflection. They have no fields. */
static bool expand_default_comparer(Importer *importer, Method *method)
{
    Type *compared = loaded_type(importer, method->owner->arguments.items[0]);
    if (parameter_type(importer, method, 0) || compared->is_open)
        return false;
    Type *type = loaded_type(importer, type_default_comparer(compared, *method->owner->name == 'E'));
    push(importer, object_value(type, new_object(importer, type)));
    return true;
}

const Intrinsic comparer_intrinsics[] = {{"Create", expand_default_comparer}, {0}};

/* Reflection's emitted stubs call this, and drop the result, to keep their target in stack traces. Inlined methods are
 * in them anyway. */
static bool expand_next_return_address(Importer *importer, Method *method)
{
    (void)method;
    push_operand(importer, ir_int64(0));
    return true;
}

const Intrinsic stub_helpers_intrinsics[] = {{"NextCallReturnAddress", expand_next_return_address}, {0}};

/* The method only tests its object, so a literal can stand in for a box. */
static bool expand_throw_if_null(Importer *importer, Method *method)
{
    (void)method;
    Value argument = *peek(importer, 1);
    if (!argument.is_deferred_box)
        return false;
    if (!type_nullable_underlying(argument.type)) {
        drop(importer, 2);
        return true;
    }
    IrVariable *stand_in = ir_new_variable(importer->function, STORAGE_REFERENCE);
    IrBlock *done = ir_new_block(&importer->builder);
    ir_move(&importer->builder, stand_in, literal_value(importer, (Blob){(const uint8_t *)"", 0}).operand);
    leave_if(importer, IR_NOT_EQUAL, box_is_present(importer, argument), ir_int32(0), done);
    ir_move(&importer->builder, stand_in, ir_null());
    join(importer, done);
    *peek(importer, 1) = scalar_value(ir_variable(stand_in));
    return false;
}

const Intrinsic argument_null_intrinsics[] = {{"ThrowIfNull", expand_throw_if_null}, {0}};
