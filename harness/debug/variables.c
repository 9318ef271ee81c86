// Names the variable at an address, as the program would write it.
//
// First it looks for a global or a local that contains the address. Failing that, it looks for one
// that points there, directly or through one more pointer. It reads the program's memory only at
// variables and through pointers that the kernel confirms are readable.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "debug/dwarf.h"
#include "debug/symbols.h"

constexpr int MAX_HOPS = 2;
constexpr int MAX_ELEMENTS = 64;

typedef struct {
    const char *target, *block;
    char *name;
    size_t size;
    TypeId *element; // if set, the target is a channel, and this is wanted in place of a name
} Query;

// A value in memory, with the expression that reaches it.
typedef struct {
    Dwarf_Die type;
    const char *address;
    const char *path;
    bool pointee; // path is a pointer to the value
} Value;

static bool readable(const void *address) {
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    return madvise((void *)((uintptr_t)address & -page), page, MADV_NORMAL) == 0;
}

static bool visit(const Query *query, Value value, int hops);

static bool visit_members(const Query *query, Value value, Dwarf_Die *type, int hops) {
    Dwarf_Die member;
    for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member)) {
        Value field = value;
        Dwarf_Attribute attribute;
        Dwarf_Word offset = 0;
        if (dwarf_tag(&member) != DW_TAG_member || !type_of(&member, &field.type))
            continue;
        if (dwarf_formudata(dwarf_attr(&member, DW_AT_data_member_location, &attribute), &offset) &&
            dwarf_formudata(dwarf_attr(&member, DW_AT_data_bit_offset, &attribute), &offset) == 0)
            offset /= 8;
        field.address += offset;
        char path[128];
        if (dwarf_diename(&member)) {
            snprintf(path, sizeof path, "%s%s%s", value.path, value.pointee ? "->" : ".",
                     dwarf_diename(&member));
            field.path = path;
            field.pointee = false;
        }
        if (visit(query, field, hops))
            return true;
    }
    return false;
}

static bool visit_element(const Query *query, Value first, size_t index, int hops) {
    char path[128];
    snprintf(path, sizeof path, "%s[%zu]", first.path, index);
    return visit(query, (Value){first.type, first.address + index * size_of(&first.type), path, 0},
                 hops);
}

static bool visit_array(const Query *query, Value value, Dwarf_Die *type, int hops) {
    Value first = value;
    size_t stride = type_of(type, &first.type) ? size_of(&first.type) : 0;
    if (stride == 0)
        return false;
    if (hops == 0)
        return visit_element(query, first, (size_t)(query->target - value.address) / stride, 0);
    for (size_t i = 0; i < size_of(type) / stride && i < MAX_ELEMENTS; i++)
        if (visit_element(query, first, i, hops))
            return true;
    return false;
}

static bool visit_pointee(const Query *query, Value value, Dwarf_Die *type, int hops) {
    Value pointee = {.path = value.path, .pointee = true};
    size_t stride = type_of(type, &pointee.type) ? size_of(&pointee.type) : 0;
    if (value.pointee || stride == 0 || !readable(value.address))
        return false;
    memcpy((void *)&pointee.address, value.address, sizeof pointee.address);
    if (hops == 1 && query->block && pointee.address == query->block &&
        query->target >= pointee.address + stride)
        return visit_element(query, pointee, (size_t)(query->target - pointee.address) / stride, 0);
    return pointee.address && visit(query, pointee, hops - 1);
}

static bool visit_channel(const Query *query, Value value, Dwarf_Die *type) {
    Dwarf_Die element;
    const char *channel = nullptr;
    if (!element_type_of(type, &element) || !readable(value.address))
        return false;
    memcpy((void *)&channel, value.address, sizeof channel);
    if (channel == query->target)
        *query->element = dwarf_dieoffset(&element);
    return channel == query->target;
}

// Looks for the target exactly `hops` pointers away from a value.
static bool visit(const Query *query, Value value, int hops) {
    if (hops == 0 &&
        (query->target < value.address || query->target >= value.address + size_of(&value.type)))
        return false;
    Dwarf_Die type;
    int tag = is_opaque(&value.type) || dwarf_peel_type(&value.type, &type) ? 0 : dwarf_tag(&type);
    if ((tag == DW_TAG_structure_type || tag == DW_TAG_union_type) &&
        visit_members(query, value, &type, hops))
        return true;
    if (tag == DW_TAG_array_type && visit_array(query, value, &type, hops))
        return true;
    if (query->element && hops <= 1)
        return tag == DW_TAG_pointer_type && visit_channel(query, value, &type);
    if (hops > 0)
        return tag == DW_TAG_pointer_type && visit_pointee(query, value, &type, hops);
    snprintf(query->name, query->size, "%s%s", value.pointee ? "*" : "", value.path);
    return true;
}

