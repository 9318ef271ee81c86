// Partial-order sampling (after Yuan, Yang and Gu, 2018). Each pending operation has a random
// priority, drawn again whenever another one uses the same object. So an operation can be held back
// for long, and orders that differ only in steps that commute are not favoured.
//
// Between two draws, an actor has the same priority each time that it comes to the same line. A
// loop that disturbs nobody is then one toss of the coin, however often it goes round.
#include "sim/search/strategies.h"

constexpr int MOST_TO_REDRAW =
    16; // with more runnable than this, a step's cost would grow with them

static uint64_t rank_of(Actor *actor) {
    return scramble((uint64_t)sampling_priority(actor) << 32 | sampling_site(actor)) >> 32;
}

static void add(Actor *actor) {
    ranked_add(actor, rank_of(actor));
}

static void redraw_conflicts(const Actor *chosen) {
    bool writes = op_access[chosen->op] == ACCESS_WRITE;
    bool redrawn = false;
    for (Ranked *item = ready.items; item < ready.items + ready.count; item++) {
        if (item->actor->object == chosen->object &&
            (writes || op_access[item->actor->op] == ACCESS_WRITE)) {
            item->actor->memo = 0;
            item->rank = rank_of(item->actor);
            redrawn = true;
        }
    }
    if (redrawn)
        ranked_rebuild();
}

static Actor *next(Actor *current, bool yielding) {
    Actor *chosen = sampling_next(current, yielding, rank_of);
    if (chosen->object && ready.count <= MOST_TO_REDRAW)
        redraw_conflicts(chosen);
    return chosen;
}

const Strategy pos_strategy = {.name = "pos",
                               .begin = sampling_begin,
                               .add = add,
                               .next = next,
                               .choose = sampling_choose,
                               .stalls = sampling_stalls};
