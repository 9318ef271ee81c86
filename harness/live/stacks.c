// Goroutines' stacks: address space that the kernel fills a page at a time, each above a guard.
//
// Since Linux 6.13 a guard is a mark in the page table. Before that it is a mapping of its own, and
// a process may have only about 65,000. There, stacks beyond the first GUARDED_BY_MAPPING are
// `unguarded`: they get their guard each time they are switched to, which is slower and as safe.
//
// Free stacks that stay unused for a second or two give their pages back.
#include <stdlib.h>
#include <sys/mman.h>

#include "live/live.h"

// The compiler's kernel headers may be older than the kernel that runs.
#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif
#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102
#endif

constexpr int STACKS_A_MAPPING = 256;
constexpr int GUARDED_BY_MAPPING = 16384;
constexpr int SWEPT_AT_ONCE = 256;
constexpr int UNGUARDED = 1; // the low bit of a free stack's address
constexpr size_t STRIDE = STACK_GUARD + STACK_SIZE;
constexpr int64_t SWEEP_PERIOD = SECOND;

static unsigned lock; // protects all these
static char *unused, *unused_end;
static size_t made;
static bool marks_guards;
static char **spare; // free stacks, the most recently used last; it has room for all
static size_t room, count;
static size_t clean; // those below this have no pages
static size_t stale; // those below this are to be swept
static size_t low;   // the least that `count` has been in this period

// An emulator may accept advice that it does not know, so the guard is tried out.
static bool can_mark_guards(void) {
    char *page = os_map(STACK_GUARD);
    return page && madvise(page, STACK_GUARD, MADV_GUARD_INSTALL) == 0 &&
           madvise(page, STACK_GUARD, MADV_POPULATE_READ) != 0;
}

static void reserve_more(void) {
    if (made == 0)
        marks_guards = can_mark_guards();
    if (made == room) {
        room = room ? 2 * room : STACKS_A_MAPPING;
        race_look_away();
        char **larger = realloc(spare, room * sizeof *spare);
        race_look_back();
        if (!larger)
            fatal_resources("memory for another stack");
        spare = larger;
    }
    unused = os_map(STACKS_A_MAPPING * STRIDE);
    if (!unused)
        fatal_resources("address space for another stack");
    unused_end = unused + STACKS_A_MAPPING * STRIDE;
    madvise(unused, STACKS_A_MAPPING * STRIDE, MADV_NOHUGEPAGE);
}

static void protect(char *stack, bool on) {
    if (mprotect(stack - STACK_GUARD, STACK_GUARD, on ? PROT_NONE : PROT_READ | PROT_WRITE) != 0)
        fatal_resources("mappings for stack guards");
}

void stack_set_guard(const G *g, bool on) {
    protect(g->stack, on);
}

// It is called with the lock held, and unlocks it.
static char *make(void) {
    if (unused == unused_end)
        reserve_more();
    char *stack = unused + STACK_GUARD;
    unused += STRIDE;
    size_t number = made++;
    os_unlock(&lock);
    if (marks_guards && madvise(stack - STACK_GUARD, STACK_GUARD, MADV_GUARD_INSTALL) == 0)
        return stack;
    if (number >= GUARDED_BY_MAPPING)
        return stack + UNGUARDED;
    protect(stack, true);
    return stack;
}

static void refill(P *p) {
    os_lock(&lock);
    if (count == 0) {
        p->stacks[p->stack_count++] = make();
        return;
    }
    while (count > 0 && p->stack_count < STACKS_CACHED / 2)
        p->stacks[p->stack_count++] = spare[--count];
    low = low < count ? low : count;
    stale = stale < count ? stale : count;
    clean = clean < count ? clean : count;
    os_unlock(&lock);
}

static void spill(P *p, int keep) {
    os_lock(&lock);
    while (p->stack_count > keep)
        spare[count++] = p->stacks[--p->stack_count];
    os_unlock(&lock);
}

static char *without_flag(char *stack) {
    return stack - ((uintptr_t)stack & UNGUARDED);
}

void stack_give(P *p, G *g) {
    if (p->stack_count == 0)
        refill(p);
    char *stack = p->stacks[--p->stack_count];
    g->stack = without_flag(stack);
    g->unguarded = g->stack != stack;
}

void stack_take_back(P *p, G *g) {
    if (!detector_forget(g->stack, STACK_SIZE))
        fatal_resources("mappings for stacks");
    if (p->stack_count == STACKS_CACHED)
        spill(p, STACKS_CACHED / 2);
    p->stacks[p->stack_count++] = g->stack + (g->unguarded ? UNGUARDED : 0);
}

// Works in small batches, because the monitor has more pressing duties.
int64_t stacks_sweep(int64_t now) {
    static int64_t period_ends;
    bool new_period = now >= period_ends;
    if (new_period) {
        period_ends = now + SWEEP_PERIOD;
        live_lock();
        for (P *p = live.idle_procs; p; p = p->next_idle)
            spill(p, 0);
        live_unlock();
    }
    os_lock(&lock);
    if (new_period) {
        stale = low;
        low = count;
    }
    for (int i = 0; i < SWEPT_AT_ONCE && clean < stale; i++)
        madvise(without_flag(spare[clean++]), STACK_SIZE, MADV_DONTNEED);
    bool more_now = clean < stale;
    bool more_later = clean < count || !new_period; // an idle P may have some
    os_unlock(&lock);
    return more_now ? now : more_later ? period_ends : NEVER;
}