// Returns where a variable is, if it is static, or simply placed in `frame` (which may be nullptr).
static const char *address_of(Dwarf_Die *variable, const CallFrame *frame) {
    Dwarf_Attribute location;
    Dwarf_Attribute indexed;
    Dwarf_Op *ops = nullptr;
    size_t count = 0;
    Dwarf_Addr address = 0;
    if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &location), &ops, &count) ||
        count != 1)
        return nullptr;
    if (frame)
        return ops->atom == DW_OP_fbreg ? (const char *)frame + (ptrdiff_t)ops->number : nullptr;
    if (ops->atom == DW_OP_addr)
        return program_image.base + ops->number;
    if (ops->atom == DW_OP_addrx && dwarf_getlocation_attr(&location, ops, &indexed) == 0 &&
        dwarf_formaddr(&indexed, &address) == 0)
        return program_image.base + address;
    return nullptr;
}

// Tries the locals of one scope in `frame`, or without a frame the statics of it and all within.
static bool search_scope(const Query *query, Dwarf_Die *scope, const CallFrame *frame, int hops) {
    Dwarf_Die die;
    for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (!frame && (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) &&
            search_scope(query, &die, nullptr, hops))
            return true;
        if (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter)
            continue;
        Value value = {.address = address_of(&die, frame), .path = dwarf_diename(&die)};
        if (value.address && value.path && strncmp(value.path, "chanlab_", 8) != 0 &&
            type_of(&die, &value.type) && visit(query, value, hops))
            return true;
    }
    return false;
}

static bool search_statics(const Query *query, int hops) {
    Dwarf_CU *unit = nullptr;
    Dwarf_Die die;
    while (dwarf_get_units(program_dwarf(), unit, &unit, nullptr, nullptr, &die, nullptr) == 0)
        if (search_scope(query, &die, nullptr, hops))
            return true;
    return false;
}

static bool search_frames(const Query *query, FrameChain chain, int hops) {
    bool found = false;
    const char *pc = nullptr;
    for (int depth = 0; !found && depth < STACK_DEPTH && (pc = chain_next(&chain)); depth++) {
        Dwarf_Die *scopes = nullptr;
        for (int i = 0, count = program_scopes(pc - 1, &scopes); i < count && !found; i++)
            found = search_scope(query, &scopes[i], chain.frame, hops);
        free(scopes);
    }
    return found;
}

bool symbols_variable(const void *address, const void *block, const FrameChain *chains, int count,
                      char *name, size_t size) {
    Query query = {.target = address, .block = block, .size = size};
    query.name = name;
    for (int hops = 0; hops <= MAX_HOPS; hops++) {
        // Of two pointers to it, the one at hand reads better than a global or another's local.
        if (count > 0 && search_frames(&query, chains[0], hops))
            return true;
        if (search_statics(&query, hops))
            return true;
        for (int i = 1; i < count; i++)
            if (search_frames(&query, chains[i], hops))
                return true;
    }
    return false;
}

// A chan_send keeps its value in a variable of the element type.
static TypeId type_being_sent(FrameChain chain) {
    const char *pc = chain_next(&chain);
    Dwarf_Die *scopes = nullptr;
    Dwarf_Die die;
    bool found = pc && program_scopes(pc - 1, &scopes) > 0 && dwarf_child(scopes, &die) == 0 &&
                 dwarf_diename(&die) && strcmp(dwarf_diename(&die), "chanlab_value") == 0 &&
                 type_of(&die, &die);
    free(scopes);
    return found ? dwarf_dieoffset(&die) : 0;
}

TypeId symbols_element_type(const void *channel, FrameChain chain) {
    TypeId element = 0;
    Query query = {.target = channel, .element = &element};
    for (int hops = 1; hops <= MAX_HOPS + 1; hops++)
        if (search_frames(&query, chain, hops) || search_statics(&query, hops))
            return element;
    return type_being_sent(chain);
}
