// What the samplers share: their random numbers, how they make choices, and when they yield.
#include "sim/search/strategies.h"

Sampling sampling;

// Some bugs need a select, or a test, to choose the same way many times over. So three schedules
// in eight lean: to the first option, to the last, or at each line to a favourite of its own. One
// choice in four stays even, so that a right loop round a select still gets to its other cases.
// Half the schedules have no spurious wake-up, which could hide a lost signal.
static enum { LEAN_FIRST, LEAN_LAST, LEAN_BY_LINE, EVEN } leaning;
static uint32_t favourites;
static bool wakes_spuriously;

// What looks like spinning may be work that only reads, and a yield promises nothing. So in one
// schedule in four, an actor that is asked to give way does so only once in this many times.
constexpr int POLLS_IGNORED = 128;
constexpr int YIELDS_IGNORED = 16;
static bool stubborn;

// Half the schedules have no stall, and half see only the latest stores, so that the bugs which
// need neither are found as soon as ever. Of the rest, some hold up whoever is the last to run:
// under a sampler's priorities, that is the one that it is holding back.
static enum { STALL_OFTEN, STALL_SELDOM, STALL_LAST, STALL_LAST_BY_LINE, NO_STALLS } stalling;
static uint32_t stale_odds; // one in this many, or 0

static void draw_mishaps(uint32_t bits) {
    static const uint32_t odds[] = {0, 0, 0, 0, 1, 2, 2, 8};
    stalling = bits % 8 < NO_STALLS ? bits % 8 : NO_STALLS;
    stale_odds = odds[bits / 8 % 8];
}

void sampling_begin(void) {
    uint32_t bits = random_next(&sampling.random);
    leaning = bits % 8 < EVEN ? bits % 8 : EVEN;
    favourites = bits >> 6;
    wakes_spuriously = bits & 8;
    stubborn = (bits & 48) == 0;
    draw_mishaps((uint32_t)scramble(bits));
}

bool sampling_stalls(const Actor *current, bool yielding) {
    constexpr int OFTEN = 3;
    constexpr int SELDOM = 24;
    if (stalling <= STALL_SELDOM)
        return random_below(&sampling.random, stalling == STALL_OFTEN ? OFTEN : SELDOM) == 0;
    if (stalling == NO_STALLS || ready.count + (current != nullptr) > 1)
        return false;
    if (stalling == STALL_LAST)
        return random_below(&sampling.random, 4) == 0;
    const Actor *last = current ? current : ready.items[0].actor;
    return scramble((uint64_t)favourites << 32 | sampling_site(last)) % 4 == 0;
}

bool sampling_gives_way(const Actor *actor) {
    if (stubborn && actor->op == OP_YIELD)
        return random_below(&sampling.random, YIELDS_IGNORED) == 0;
    if (stubborn && sim.polling >= SUSPICIOUS_POLLING)
        return random_below(&sampling.random, POLLS_IGNORED) == 0;
    return true; // the end of a long turn comes too seldom to be passed over
}

int sampling_choose(Choice choice, int count) {
    if (choice == CHOICE_SPURIOUS)
        return wakes_spuriously && random_below(&sampling.random, 3) == 0;
    if (choice == CHOICE_STALL)
        return stalling != NO_STALLS && random_below(&sampling.random, 4) == 0;
    if (choice == CHOICE_MEMORY) {
        bool is_stale = stale_odds && random_below(&sampling.random, stale_odds) == 0;
        return is_stale ? 1 + (int)random_below(&sampling.random, count - 1) : 0;
    }
    if (leaning == EVEN || random_below(&sampling.random, 4) == 0)
        return (int)random_below(&sampling.random, count);
    if (leaning == LEAN_BY_LINE)
        return (int)(scramble((uint64_t)favourites << 32 | sampling_site(sim.last)) % count);
    return leaning == LEAN_FIRST ? 0 : count - 1;
}
