#include "codegen/x64/assembler.h"

#include "ir/simd.h"

#include <string.h>

enum { LONGEST_INSTRUCTION = 16, CODE_ALIGNMENT = 16 };
enum { REX = 0x40, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1, SEGMENT_FS = 0x64, LOCK_PREFIX = 0xF0 };
enum { MODE_PLAIN = 0x00, MODE_BYTE = 0x40, MODE_LONG = 0x80, MODE_REGISTER = 0xC0 };
enum { CALL_RELATIVE = 0xE8, JUMP_LONG = 0xE9, JUMP_SHORT = 0xEB, BRANCH_SHORT = 0x70, BRANCH_LONG = ESCAPE | 0x80 };

static bool fits_int8(int64_t value)
{
    return value == (int8_t)value;
}

__attribute__((cold, noinline)) static void grow(Assembler *assembler)
{
    enum { FIRST_CAPACITY = 256 };
    assembler->capacity = assembler->capacity ? 2 * assembler->capacity : FIRST_CAPACITY;
    uint8_t *bytes = arena_allocate(assembler->arena, assembler->capacity);
    assembler->bytes = assembler->size ? memcpy(bytes, assembler->bytes, assembler->size) : bytes;
}

/* For one instruction, and for x64_immediate() to write a whole word. */
static inline bool has_room(const Assembler *assembler)
{
    return assembler->size + 2 * LONGEST_INSTRUCTION <= assembler->capacity;
}

static inline uint8_t *begin(Assembler *assembler)
{
    if (!has_room(assembler))
        grow(assembler);
    return assembler->bytes + assembler->size;
}

static inline uint8_t *put_opcode(uint8_t *cursor, Opcode opcode, uint8_t rex)
{
    if (opcode & LOCK)
        *cursor++ = LOCK_PREFIX;
    *cursor = (uint8_t)(opcode >> PREFIX_SHIFT);
    cursor += *cursor != 0;
    rex |= opcode & WIDE ? REX_W : 0;
    *cursor = REX | rex;
    cursor += rex || opcode & BYTE_REGISTERS;
    if (opcode & ESCAPE) {
        *cursor++ = 0x0F;
        if ((opcode & ESCAPE_3A) == ESCAPE_3A)
            *cursor++ = 0x3A;
        if ((opcode & ESCAPE_38) == ESCAPE_38)
            *cursor++ = 0x38;
    }
    *cursor++ = (uint8_t)opcode;
    return cursor;
}

/* In these bytes RSP as the base means that an index byte follows, RSP as the index means none, and RBP as the base
 * without a displacement means no base. R12 and R13 share the bases' meanings. */
static inline uint8_t *put_memory(uint8_t *cursor, uint8_t middle, Place place)
{
    bool has_base = place.base != NO_REGISTER;
    uint8_t base = has_base ? place.base & 7 : RBP;
    uint8_t mode = MODE_PLAIN;
    if (has_base && (place.displacement || base == RBP))
        mode = fits_int8(place.displacement) ? MODE_BYTE : MODE_LONG;
    if (!has_base || base == RSP || place.index != NO_REGISTER) {
        *cursor++ = mode | middle | RSP;
        *cursor++ = place.index_shift << 6 | (place.index == NO_REGISTER ? RSP : place.index & 7) << 3 | base;
    } else {
        *cursor++ = mode | middle | base;
    }
    memcpy(cursor, &place.displacement, 4);
    return cursor + (mode == MODE_LONG || !has_base ? 4 : mode == MODE_BYTE);
}

static inline uint8_t high_bits(Register reg, Place place)
{
    return (reg & 8 ? REX_R : 0) | (place.index & 8 ? REX_X : 0) | (place.base & 8 ? REX_B : 0);
}

static inline void finish_operands(Assembler *assembler, uint8_t *cursor, Register reg, Place place)
{
    uint8_t middle = (reg & 7) << 3;
    if (place.kind == PLACE_REGISTER)
        *cursor++ = MODE_REGISTER | middle | (place.base & 7);
    else
        cursor = put_memory(cursor, middle, place);
    assembler->size = (uint32_t)(cursor - assembler->bytes);
}

