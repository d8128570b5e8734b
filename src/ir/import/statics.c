/* ldsfld, stsfld and ldsflda, and the `static readonly` values that the optimising tier takes for constants. */
#include "base/settings.h"
#include "ir/import/importer.h"

#include <string.h>

static IrOperand read_constant(const void *address, Storage storage)
{
    switch (storage) {
    case STORAGE_I8: return ir_int32(*(const int8_t *)address);
    case STORAGE_U8: return ir_int32(*(const uint8_t *)address);
    case STORAGE_I16: return ir_int32(*(const int16_t *)address);
    case STORAGE_U16: return ir_int32(*(const uint16_t *)address);
    case STORAGE_I32: return ir_int32(*(const int32_t *)address);
    case STORAGE_I64: return ir_int64(*(const int64_t *)address);
    case STORAGE_F32: return ir_float(storage, *(const float *)address);
    default: return ir_float(storage, *(const double *)address);
    }
}

/* Pointers and native integers may be addresses, which IR must not hold (I5). */
static bool holds_only_numbers(Importer *importer, Type *type)
{
    if (!type->is_value_type || type == core.native_int || type == core.native_uint)
        return false;
    FieldList fields = type->storage == STORAGE_STRUCT ? type_fields(type) : (FieldList){0};
    for (Field *field = fields.items; field < fields.items + fields.count; field++)
        if (field->home == FIELD_INSTANCE &&
            !holds_only_numbers(importer, sized_type(importer, field_type(field, importer->error))))
            return false;
    return true;
}

static bool is_constant_struct(Importer *importer, Type *type)
{
    enum { LARGEST = 64 };
    return is_optimizing(importer) && type->storage == STORAGE_STRUCT && type->size <= LARGEST &&
           type->size % sizeof(int32_t) == 0 && holds_only_numbers(importer, type);
}

static Value read_constant_struct(Importer *importer, const uint8_t *bytes, Type *type)
{
    IrBuilder *builder = &importer->builder;
    Value value = new_struct(importer, type);
    for (uint32_t offset = 0; offset < type->size; offset += sizeof(int32_t)) {
        int32_t word;
        memcpy(&word, bytes + offset, sizeof word);
        ir_store(builder, STORAGE_I32, ir_displace(builder, value.operand, offset), ir_int32(word), ALIAS_DATA);
    }
    return value;
}

/* An initialised `static readonly` keeps its numbers, or its object's type, for ever. */
static Value load_readonly(Importer *importer, Place place)
{
    Type *type = place.type;
    if (type->storage != STORAGE_STRUCT && holds_only_numbers(importer, type))
        return typed_value(type, read_constant(place.address.symbol, type->storage));
    if (is_constant_struct(importer, type))
        return read_constant_struct(importer, place.address.symbol, type);
    Value value = load_place(importer, place);
    Type *exact = type->storage == STORAGE_REFERENCE ? ir_host.type_in_root(place.address.symbol) : NULL;
    return exact ? object_value(exact, value.operand) : value;
}

/* These have no class constructor to set them, or one that is not worth running. */
static bool push_known_static(Importer *importer, const Field *field)
{
    const Type *owner = field->owner;
    if (owner->assembly != core.assembly)
        return false;
    if (owner == core.string && !strcmp(field->name, "Empty"))
        push(importer, literal_value(importer, (Blob){(const uint8_t *)"", 0}));
    else if ((owner == core.native_int || owner == core.native_uint) && !strcmp(field->name, "Zero"))
        push_operand(importer, ir_int64(0));
    else if (!strcmp(field->name, "IsLittleEndian") && !strcmp(owner->name, "BitConverter"))
        push_operand(importer, ir_int32(1));
    else
        return false;
    return true;
}

/* CoreLib seeds its hashes anew in each process. Code that held a seed would never be found in the code cache. */
static bool is_hash_seed(const Field *field)
{
    const Type *owner = field->owner;
    return owner->assembly == core.assembly && (!strcmp(owner->name, "HashCode") || !strcmp(owner->name, "Marvin"));
}

static bool is_settled(const Field *field)
{
    return field->home == FIELD_STATIC && field->attributes & FIELD_ATTRIBUTE_INIT_ONLY && field->owner->initialized &&
           pass_is_enabled(PASS_READONLY) && !is_hash_seed(field);
}

void import_load_static(Importer *importer)
{
    Field *field = token_field(importer);
    if (push_known_static(importer, field))
        return;
    bool is_constant = is_settled(field);
    Place place = static_place(importer, field);
    push(importer, is_constant ? load_readonly(importer, place) : load_place(importer, place));
}

void import_store_static(Importer *importer)
{
    Value value = pop(importer);
    store_place(importer, static_place(importer, token_field(importer)), value);
}

/* C# reads a field of a static struct through the struct's address. */
static bool push_constant_for_field(Importer *importer, Field *field)
{
    CilInstruction next;
    if (!is_optimizing(importer) || !is_settled(field) || !peek_instruction(importer, &next) ||
        next.op != CIL_LOAD_FIELD)
        return false;
    Place place = static_place(importer, field);
    if (!is_constant_struct(importer, place.type))
        return false;
    push(importer, load_readonly(importer, place));
    return true;
}

void import_static_address(Importer *importer)
{
    Field *field = token_field(importer);
    if (!push_constant_for_field(importer, field))
        push_address(importer, convert_implicitly(importer, static_address(importer, field), STORAGE_BYREF));
}
