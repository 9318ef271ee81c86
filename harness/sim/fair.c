// What every schedule falls back on when it is long or is spinning: a random walk, which is fair,
// from a seed of its own.
#include <stdlib.h>

#include "sim/ready.h"

static uint64_t fair_random;

static int by_id(const void *a, const void *b) {
    uint32_t first = ((const Ranked *)a)->actor->id;
    uint32_t second = ((const Ranked *)b)->actor->id;
    return (first > second) - (first < second);
}

void fair_take_over(uint32_t seed) {
    fair_random = seed;
    // The set's order came from the last strategy, and must not matter.
    race_look_away();
    qsort(ready.items, ready.count, sizeof *ready.items, by_id);
    race_look_back();
}

static Actor *fair_next(Actor *current, bool yielding) {
    return bag_take_any(&fair_random, current);
}

static int fair_choose(Choice choice, int count) {
    return choice >= CHOICE_SPURIOUS ? 0 : (int)random_below(&fair_random, count);
}

const Strategy fair_strategy = {
    .name = "fair", .add = bag_add, .next = fair_next, .choose = fair_choose};
