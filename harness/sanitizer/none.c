// Stand-ins for whatever the build's sanitizer, if it has one, does not define.
#include "sanitizer/sanitizer.h"

#define FALLBACK __attribute__((weak))

bool sanitizer_ignores_races, fibers_are_crowded;

FALLBACK void fiber_adopt(Fiber *root) {}
FALLBACK void fiber_create(Fiber *fiber, const Fiber *root) {}
FALLBACK void fiber_discard_frames(Fiber *fiber, const void *stack_pointer) {}
FALLBACK void fiber_abandon_frames(const Fiber *fiber, const void *frame) {}
FALLBACK void sanitizer_check_returned_frames(bool on) {}
FALLBACK void sanitizer_poison(const void *address, size_t size) {}
FALLBACK void sanitizer_unpoison(const void *address, size_t size) {}
FALLBACK void sanitizer_atomic(void *address, size_t size, AtomicAccess access, int order,
                               const void *site) {}
FALLBACK bool sanitizer_holds_local(const void *address) {
    return false;
}

// Every sanitizer's runtime has this. Without one there is no telling.
int __sanitizer_get_ownership(const volatile void *pointer) __attribute__((weak));

bool sanitizer_allocated(const void *pointer) {
    return !__sanitizer_get_ownership || __sanitizer_get_ownership(pointer);
}
