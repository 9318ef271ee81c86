// Selectively uniform random walk (after Zhao, Wolff, Mathur and Roychoudhury, 2025). One object is
// picked, and every order of the operations on it is about as likely as any other: whoever has more
// of them left goes first more often. The counts come from this strategy's previous schedule. Other
// operations run as soon as they can, so that everyone gets to the object.
#include <math.h>
#include <string.h>

#include "sim/search/strategies.h"

enum { PROFILED_STEPS = 4096, PROFILED_ACTORS = 256, TICKS = 1 << 20 };
#define AT_THE_OBJECT (UINT64_C(1) << 32)

static struct {
    const void *object;
    uint32_t actor;
} profile[PROFILED_STEPS];
static uint32_t profiled;

static const void *chosen;
static uint16_t left[PROFILED_ACTORS];
static uint64_t present; // the rank of the latest operation on the object

static void begin(void) {
    sampling_begin();
    chosen = profiled ? profile[random_below(&sampling.random, profiled)].object : &chosen;
    memset(left, 0, sizeof left);
    for (uint32_t i = 0; i < profiled; i++)
        left[profile[i].actor] += profile[i].object == chosen;
    profiled = 0;
    present = AT_THE_OBJECT;
}

// Exponential waiting times make a race that each actor wins in proportion to its rate.
static uint64_t rank_of(const Actor *actor) {
    uint32_t random = random_next(&sampling.random);
    if (actor->object != chosen)
        return random;
    uint16_t rate = actor->id < PROFILED_ACTORS && left[actor->id] ? left[actor->id] : 1;
    return present + (uint64_t)(-logf(((float)random + 1) / 0x1p32F) * TICKS / (float)rate);
}

static void add(Actor *actor) {
    heap_add(actor, rank_of(actor));
}

static Actor *next(Actor *current, bool yielding) {
    uint64_t rank = !current ? 0 : yielding ? sampling_last_rank() : rank_of(current);
    uint64_t best =
        ready.count && (!current || ready.items[0].rank < rank) ? ready.items[0].rank : rank;
    Actor *actor = heap_next(current, rank);
    if (!actor->object || actor->id >= PROFILED_ACTORS)
        return actor;
    if (actor->object == chosen && best < LAST_RANKS) {
        present = best;
        left[actor->id] -= left[actor->id] > 0;
    }
    if (profiled < PROFILED_STEPS) {
        profile[profiled].object = actor->object;
        profile[profiled++].actor = actor->id;
    }
    return actor;
}

const Strategy surw_strategy = {.name = "surw",
                                .split = true,
                                .begin = begin,
                                .add = add,
                                .next = next,
                                .choose = sampling_choose};
