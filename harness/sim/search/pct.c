// PCT (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010). Actors get random priorities and the
// best always runs. At depth - 1 random steps the running one drops to the bottom. It finds bugs
// in which one goroutine gets far ahead of another, which a random walk almost never shows.
//
// Only steps at which more than one actor could run are counted, so that no drop is wasted on a
// long stretch of set-up. Their number is guessed from this strategy's previous schedule.
#include "sim/search/strategies.h"

constexpr int MAX_DEPTH = 5;
#define DEMOTED 0x80000000U

static uint32_t contested;        // steps so far
static uint32_t drops[MAX_DEPTH]; // contested steps, in rising order
static const uint32_t *next_drop;

static void begin(void) {
    static const int depths[] = {1, 3, 2, 4, 3, MAX_DEPTH}; // the first needs no guess
    int count = depths[sampling.variant % (sizeof depths / sizeof *depths)] - 1;
    sampling_begin();
    for (int i = 0; i < count; i++) {
        uint32_t step = random_below(&sampling.random, contested + 1);
        int at = i;
        for (; at > 0 && drops[at - 1] > step; at--)
            drops[at] = drops[at - 1];
        drops[at] = step;
    }
    drops[count] = UINT32_MAX;
    next_drop = drops;
    contested = 0;
}

static void add(Actor *actor) {
    ranked_add(actor, sampling_priority(actor));
}

static Actor *next(Actor *current, bool yielding) {
    contested += ready.count + (current != nullptr) > 1;
    bool drop = contested >= *next_drop;
    next_drop += drop;
    drop |= UNLIKELY(yielding) && sampling_gives_way(sim.last);
    // An actor that has just blocked is dropped too: it comes last when it wakes.
    if (UNLIKELY(drop) && sim.last && !sim.last->runnable)
        ((Actor *)sim.last)->memo = DEMOTED | (uint32_t)sampling_last_rank();
    return ranked_next(current, current ? current->memo : 0);
}

const Strategy pct_strategy = {.name = "pct",
                               .begin = begin,
                               .add = add,
                               .next = next,
                               .choose = sampling_choose,
                               .stalls = sampling_stalls};
