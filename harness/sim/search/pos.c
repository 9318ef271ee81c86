// Partial-order sampling (Yuan, Yang and Gu, 2018). Each pending operation has a random priority,
// drawn again whenever another one uses the same object. So an operation can be held back for long,
// and orders that differ only in steps that commute are not favoured.
#include "sim/search/strategies.h"

enum { MOST_TO_REDRAW = 16 }; // with more runnable than this, a step's cost would grow with them

static void add(Actor *actor) {
    heap_add(actor, random_next(&sampling.random));
}

static Actor *next(Actor *current, bool yielding) {
    Actor *chosen = heap_next(current, random_next(&sampling.random));
    if (!chosen->object || ready.count > MOST_TO_REDRAW)
        return chosen;
    bool writes = op_access[chosen->op] == ACCESS_WRITE;
    bool redrawn = false;
    for (Ranked *item = ready.items; item < ready.items + ready.count; item++) {
        if (item->actor->object == chosen->object &&
            (writes || op_access[item->actor->op] == ACCESS_WRITE)) {
            item->rank = random_next(&sampling.random);
            redrawn = true;
        }
    }
    if (redrawn)
        heap_rebuild();
    return chosen;
}

const Strategy pos_strategy = {
    .name = "pos", .begin = sampling_begin, .add = add, .next = next, .choose = sampling_choose};
