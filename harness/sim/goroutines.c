// Goroutines' slots: a G, a stack and a sanitizer fibre, kept from one schedule to the next.
//
// Within a schedule each goroutine gets a new slot, because a reused fibre would order its two
// goroutines and hide their races. Only a schedule that starts thousands takes back the slots of
// those that have ended, longest dead first.
#include <string.h>

#include "sim/journal.h"
#include "sim/outcome.h"

constexpr int FRESH_SLOTS = 2048;

GoroutineCounts goroutine_counts;
G root;

static G slots[MAX_GOROUTINES];
static int used, started;
static G *oldest_ended, *newest_ended;
static char schedule_over; // where each goroutine leaves its order for the next schedule

void goroutines_init(void) {
    stacks_init();
    fiber_adopt(&root.fiber);
}

static void forget_frames(G *g) {
    if (g->left_frames)
        fiber_discard_frames(&g->fiber, g->context);
    g->left_frames = false;
}

static G *take_slot(void) {
    if (used >= FRESH_SLOTS && oldest_ended) {
        G *g = oldest_ended;
        oldest_ended = g->next;
        forget_frames(g);
        return g;
    }
    if (used == MAX_GOROUTINES)
        sched_fail(failure_too_many_goroutines(MAX_GOROUTINES));
    return &slots[used++];
}

static inline void count(const G *g, int change) {
    sim.alive += change;
    sched_progress();
    if (g->role == ROLE_TEST)
        return;
    // Starts and ends commute, but for the peak.
    if (UNLIKELY(habits.counts_read & READS_COUNTS))
        sched_touch_as(&goroutine_counts, TOUCH_TALLY);
    if (UNLIKELY(habits.counts_read & READS_PEAK))
        sched_touch_as(&goroutine_counts.peak, change > 0 ? TOUCH_READ : TOUCH_TALLY);
    goroutine_counts.alive += change;
    goroutine_counts.started += change > 0;
    if (goroutine_counts.alive > goroutine_counts.peak)
        goroutine_counts.peak = goroutine_counts.alive;
}

[[noreturn]] static inline void end(G *g) {
    if (UNLIKELY(sim.explaining))
        journal_end();
    g->alive = false;
    count(g, -1);
    race_release(&schedule_over);
    g->next = nullptr;
    *(oldest_ended ? &newest_ended->next : &oldest_ended) = g;
    newest_ended = g;
    sim_run_others();
    __builtin_unreachable();
}

void sim_exit_goroutine(void) {
    sim.current->left_frames = true;
    end(sim.current);
}

static void begin(void) {
    G *g = sim.current;
    fiber_arrive(&g->fiber);
    g->started = true;
    race_acquire(g);
    g->fn(g->argument);
    end(g);
}

static G *spawn(void (*fn)(void *), const void *argument, long copy_size, Role role,
                size_t stack_size, const void *entry, const void *site) {
    G *g = take_slot();
    if (sim.current) // the new goroutine may run before its parent's next operation
        sim.current->fresh = false;
    g->actor = (Actor){.goroutine = g, .site = entry};
    g->fresh = true;
    g->indivisible = g->saved_errno = 0;
    g->alive = true;
    g->started = g->parked = false;
    g->role = role;
    g->number = ++started;
    g->parent = sim.current ? sim.current->number : 0;
    g->fn = fn;
    g->argument = (void *)argument;
    g->entry = entry;
    g->created_at = site;
    g->waiters = nullptr;
    g->thread = nullptr;
    g->privates = nullptr;
    g->fences = nullptr;

    char *top = stack_give(g, g - slots, stack_size);
    if (copy_size >= 0) {
        top = (char *)((uintptr_t)(top - copy_size) & ~(uintptr_t)63);
        g->argument = memcpy(top, argument, copy_size);
    }
    g->context = context_make(top, begin);
    race_release(g);
    count(g, +1);
    if (UNLIKELY(sim.explaining))
        journal_spawn(g);
    sim_make_runnable(&g->actor);
    return g;
}

G *sim_spawn(void (*fn)(void *), void *argument, Role role, const void *entry, const void *site) {
    return spawn(fn, argument, -1, role, 0, entry, site);
}

G *sim_spawn_thread(void (*fn)(void *), void *argument, size_t stack_size, const void *entry,
                    const void *site) {
    return spawn(fn, argument, -1, ROLE_THREAD, stack_size, entry, site);
}

void sched_spawn(void (*fn)(void *), const void *argument, long copy_size, const void *site) {
    spawn(fn, argument, copy_size, ROLE_GOROUTINE, 0, (const void *)fn, site);
}

static void leave_order(const void *abandoned) {
    for (int depth = ((const G *)abandoned)->indivisible; depth > 0; depth--)
        race_look_back();
    race_release(&schedule_over);
}

// Orders all that the last schedule did before all that the next one will.
void goroutines_reset(void) {
    for (G *g = slots; g < slots + used; g++) {
        if (g->alive && g->started) {
            race_as(g->fiber.handle, leave_order, g);
            g->left_frames = true;
        }
        forget_frames(g);
    }
    race_acquire(&schedule_over);
    used = started = 0;
    oldest_ended = nullptr;
    goroutine_counts = (GoroutineCounts){0};
}

int goroutines_used(void) {
    return used;
}

G *goroutine_at(int slot) {
    return &slots[slot];
}

FrameChain goroutine_frames(const G *g) {
    // The context that a goroutine is saved in stays intact until it runs again.
    const CallFrame *frame = g == sim.current ? ((CallFrame *)__builtin_frame_address(0))->caller
                                              : context_frame(g->context);
    return (FrameChain){frame, g->fiber.bottom, g->fiber.bottom + g->fiber.size};
}

G *goroutine_owning(const void *address) {
    for (G *g = slots; g < slots + used; g++)
        if ((uintptr_t)address - (uintptr_t)g->fiber.bottom < g->fiber.size)
            return g;
    return nullptr;
}

bool goroutine_overflowed(const G *g, const void *fault_address) {
    return (uintptr_t)g->fiber.bottom - (uintptr_t)fault_address - 1 < g->fiber.size;
}