__attribute__((noinline)) static void emit_any(Assembler *assembler, Opcode opcode, Register reg, Place place)
{
    uint8_t *cursor = begin(assembler);
    if (place.kind == PLACE_THREAD)
        *cursor++ = SEGMENT_FS;
    finish_operands(assembler, put_opcode(cursor, opcode, high_bits(reg, place)), reg, place);
}

/* Most instructions have one opcode byte and no prefix but REX, and name a register or a base and a displacement. */
void x64_emit(Assembler *assembler, Opcode opcode, Register reg, Place place)
{
    enum { UNUSUAL = ((1 << DIGIT_SHIFT) - 1) & ~(WIDE | UINT8_MAX) };
    if (opcode & UNUSUAL || place.index != NO_REGISTER || place.base == NO_REGISTER || (place.base & 7) == RSP ||
        !has_room(assembler)) {
        emit_any(assembler, opcode, reg, place);
        return;
    }
    uint8_t *cursor = assembler->bytes + assembler->size;
    uint32_t rex = (opcode & WIDE ? REX_W : 0) | (reg & 8 ? REX_R : 0) | (place.base & 8 ? REX_B : 0);
    uint32_t mode = place.kind == PLACE_REGISTER    ? MODE_REGISTER
                    : fits_int8(place.displacement) ? MODE_BYTE
                                                    : MODE_LONG;
    uint32_t size = assembler->size + (rex != 0) + (mode == MODE_REGISTER ? 2 : mode == MODE_BYTE ? 3 : 6);
    *cursor = REX | rex;
    cursor += rex != 0;
    cursor[0] = (uint8_t)opcode;
    cursor[1] = mode | (reg & 7) << 3 | (place.base & 7);
    memcpy(cursor + 2, &place.displacement, 4);
    assembler->size = size;
}

/* The prefix holds the bits of register numbers inverted. */
void x64_vex(Assembler *assembler, uint32_t encoding, Register reg, Register second, Place place)
{
    enum { THREE_BYTE_VEX = 0xC4 };
    uint8_t *cursor = begin(assembler);
    *cursor++ = THREE_BYTE_VEX;
    *cursor++ = (~high_bits(reg, place) & 7) << 5 | (encoding >> VEX_MAP_SHIFT & 3);
    *cursor++ = (encoding & VEX_WIDE ? 0x80 : 0) | (~second & 15) << 3 | (encoding & VEX_256 ? 4 : 0) |
                (encoding >> VEX_PREFIX_SHIFT & 3);
    *cursor++ = (uint8_t)encoding;
    finish_operands(assembler, cursor, reg, place);
}

void x64_plain(Assembler *assembler, Opcode opcode, Register reg)
{
    uint8_t *cursor = put_opcode(begin(assembler), opcode + (reg & 7), reg & 8 ? REX_B : 0);
    assembler->size = (uint32_t)(cursor - assembler->bytes);
}

void x64_immediate(Assembler *assembler, int64_t value, size_t size)
{
    memcpy(assembler->bytes + assembler->size, &value, sizeof(value));
    assembler->size += size;
}

void x64_with_immediate(Assembler *assembler, Opcode opcode, Place place, int32_t value)
{
    enum { WITH_LONG = 0x81, WITH_BYTE = 0x83 };
    x64_emit(assembler, (opcode & ~0xFFU) | (fits_int8(value) ? WITH_BYTE : WITH_LONG), (opcode >> 3) & 7, place);
    x64_immediate(assembler, value, fits_int8(value) ? 1 : 4);
}

void x64_shift_by(Assembler *assembler, Opcode opcode, Register reg, uint8_t count)
{
    x64_unary(assembler, opcode + TO_IMMEDIATE_SHIFT, in_register(reg));
    x64_immediate(assembler, count, 1);
}

void x64_move(Assembler *assembler, Register destination, Register source)
{
    if (destination != source)
        x64_between(assembler, is_vector_register(source) ? X64_MOVAPS : X64_LOAD | WIDE, destination, source);
}

