// Tells heap.c of every allocation under --race, where the detector has replaced the allocator.
#include <sanitizer/allocator_interface.h>

#include "profile/profile.h"

// The size that it is given is wrong for reallocarray.
static void on_malloc(const volatile void *block, size_t size) {
    heap_allocated((const void *)block, __sanitizer_get_allocated_size(block));
}

static void on_free(const volatile void *block) {
    heap_freed((const void *)block);
}

void allocator_watch(void) {
    __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}
