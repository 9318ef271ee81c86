// The clock, and alarms: each P has a heap of them, with four children to a node.
//
// Setting an alarm wakes nobody. Its setter has a P, so it will either go idle and see to it that
// the poller knows, or stay busy, and then the monitor is watching.
#include <stdlib.h>

#include "core/timer.h"
#include "live/live.h"

typedef struct Due {
    int64_t when;
    Alarm *alarm;
} Due;

constexpr int WAYS = 4;
constexpr int RUNG_AT_ONCE = 256;

int64_t sched_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static inline void put(AlarmHeap *heap, uint32_t at, Due due) {
    heap->entries[at] = due;
    due.alarm->index = at + 1;
}

// Moves an entry up or down from `at` to where it belongs.
static inline void settle(AlarmHeap *heap, uint32_t at, Due due) {
    const Due *entries = heap->entries;
    for (; at > 0 && entries[(at - 1) / WAYS].when > due.when; at = (at - 1) / WAYS)
        put(heap, at, entries[(at - 1) / WAYS]);
    for (uint32_t first; (first = WAYS * at + 1) < heap->count;) {
        uint32_t least = first;
        for (uint32_t child = first + 1; child < first + WAYS && child < heap->count; child++)
            least = entries[child].when < entries[least].when ? child : least;
        if (entries[least].when >= due.when)
            break;
        put(heap, at, entries[least]);
        at = least;
    }
    put(heap, at, due);
}

[[gnu::noinline]] static void grow(AlarmHeap *heap) {
    heap->room = heap->room ? 2 * heap->room : 64;
    race_look_away();
    Due *larger = realloc(heap->entries, heap->room * sizeof *larger);
    race_look_back();
    if (!larger)
        fatal_resources("memory for another timer");
    heap->entries = larger;
}

// The caller holds the guard.
static inline void set(AlarmHeap *heap, Alarm *alarm, int64_t when) {
    if (when != NEVER) {
        if (!alarm->index && UNLIKELY(heap->count == heap->room))
            grow(heap);
        settle(heap, alarm->index ? alarm->index - 1 : heap->count++, (Due){when, alarm});
    } else if (alarm->index) {
        if (alarm->index != heap->count--)
            settle(heap, alarm->index - 1, heap->entries[heap->count]);
        PUBLISH(alarm->index, 0);
    }
    POKE(heap->earliest, heap->count ? heap->entries[0].when : NEVER);
}

// The caller is inside, and is the only one that sets this alarm at a time.
void sched_set_alarm(Alarm *alarm, int64_t when) {
    if (!ACQUIRE(alarm->index)) {
        if (when == NEVER)
            return;
        alarm->heap = &this_m()->p->alarms;
    }
    AlarmHeap *heap = alarm->heap;
    guard_lock(&heap->guard);
    set(heap, alarm, when);
    guard_unlock(&heap->guard);
}

void alarm_settle(Alarm *alarm) {
    for (int round = 0; ACQUIRE(alarm->ringing);)
        os_spin(round++);
}

// A timer's guard is taken before its heap's, so an alarm rings with the heap unlocked.
void alarms_ring(AlarmHeap *heap) {
    if (PEEK(heap->earliest) == NEVER)
        return;
    int64_t now = sched_now();
    for (int rung = 0; rung < RUNG_AT_ONCE && PEEK(heap->earliest) <= now; rung++) {
        guard_lock(&heap->guard);
        Alarm *alarm = heap->earliest <= now ? heap->entries[0].alarm : nullptr;
        if (alarm) {
            __atomic_fetch_add(&alarm->ringing, 1, __ATOMIC_RELAXED);
            set(heap, alarm, NEVER);
        }
        guard_unlock(&heap->guard);
        if (alarm) {
            (alarm->ring ? alarm->ring : timer_alarm)(alarm);
            __atomic_fetch_sub(&alarm->ringing, 1, __ATOMIC_RELEASE);
        }
    }
}

int64_t alarms_earliest(void) {
    int64_t earliest = NEVER;
    for (int i = 0; i < live.proc_count; i++) {
        int64_t when = PEEK(live.procs[i].alarms.earliest);
        earliest = when < earliest ? when : earliest;
    }
    return earliest;
}
