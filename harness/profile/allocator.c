// Tells heap.c of every allocation, the C library's own too, such as strdup's. A build for --race
// has allocator_race.c instead.
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "profile/profile.h"

// A function of the executable's stands in for the C library's of the same name, everywhere. They
// are weak so that a program's own allocator still links.
#define STAND_IN EXPORT __attribute__((weak))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

void allocator_watch(void) {}

static void *counted(void *block, size_t size) {
    heap_allocated(block, size);
    return block;
}

STAND_IN void *malloc(size_t size) {
    return counted(__libc_malloc(size), size);
}

STAND_IN void *calloc(size_t count, size_t size) {
    return counted(__libc_calloc(count, size), count * size);
}

// The old block is forgotten first, because another thread may be given its address at once.
STAND_IN void *realloc(void *block, size_t size) {
    heap_freed(block);
    return counted(__libc_realloc(block, size), size);
}

STAND_IN void *memalign(size_t alignment, size_t size) {
    return counted(__libc_memalign(alignment, size), size);
}

STAND_IN void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

STAND_IN int posix_memalign(void **into, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1)))
        return EINVAL;
    void *block = memalign(alignment, size);
    if (!block)
        return ENOMEM;
    *into = block;
    return 0;
}

STAND_IN void free(void *block) {
    heap_freed(block);
    __libc_free(block);
}
