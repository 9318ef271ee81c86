// <stdatomic.h> and the __atomic and __sync builtins, which the compiler turns into these calls.
//
// Each is one step on real memory, so the values seen are those of sequential consistency. The
// memory order decides only what the race detector counts as ordered.
#include "posix/posix.h"
#include "sim/heap.h"
#include "sim/journal.h"

enum { REMEMBERED_LOADS = 8 };

// TSan has no fences. After a release fence, a goroutine's writes count as releases; an acquire
// fence acquires from the last few places that it has read.
typedef struct Fences {
    bool released;
    unsigned loads;
    const void *loaded[REMEMBERED_LOADS];
} Fences;

static Fences *own_fences(void) {
    G *g = sim.current;
    if (!g->fences)
        g->fences = heap_alloc_zeroed(sizeof *g->fences);
    return g->fences;
}

static bool acquires(int order) {
    return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE;
}

static bool releases(int order) {
    return order >= __ATOMIC_RELEASE;
}

static void tell(void *address, size_t size, AtomicAccess access, int order, const void *site) {
    if (access != ATOMIC_WRITE && !acquires(order)) {
        Fences *fences = own_fences();
        fences->loaded[fences->loads++ % REMEMBERED_LOADS] = address;
    }
    if (access != ATOMIC_READ && !releases(order) && own_fences()->released)
        order = acquires(order) ? __ATOMIC_ACQ_REL : __ATOMIC_RELEASE;
    if (sim.explaining)
        sim_watched_access(address, size, access != ATOMIC_READ, site);
    sanitizer_atomic(address, size, access, order, site);
}

static void begin(Op op, void *address, size_t size, const void *site) {
    sim_point(op, address, site);
    if (sim.explaining)
        journal_value(address, size, op == OP_STORE);
}

// An update that changes nothing is how a spin lock waits.
static void count_progress(bool changed) {
    if (changed)
        sched_progress();
    else
        sim.stalled += POLL_WEIGHT;
}

#define UPDATE(bits, name, new_value)                                                              \
    EXPORT uint##bits##_t WRAP(__tsan_atomic##bits##_##name)(uint##bits##_t * cell,                \
                                                             uint##bits##_t value, int order) {    \
        begin(OP_STORE, cell, sizeof *cell, CALLER);                                               \
        tell(cell, sizeof *cell, ATOMIC_UPDATE, order, CALLER);                                    \
        uint##bits##_t old = *cell;                                                                \
        *cell = (new_value);                                                                       \
        count_progress(*cell != old);                                                              \
        return old;                                                                                \
    }

#define ATOMICS(bits)                                                                              \
    EXPORT uint##bits##_t WRAP(__tsan_atomic##bits##_load)(uint##bits##_t * cell, int order) {     \
        begin(OP_LOAD, cell, sizeof *cell, CALLER);                                                \
        tell(cell, sizeof *cell, ATOMIC_READ, order, CALLER);                                      \
        return *cell;                                                                              \
    }                                                                                              \
    EXPORT void WRAP(__tsan_atomic##bits##_store)(uint##bits##_t * cell, uint##bits##_t value,     \
                                                  int order) {                                     \
        begin(OP_STORE, cell, sizeof *cell, CALLER);                                               \
        tell(cell, sizeof *cell, ATOMIC_WRITE, order, CALLER);                                     \
        count_progress(*cell != value);                                                            \
        *cell = value;                                                                             \
    }                                                                                              \
    EXPORT uint##bits##_t WRAP(__tsan_atomic##bits##_compare_exchange_val)(                        \
        uint##bits##_t * cell, uint##bits##_t expected, uint##bits##_t value, int order,           \
        int failure_order) {                                                                       \
        begin(OP_STORE, cell, sizeof *cell, CALLER);                                               \
        uint##bits##_t old = *cell;                                                                \
        bool swaps = old == expected;                                                              \
        tell(cell, sizeof *cell, swaps ? ATOMIC_UPDATE : ATOMIC_READ,                              \
             swaps ? order : failure_order, CALLER);                                               \
        if (swaps)                                                                                 \
            *cell = value;                                                                         \
        count_progress(*cell != old);                                                              \
        return old;                                                                                \
    }                                                                                              \
    UPDATE(bits, exchange, value)                                                                  \
    UPDATE(bits, fetch_add, old + value)                                                           \
    UPDATE(bits, fetch_sub, old - value)                                                           \
    UPDATE(bits, fetch_and, (old & value))                                                         \
    UPDATE(bits, fetch_or, old | value)                                                            \
    UPDATE(bits, fetch_xor, old ^ value)                                                           \
    UPDATE(bits, fetch_nand, ~(old & value))

ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)

EXPORT void WRAP(__tsan_atomic_thread_fence)(int order) {
    Fences *fences = own_fences();
    fences->released |= releases(order);
    for (unsigned i = 0; acquires(order) && i < fences->loads && i < REMEMBERED_LOADS; i++)
        race_acquire(fences->loaded[i]);
}

EXPORT void WRAP(__tsan_atomic_signal_fence)(int order) {}
