// Writes a value much as the program would, such as {id=3, name="ada"}.
//
// No address is ever written, so the text is the same in every run. A pointer is followed one step.
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "debug/dwarf.h"
#include "debug/symbols.h"

constexpr int SMALLEST_ADDRESS = 1 << 16; // less than this is a number that was cast to a pointer
constexpr int PAGE = 4096;                // the smallest there is

typedef struct {
    char *text;
    size_t room, length; // the length may pass the room
    MayRead *may_read;   // nullptr once a pointer has been followed
} Writer;

[[gnu::format(printf, 2, 3)]] static void put(Writer *out, const char *format, ...) {
    if (out->length >= out->room)
        return;
    va_list arguments;
    va_start(arguments, format);
    out->length += vsnprintf(out->text + out->length, out->room - out->length, format, arguments);
    va_end(arguments);
}

// Bits are counted from the least significant, as both of our processors store them.
static uint64_t read_bits(const char *address, size_t first, size_t count, bool is_signed) {
    uint64_t bits = 0;
    for (size_t i = 0; i < count && i < 64; i++)
        bits |= (uint64_t)(address[(first + i) / 8] >> (first + i) % 8 & 1) << i;
    return is_signed && count > 0 && count < 64 && bits >> (count - 1) ? bits | ~0UL << count
                                                                       : bits;
}

static void put_enumerator(Writer *out, Dwarf_Die *type, uint64_t bits) {
    Dwarf_Die one;
    for (int end = dwarf_child(type, &one); !end; end = dwarf_siblingof(&one, &one))
        if ((uint32_t)number_of(&one, DW_AT_const_value) == (uint32_t)bits) {
            put(out, "%s", dwarf_diename(&one));
            return;
        }
    put(out, "%d", (int)bits);
}

static void put_number(Writer *out, Dwarf_Die *type, const char *address, size_t first,
                       size_t count) {
    Dwarf_Word encoding = number_of(type, DW_AT_encoding);
    bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    union {
        uint64_t bits;
        float single;
        double twice;
    } number = {read_bits(address, first, count, is_signed)};
    if (count > 64)
        put(out, "...");
    else if (dwarf_tag(type) == DW_TAG_enumeration_type)
        put_enumerator(out, type, number.bits);
    else if (encoding == DW_ATE_boolean)
        put(out, "%s", number.bits ? "true" : "false");
    else if (encoding == DW_ATE_float)
        put(out, "%g", count == 32 ? number.single : number.twice);
    else if (is_char(type) && number.bits >= ' ' && number.bits <= '~')
        put(out, "'%c'", (int)number.bits);
    else if (is_signed)
        put(out, "%" PRId64, (int64_t)number.bits);
    else
        put(out, "%" PRIu64, number.bits);
}

// Stops at the string's end, after `most` bytes, or at a page where `may_read` (if given) says no.
static void put_string(Writer *out, const char *bytes, size_t most, MayRead *may_read) {
    put(out, "\"");
    for (size_t i = 0; i < most && out->length < out->room; i++) {
        if ((may_read && (uintptr_t)(bytes + i) % PAGE == 0 && !may_read(bytes + i)) || !bytes[i])
            break;
        put(out, "%c", bytes[i]);
    }
    put(out, "\"");
}

static void put_value(Writer *out, Dwarf_Die type, const char *address);

static void put_pointer(Writer *out, Dwarf_Die *type, const char *address) {
    const char *pointer = nullptr;
    memcpy((void *)&pointer, address, sizeof pointer);
    Dwarf_Die to;
    size_t size = type_of(type, &to) && dwarf_peel_type(&to, &to) == 0 ? size_of(&to) : 0;
    MayRead *may_read = out->may_read;
    if (!pointer) {
        put(out, "NULL");
    } else if ((uintptr_t)pointer < SMALLEST_ADDRESS) {
        put(out, "%" PRIuPTR, (uintptr_t)pointer);
    } else if (element_type_of(type, &to)) {
        put(out, "chan");
    } else if (!size || !may_read || !may_read(pointer) || !may_read(pointer + size - 1)) {
        put(out, "pointer");
    } else if (is_char(&to)) {
        put_string(out, pointer, SIZE_MAX, may_read);
    } else {
        put(out, "&");
        out->may_read = nullptr;
        put_value(out, to, pointer);
        out->may_read = may_read;
    }
}

static void put_members(Writer *out, Dwarf_Die *type, const char *address) {
    const char *gap = "";
    Dwarf_Die member;
    Dwarf_Die inner;
    put(out, "{");
    for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member)) {
        if (dwarf_tag(&member) != DW_TAG_member || !type_of(&member, &inner) || is_opaque(&inner))
            continue;
        const char *name = dwarf_diename(&member);
        const char *at = address + number_of(&member, DW_AT_data_member_location);
        size_t bits = number_of(&member, DW_AT_bit_size);
        size_t first = number_of(&member, DW_AT_data_bit_offset);
        if (dwarf_hasattr(&member, DW_AT_bit_offset)) // the older form counts from the other end
            first = 8 * size_of(&inner) - number_of(&member, DW_AT_bit_offset) - bits;
        put(out, "%s%s%s", gap, name ? name : "", name ? "=" : "");
        if (bits && dwarf_peel_type(&inner, &inner) == 0)
            put_number(out, &inner, at, first, bits);
        else
            put_value(out, inner, at);
        gap = ", ";
    }
    put(out, "}");
}

static void put_array(Writer *out, Dwarf_Die *type, const char *address) {
    Dwarf_Die element;
    size_t stride = type_of(type, &element) ? size_of(&element) : 0;
    if (stride && is_char(&element)) {
        put_string(out, address, size_of(type), nullptr);
        return;
    }
    put(out, "{");
    for (size_t at = 0; stride && at < size_of(type) && out->length < out->room; at += stride) {
        put(out, "%s", at ? ", " : "");
        put_value(out, element, address + at);
    }
    put(out, "}");
}

static void put_value(Writer *out, Dwarf_Die type, const char *address) {
    int tag = dwarf_peel_type(&type, &type) == 0 ? dwarf_tag(&type) : 0;
    if (tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type)
        put_number(out, &type, address, 0, 8 * size_of(&type));
    else if (tag == DW_TAG_pointer_type)
        put_pointer(out, &type, address);
    else if (tag == DW_TAG_structure_type)
        put_members(out, &type, address);
    else if (tag == DW_TAG_array_type)
        put_array(out, &type, address);
    else // nothing says which member of a union is in use
        put(out, "...");
}

void symbols_value(TypeId id, const void *address, size_t size, MayRead *may_read, char *text,
                   size_t room) {
    Writer out = {text, room, 0, may_read};
    Dwarf_Die type;
    if (id && dwarf_offdie(program_dwarf(), id, &type) && size_of(&type) == size)
        put_value(&out, type, address);
    else
        put(&out, "(%zu bytes)", size);
    if (out.length >= room)
        memcpy(text + room - sizeof "...", "...", sizeof "...");
}
