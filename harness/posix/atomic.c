// <stdatomic.h> and the __atomic and __sync builtins, which the compiler turns into these calls.
//
// Each is one step. sim/weak.c decides the value that it sees, and the race detector is told here
// what its memory order makes ordered.
#include "posix/posix.h"
#include "sim/journal.h"
#include "sim/weak.h"

// TSan has no fences, so two fibres that never run hold a goroutine's order for it. One knows what
// the goroutine knew at its last release fence, and releases that with its relaxed writes. The
// other acquires at its relaxed reads, and hands that over at the next acquire fence.
typedef struct Fences {
    Fiber releaser, acquirer;
    bool released, loaded; // by this goroutine; the fibres are kept for the next in its slot

    // Of its compare-exchanges: the next is weak, and the last failed for no reason.
    bool is_weak, failed_spuriously;
} Fences;

static Fences *own_fences(void) {
    static Fences by_slot[MAX_GOROUTINES];
    G *g = sim.current;
    if (!g->fences) {
        g->fences = &by_slot[g - goroutine_at(0)];
        g->fences->released = g->fences->loaded = false;
        g->fences->is_weak = g->fences->failed_spuriously = false;
    }
    return g->fences;
}

static void act_as(Fiber *holder, void (*edge)(const void *), const void *place) {
    if (!holder->thread)
        fiber_create(holder, &root.fiber);
    race_as(holder->handle, edge, place);
}

// TSan keeps only the order of a variable's latest release. So every release is also left at a
// second place, which is where a stale read takes its order from. That may be more order than the
// read gives, which can hide a race in that schedule but cannot invent one.
static const void *every_release(const void *cell) {
    static char places[1 << 16]; // a few variables share one, which only adds order
    return &places[(uintptr_t)cell / sizeof(int) % sizeof places];
}

static void tell_detector(const Atomic *atomic) {
    Fences *fences = own_fences();
    void *cell = atomic->cell;
    bool reads = atomic->access != ATOMIC_WRITE;
    bool writes = atomic->access != ATOMIC_READ;
    if (reads && !order_acquires(atomic->order)) {
        act_as(&fences->acquirer, detector_acquire, cell);
        if (atomic->is_stale)
            act_as(&fences->acquirer, detector_acquire, every_release(cell));
        fences->loaded = true;
    } else if (reads && atomic->is_stale) {
        detector_acquire(every_release(cell));
    }
    if (sim.explaining)
        sim_watched_access(cell, atomic->size, writes, atomic->site);

    // A store that is overwritten already must not replace the order of the one that did that.
    bool adds = !reads && atomic->is_stale && order_releases(atomic->order);
    AtomicAccess access = adds ? ATOMIC_UPDATE : atomic->access;
    int order = adds ? __ATOMIC_RELEASE : atomic->order;
    if (!writes || order_releases(order) || !fences->released) {
        if (writes && order_releases(order))
            detector_release(every_release(cell));
        sanitizer_atomic(cell, atomic->size, access, order, atomic->site);
        return;
    }
    // The write comes after its fence, yet whoever sees it may free it, so it goes unchecked.
    race_look_away();
    sanitizer_atomic(cell, atomic->size, access, order, atomic->site);
    race_look_back();
    act_as(&fences->releaser, detector_release, cell);
    act_as(&fences->releaser, detector_release, every_release(cell));
}

// Never twice running, or a retry loop would have no end of schedules.
static bool fails_spuriously(const Atomic *atomic, bool is_weak) {
    Fences *fences = own_fences();
    bool may_fail = is_weak && atomic->access == ATOMIC_UPDATE && !fences->failed_spuriously &&
                    sim.stepping != STEPS_OF_FORMAT_1;
    fences->failed_spuriously = may_fail && sched_choose(CHOICE_SPURIOUS, 2);
    return fences->failed_spuriously;
}

