// The runnable actors. A strategy uses the array either as a bag, or as a heap by rank.
#pragma once

#include "core/random.h"
#include "sim/outcome.h"

constexpr int MAX_READY = MAX_GOROUTINES + MAX_TIMERS;

typedef struct {
    uint64_t rank; // the lowest runs first
    Actor *actor;
} Ranked;

typedef struct {
    uint32_t count;
    Ranked items[MAX_READY + 1];
} Ready;

extern Ready ready;

static inline void bag_add(Actor *actor) {
    ready.items[ready.count++].actor = actor;
}

// Takes out the actor at `index`, leaving `current` in its place if there is one.
static inline Actor *bag_take(uint32_t index, Actor *current) {
    Actor *taken = ready.items[index].actor;
    ready.items[index].actor = current ? current : ready.items[--ready.count].actor;
    return taken;
}

// Strategy.next for a bag: any actor is as likely as any other, `current` too.
static inline Actor *bag_take_any(uint64_t *random, Actor *current) {
    uint32_t options = ready.count + (current != nullptr);
    uint32_t index = options == 1 ? 0 : random_below(random, options);
    return index == ready.count ? current : bag_take(index, current);
}

// Returns the index of the actor with that id, or -1.
int bag_find(uint32_t id);

void ranked_add(Actor *actor, uint64_t rank);
void ranked_rebuild(void); // after ranks were changed in place
Actor *ranked_replace_first(Ranked replacement);

// Strategy.next for a heap. `rank` is that of `current`.
static inline Actor *ranked_next(Actor *current, uint64_t rank) {
    if (!current)
        return ranked_replace_first(ready.items[--ready.count]);
    if (ready.count == 0 || rank <= ready.items[0].rank)
        return current;
    return ranked_replace_first((Ranked){rank, current});
}
