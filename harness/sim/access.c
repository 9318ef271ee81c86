// The program's plain reads and writes.
//
// Every build is instrumented as for ThreadSanitizer, and the calls come here first. A write to
// shared memory counts as progress. While a race is being explained, the accesses to its address go
// in the journal. With --no-race each access is a scheduling point.
#include "sim/journal.h"

constexpr int WORTH_CHECKING = 32; // so little polling needs no resetting

static const char *watched, *watched_end;

void access_watch(const void *address, size_t size) {
    watched = address;
    watched_end = watched + size;
}

void sim_watched_access(const void *address, size_t size, bool write, const void *site) {
    const char *start = address;
    if (start < watched_end && start + size > watched)
        journal_access(watched, write, site);
}

static bool is_private(const void *address) {
    const Fiber *own = &sim.current->fiber;
    return (uintptr_t)address - (uintptr_t)own->bottom < own->size ||
           sanitizer_holds_local(address);
}

[[gnu::noinline]] static void attend(const void *address, size_t size, bool write,
                                     const void *site) {
    if (!sim.current)
        return;
    bool is_shared_write = write && !is_private(address);
    if (is_shared_write)
        sim.polling = 0;
    if (subject.switch_at_access && sim.alive > 1) {
        sim_point(write ? OP_WRITE : OP_READ, address, site);
        // Accesses of different widths may overlap.
        if (sim.observed)
            for (uintptr_t word = (uintptr_t)address & ~7UL; word < (uintptr_t)address + size;
                 word += 8)
                sim_touch((const void *)word, write ? TOUCH_WRITE : TOUCH_READ);
        if (sim.explaining)
            journal_value(address, size, write);
    }
    if (write && sim.suspects)
        spin_write(!is_shared_write);
    sim_access(address, size, write, site);
}

#define HOOK(name, size, write)                                                                    \
    void name(void *address);                                                                      \
    EXPORT void WRAP(name)(void *address) {                                                        \
        if (UNLIKELY(sim.watching ||                                                               \
                     ((write) && (sim.polling >= WORTH_CHECKING || sim.suspects)))) {              \
            attend(address, size, write, CALLER);                                                  \
            return;                                                                                \
        }                                                                                          \
        FORWARD_TO_TSAN(name, address);                                                            \
    }

#define HOOKS(prefix, size)                                                                        \
    HOOK(prefix##read##size, size, false)                                                          \
    HOOK(prefix##write##size, size, true)

HOOKS(__tsan_, 1)
HOOKS(__tsan_, 2)
HOOKS(__tsan_, 4)
HOOKS(__tsan_, 8)
HOOKS(__tsan_, 16)
HOOKS(__tsan_unaligned_, 2)
HOOKS(__tsan_unaligned_, 4)
HOOKS(__tsan_unaligned_, 8)
HOOKS(__tsan_unaligned_, 16)

// The runtime, if this build has it, was started with the runner.
EXPORT void WRAP(__tsan_init)(void) {}

// Copies of structs and arrays. Newer compilers give them TSan's prefix.
static void attend_range(const void *address, size_t size, bool write, const void *site) {
    sim_charge(size / 256);
    if (size > 0)
        attend(address, size, write, site);
}

EXPORT void *WRAP(memmove)(void *to, const void *from, size_t size) {
    attend_range(from, size, false, CALLER);
    attend_range(to, size, true, CALLER);
    return __builtin_memmove(to, from, size);
}

EXPORT void *WRAP(memset)(void *to, int byte, size_t size) {
    attend_range(to, size, true, CALLER);
    return __builtin_memset(to, byte, size);
}

SAME_AS(memcpy, memmove);
SAME_AS(__tsan_memcpy, memmove);
SAME_AS(__tsan_memmove, memmove);
SAME_AS(__tsan_memset, memset);