// Returns the value that it reads. One that writes must go on to `finish`.
static uint64_t begin(Atomic *atomic) {
    sim_point(atomic->access == ATOMIC_READ ? OP_LOAD : OP_STORE, atomic->cell, atomic->site);
    weak_place(atomic);
    bool is_spurious = atomic->compares && fails_spuriously(atomic, own_fences()->is_weak);
    if (is_spurious) {
        atomic->access = ATOMIC_READ;
        atomic->order = atomic->failure_order;
    }
    if (sim.explaining)
        atomic->event = journal_value(&atomic->value, atomic->size, false);
    if (is_spurious)
        sched_note(NOTE_WEAK_FAILURE, atomic->cell, 0);
    tell_detector(atomic);
    if (atomic->access != ATOMIC_WRITE)
        weak_read(atomic);
    return atomic->value;
}

// An update that changes nothing is how a spin lock waits.
static void finish(const Atomic *atomic, uint64_t value) {
    if (atomic->access != ATOMIC_READ)
        weak_write(atomic, value);
    if (atomic->access != ATOMIC_READ && value != atomic->value) {
        sched_progress();
        if (atomic->event)
            journal_revise_value(atomic->event, &value, atomic->size);
    } else {
        sim.polling += POLL_WEIGHT;
    }
}

#define ATOMIC(kind)                                                                               \
    {.cell = cell, .size = sizeof *cell, .access = kind, .order = order, .site = CALLER}

#define UPDATE(bits, name, new_value)                                                              \
    EXPORT uint##bits##_t WRAP(__tsan_atomic##bits##_##name)(uint##bits##_t * cell,                \
                                                             uint##bits##_t value, int order) {    \
        Atomic atomic = ATOMIC(ATOMIC_UPDATE);                                                     \
        uint##bits##_t old = begin(&atomic);                                                       \
        finish(&atomic, (uint##bits##_t)(new_value));                                              \
        return old;                                                                                \
    }

#define ATOMICS(bits)                                                                              \
    EXPORT uint##bits##_t WRAP(__tsan_atomic##bits##_load)(uint##bits##_t * cell, int order) {     \
        Atomic atomic = ATOMIC(ATOMIC_READ);                                                       \
        return begin(&atomic);                                                                     \
    }                                                                                              \
    EXPORT void WRAP(__tsan_atomic##bits##_store)(uint##bits##_t * cell, uint##bits##_t value,     \
                                                  int order) {                                     \
        Atomic atomic = ATOMIC(ATOMIC_WRITE);                                                      \
        begin(&atomic);                                                                            \
        finish(&atomic, value);                                                                    \
    }                                                                                              \
    EXPORT uint##bits##_t WRAP(__tsan_atomic##bits##_compare_exchange_val)(                        \
        uint##bits##_t * cell, uint##bits##_t expected, uint##bits##_t value, int order,           \
        int failure_order) {                                                                       \
        Atomic atomic = ATOMIC(ATOMIC_UPDATE);                                                     \
        atomic.compares = true;                                                                    \
        atomic.expected = expected;                                                                \
        atomic.failure_order = failure_order;                                                      \
        uint##bits##_t old = begin(&atomic);                                                       \
        finish(&atomic, value);                                                                    \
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

// A weak compare-exchange reaches the same hook as a strong one, and the compiler works out for
// itself whether it succeeded. So chanlab/prelude.h puts these calls round it. The names are in the
// compiler's own family, so that the rules for solutions count them as atomics.
EXPORT void WRAP(__tsan_atomic_weak_begin)(int is_weak) {
    own_fences()->is_weak = is_weak;
}

EXPORT int WRAP(__tsan_atomic_weak_end)(int found_expected) {
    own_fences()->is_weak = false;
    return found_expected && !own_fences()->failed_spuriously;
}

EXPORT void WRAP(__tsan_atomic_thread_fence)(int order) {
    if (order == __ATOMIC_SEQ_CST && sim.stepping != STEPS_OF_FORMAT_1)
        sched_point(OP_FENCE, nullptr);
    weak_fence(order);
    Fences *fences = own_fences();
    if (order_acquires(order) && fences->loaded) {
        act_as(&fences->acquirer, detector_release, &fences->acquirer);
        detector_acquire(&fences->acquirer);
    }
    if (order_releases(order)) {
        detector_release(&fences->releaser);
        act_as(&fences->releaser, detector_acquire, &fences->releaser);
        fences->released = true;
    }
}

EXPORT void WRAP(__tsan_atomic_signal_fence)(int order) {}
