// <stdatomic.h> and the __atomic and __sync builtins, which the compiler turns into these calls.
//
// Each is one step on real memory, so the values seen are those of sequential consistency. The
// memory order decides only what the race detector counts as ordered.
#include "posix/posix.h"
#include "sim/journal.h"

// TSan has no fences, so two fibres that never run hold a goroutine's order for it. One knows what
// the goroutine knew at its last release fence, and releases that with its relaxed writes. The
// other acquires at its relaxed reads, and hands that over at the next acquire fence.
typedef struct Fences {
    Fiber releaser, acquirer;
    bool released, loaded; // by this goroutine; the fibres are kept for the next in its slot
} Fences;

static Fences *own_fences(void) {
    static Fences by_slot[MAX_GOROUTINES];
    G *g = sim.current;
    if (!g->fences) {
        g->fences = &by_slot[g - goroutine_at(0)];
        g->fences->released = g->fences->loaded = false;
    }
    return g->fences;
}

static void act_as(Fiber *holder, void (*edge)(const void *), const void *place) {
    if (!holder->thread)
        fiber_create(holder, &root.fiber);
    race_as(holder->handle, edge, place);
}

static bool acquires(int order) {
    return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE;
}

static bool releases(int order) {
    return order >= __ATOMIC_RELEASE;
}

static void tell(void *address, size_t size, AtomicAccess access, int order, const void *site) {
    Fences *fences = own_fences();
    if (access != ATOMIC_WRITE && !acquires(order)) {
        act_as(&fences->acquirer, race_acquire, address);
        fences->loaded = true;
    }
    if (sim.explaining)
        sim_watched_access(address, size, access != ATOMIC_READ, site);
    if (access == ATOMIC_READ || releases(order) || !fences->released) {
        sanitizer_atomic(address, size, access, order, site);
        return;
    }
    // The write comes after its fence, yet whoever sees it may free it, so it goes unchecked.
    race_look_away();
    sanitizer_atomic(address, size, access, order, site);
    race_look_back();
    act_as(&fences->releaser, race_release, address);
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
    if (acquires(order) && fences->loaded) {
        act_as(&fences->acquirer, race_release, &fences->acquirer);
        race_acquire(&fences->acquirer);
    }
    if (releases(order)) {
        race_release(&fences->releaser);
        act_as(&fences->releaser, race_acquire, &fences->releaser);
        fences->released = true;
    }
}

EXPORT void WRAP(__tsan_atomic_signal_fence)(int order) {}
