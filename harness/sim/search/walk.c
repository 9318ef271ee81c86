// Random walk: any runnable actor is as likely as any other. It finds bugs that need many
// switches, and it is fair, so it also finishes the schedules that other strategies cannot.
#include <stdlib.h>

#include "sim/search/strategies.h"

static inline Actor *pick(uint64_t *random, Actor *current) {
    uint32_t options = ready.count + (current != NULL);
    uint32_t index = options == 1 ? 0 : random_below(random, options);
    return index == ready.count ? current : bag_take(index, current);
}

static Actor *next(Actor *current, bool yielding) {
    return pick(&sampling.random, current);
}

const Strategy walk_strategy = {.name = "walk",
                                .begin = sampling_begin,
                                .add = bag_add,
                                .next = next,
                                .choose = sampling_choose};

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
    return pick(&fair_random, current);
}

static int fair_choose(Choice choice, int count) {
    return choice == CHOICE_SPURIOUS ? 0 : (int)random_below(&fair_random, count);
}

const Strategy fair_strategy = {
    .name = "fair", .add = bag_add, .next = fair_next, .choose = fair_choose};
