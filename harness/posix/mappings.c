// Mappings are real, but each schedule starts with none.
#include <sys/mman.h>

#include "posix/posix.h"
#include "sim/heap.h"

typedef struct Mapping {
    char *start;
    size_t size;
    struct Mapping *next;
} Mapping;

static Mapping *mappings;

static void unmap_all(void) {
    for (; mappings; mappings = mappings->next)
        munmap(mappings->start, mappings->size);
}

EXPORT void *WRAP(mmap)(void *hint, size_t size, int protection, int flags, int fd, off_t offset) {
    Mapping *mapping = heap_alloc_zeroed(sizeof *mapping);
    *mapping = (Mapping){mmap(hint, size, protection, flags, fd, offset), size, mappings};
    if (mapping->start != MAP_FAILED && !(flags & MAP_FIXED)) {
        mappings = mapping;
        sim_charge(COST_OF_OPENING);
        sim_at_end(unmap_all);
    }
    return mapping->start;
}

// A mapping that has lost a part is left to the program: the hole may soon be someone else's.
EXPORT int WRAP(munmap)(char *start, size_t size) {
    for (Mapping **link = &mappings; *link;) {
        if ((*link)->start < start + size && start < (*link)->start + (*link)->size)
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
    return munmap(start, size);
}

SAME_AS(mmap64, mmap); // its name under _FILE_OFFSET_BITS=64
