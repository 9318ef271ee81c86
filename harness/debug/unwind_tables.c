// Finds a function's entry in the unwind tables, without a lock.
//
// The objects that a program starts with are never unloaded, so they are listed once. For those
// that dlopen brings later, glibc has a lookup that is safe in a signal handler from version 2.35.
#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

#include "debug/unwind.h"

// An object's .eh_frame_hdr, in the one encoding that linkers write. Offsets are from its start.
typedef struct {
    uint8_t version, frames_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
    struct {
        int32_t function, entry;
    } table[]; // sorted by function
} Index;

constexpr uint8_t UNSIGNED_4 = 0x03;
constexpr uint8_t SIGNED_4_FROM_INDEX = 0x3b;

// glibc's struct dl_find_object, which older headers lack.
typedef struct {
    uint64_t flags;
    uintptr_t start, end;
    const struct link_map *map;
    const Index *index;
    uint64_t reserved[7];
} Object;

constexpr int MAX_OBJECTS = 128;

static Object objects[MAX_OBJECTS];
static int object_count;
static int (*find_later_object)(uintptr_t pc, Object *found);

static int add_object(struct dl_phdr_info *info, size_t, void *) {
    Object object = {.start = UINTPTR_MAX};
    for (const ElfW(Phdr) *at = info->dlpi_phdr; at < info->dlpi_phdr + info->dlpi_phnum; at++) {
        uintptr_t start = info->dlpi_addr + at->p_vaddr;
        if (at->p_type == PT_GNU_EH_FRAME)
            object.index = (const Index *)start;
        if (at->p_type == PT_LOAD) { // these are in ascending order
            object.start = start < object.start ? start : object.start;
            object.end = start + at->p_memsz;
        }
    }
    objects[object_count++] = object;
    return object_count == MAX_OBJECTS;
}

void unwind_tables_init(void) {
    dl_iterate_phdr(add_object, nullptr);
    find_later_object = (typeof(find_later_object))dlsym(RTLD_DEFAULT, "_dl_find_object");
    dlerror(); // so that the program does not find an error of ours
}

static const Index *index_for(uintptr_t pc) {
    for (const Object *object = objects; object < objects + object_count; object++)
        if (pc >= object->start && pc < object->end)
            return object->index;
    Object found;
    return find_later_object && find_later_object(pc, &found) == 0 ? found.index : nullptr;
}

const uint8_t *unwind_tables_find(uintptr_t pc, uintptr_t *start) {
    const Index *index = index_for(pc);
    if (!index || index->version != 1 || index->count_encoding != UNSIGNED_4 ||
        index->table_encoding != SIGNED_4_FROM_INDEX)
        return nullptr;
    intptr_t offset = (intptr_t)(pc - (uintptr_t)index);
    uint32_t low = 0; // all before it start at or before pc
    for (uint32_t high = index->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (index->table[middle].function <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return nullptr;
    *start = (uintptr_t)index + index->table[low - 1].function;
    return (const uint8_t *)index + index->table[low - 1].entry;
}
