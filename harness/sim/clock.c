// The virtual clock: a binary heap of the actors that wait for a time.
//
// All that are due at one instant become runnable together, so the strategy decides their order.
#include "sim/outcome.h"

static Actor *heap[MAX_TIMERS + 1]; // from index 1
static uint32_t count;

static void put(Actor *actor, uint32_t index) {
    heap[index] = actor;
    actor->clock_index = index;
}

// Moves an actor up or down from `index` to where it belongs.
static void settle(Actor *actor, uint32_t index) {
    for (; index > 1 && heap[index / 2]->wake_at > actor->wake_at; index /= 2)
        put(heap[index / 2], index);
    for (uint32_t child; (child = 2 * index) <= count; index = child) {
        if (child < count && heap[child + 1]->wake_at < heap[child]->wake_at)
            child++;
        if (heap[child]->wake_at >= actor->wake_at)
            break;
        put(heap[child], index);
    }
    put(actor, index);
}

void clock_reset(void) {
    count = 0;
    sim.now = CLOCK_START;
}

void clock_set(Actor *actor, int64_t when) {
    if (actor->clock_index) {
        Actor *last = heap[count--];
        if (last != actor)
            settle(last, actor->clock_index);
        actor->clock_index = 0;
    }
    if (when <= sim.now) {
        sim_make_runnable(actor);
    } else if (when != NEVER) {
        if (count == MAX_TIMERS)
            sched_fail(failure_too_many_timers(MAX_TIMERS));
        actor->wake_at = when;
        settle(actor, ++count);
    }
}

int64_t clock_next(void) {
    return count ? heap[1]->wake_at : NEVER;
}

void clock_advance(int64_t to) {
    sim.now = to;
    while (clock_next() <= to)
        clock_set(heap[1], to);
}

int64_t sched_now(void) {
    return sim.now;
}

void sched_set_alarm(Alarm *alarm, int64_t when) {
    clock_set(alarm, when);
}
