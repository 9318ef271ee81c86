// Random walk: any runnable actor is as likely as any other. It finds bugs that need many switches.
#include "sim/search/strategies.h"

static Actor *next(Actor *current, bool yielding) {
    return bag_take_any(&sampling.random, current);
}

const Strategy walk_strategy = {.name = "walk",
                                .begin = sampling_begin,
                                .add = bag_add,
                                .next = next,
                                .choose = sampling_choose,
                                .stalls = sampling_stalls};
