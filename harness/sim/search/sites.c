// Priorities for places in the code, not for goroutines: all who reach a low-ranked line wait there
// until nobody else can run. Its odds depend on the number of lines, not of goroutines or steps, so
// it finds the bug that hides among a hundred workers, or on a line that runs once in a long test.
//
// In every other schedule the priorities shift, for the bug that needs a line held back on one
// visit and not on the others. A line's is drawn again about twice in the course of its visits,
// and at its last two, going by how many it had in the latest schedule that reached it.
#include "sim/search/strategies.h"

constexpr int LINE_BITS = 12;
constexpr int SHIFTS = 2;
constexpr int LAST_VISITS = 2;

// Lines that fall in one slot shift together, but still have priorities of their own.
typedef struct {
    uint32_t schedule; // that `visits` and `salt` belong to
    uint32_t visits, expected, salt;
} Line;

static Line lines[1 << LINE_BITS];
static uint32_t schedule, salt;
static bool shifting;

static void begin(void) {
    sampling_begin();
    salt = random_next(&sampling.random);
    shifting = sampling.variant % 2;
    schedule++;
}

static uint32_t visit(uint32_t site) {
    Line *line = &lines[site * 0x9E3779B1U >> (32 - LINE_BITS)];
    if (line->schedule != schedule)
        *line = (Line){.schedule = schedule, .expected = line->visits, .salt = salt};
    if (++line->visits + LAST_VISITS > line->expected ||
        random_below(&sampling.random, line->expected + SHIFTS) < SHIFTS)
        line->salt = random_next(&sampling.random);
    return line->salt;
}

// Those who wait at one line go at random if priorities shift, and otherwise in a fixed order.
static uint64_t rank_of(Actor *actor) {
    uint32_t site = sampling_site(actor);
    uint64_t line = scramble((uint64_t)(shifting ? visit(site) : salt) << 32 | site) >> 48;
    uint32_t turn = shifting ? random_next(&sampling.random) : sampling_priority(actor);
    return line << 16 | turn >> 16;
}

static void add(Actor *actor) {
    ranked_add(actor, rank_of(actor));
}

static Actor *next(Actor *current, bool yielding) {
    return sampling_next(current, yielding, rank_of);
}

const Strategy sites_strategy = {.name = "sites",
                                 .begin = begin,
                                 .add = add,
                                 .next = next,
                                 .choose = sampling_choose,
                                 .stalls = sampling_stalls};