static void set_general(Assembler *assembler, Register reg, int64_t bits)
{
    if (bits == (uint32_t)bits) {
        x64_plain(assembler, X64_MOV_IMMEDIATE, reg);
        x64_immediate(assembler, bits, 4);
    } else if (fits_int32(bits)) {
        x64_unary(assembler, X64_STORE_IMMEDIATE | WIDE, in_register(reg));
        x64_immediate(assembler, bits, 4);
    } else {
        x64_plain(assembler, X64_MOV_IMMEDIATE | WIDE, reg);
        x64_immediate(assembler, bits, 8);
    }
}

void x64_set(Assembler *assembler, Register reg, int64_t bits)
{
    if (bits == 0) {
        x64_between(assembler, is_vector_register(reg) ? X64_XORPS : X64_XOR, reg, reg);
    } else if (is_vector_register(reg)) {
        set_general(assembler, R10, bits);
        x64_between(assembler, X64_MOVD_TO_VECTOR | WIDE, reg, R10);
    } else {
        set_general(assembler, reg, bits);
    }
}

static void emit_direct(Assembler *assembler, Opcode opcode, Code target)
{
    x64_plain(assembler, opcode, RAX);
    x64_immediate(assembler, near_address(target), 4);
    VECTOR_PUSH_IN(assembler->arena, &assembler->call_ends, assembler->size);
}

void x64_call(Assembler *assembler, Code target)
{
    emit_direct(assembler, CALL_RELATIVE, target);
}

void x64_leave_if(Assembler *assembler, Condition condition, Code target)
{
    emit_direct(assembler, BRANCH_LONG + condition, target);
}

static void jump_short(Assembler *assembler, Condition condition, int64_t distance)
{
    x64_plain(assembler, condition == ALWAYS ? JUMP_SHORT : BRANCH_SHORT + condition, RAX);
    x64_immediate(assembler, distance, 1);
}

void x64_jump(Assembler *assembler, Condition condition, Label *label)
{
    int64_t short_distance = (int64_t)label->offset - (assembler->size + 2);
    if (label->is_bound && fits_int8(short_distance)) {
        jump_short(assembler, condition, short_distance);
        return;
    }
    x64_plain(assembler, condition == ALWAYS ? JUMP_LONG : BRANCH_LONG + condition, RAX);
    uint32_t end = assembler->size + 4;
    x64_immediate(assembler, label->is_bound ? label->offset - end : label->offset, 4);
    if (!label->is_bound)
        label->offset = end;
}

/* Replaces the last four bytes of the instruction that ends at `end`, and gives what they held. */
static uint32_t exchange_field(uint8_t *end, uint32_t value)
{
    uint32_t old;
    memcpy(&old, end - 4, 4);
    memcpy(end - 4, &value, 4);
    return old;
}

void x64_bind(Assembler *assembler, Label *label)
{
    for (uint32_t end = label->offset; end;)
        end = exchange_field(assembler->bytes + end, assembler->size - end);
    *label = (Label){.offset = assembler->size, .is_bound = true};
}

uint32_t x64_skip(Assembler *assembler, Condition condition)
{
    jump_short(assembler, condition, 0);
    return assembler->size;
}

void x64_end_skip(Assembler *assembler, uint32_t skip)
{
    assembler->bytes[skip - 1] = (uint8_t)(assembler->size - skip);
}

Code x64_install(const Assembler *assembler, uint32_t body_size)
{
    uint32_t head_size = assembler->size - body_size;
    Code start = near_allocate_code(assembler->size, CODE_ALIGNMENT);
    VECTOR_EACH (end, &assembler->call_ends) {
        uint32_t target = exchange_field(assembler->bytes + *end, 0);
        uint32_t placed = *end > body_size ? *end - body_size : head_size + *end;
        exchange_field(assembler->bytes + *end, target - near_address(start + placed));
    }
    memcpy(near_writable(start), assembler->bytes + body_size, head_size);
    memcpy(near_writable(start) + head_size, assembler->bytes, body_size);
    return start;
}
