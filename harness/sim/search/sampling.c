// What the samplers share: their random numbers, how they make choices, and when they yield.
#include "sim/search/strategies.h"

Sampling sampling;

// Some bugs need a select, or a test, to choose the same way many times over. So one schedule in
// four leans towards the first or the last option. Half have no spurious wake-up, which could hide
// a lost signal.
static enum { EVEN, LEAN_FIRST, LEAN_LAST } leaning;
static bool wakes_spuriously;

// What looks like spinning may be work that only reads, and a yield promises nothing. So in one
// schedule in four, an actor that is asked to give way does so only once in this many times.
enum { STALLS_IGNORED = 128, YIELDS_IGNORED = 16 };
static bool stubborn;

void sampling_begin(void) {
    uint32_t bits = random_next(&sampling.random);
    leaning = bits % 8 == 0 ? LEAN_FIRST : bits % 8 == 1 ? LEAN_LAST : EVEN;
    wakes_spuriously = bits & 8;
    stubborn = (bits & 48) == 0;
}

bool sampling_gives_way(const Actor *actor) {
    if (stubborn && actor->op == OP_YIELD)
        return random_below(&sampling.random, YIELDS_IGNORED) == 0;
    if (stubborn && sim.stalled >= SUSPICIOUS_STALL)
        return random_below(&sampling.random, STALLS_IGNORED) == 0;
    return true; // the end of a long turn comes too seldom to be passed over
}

int sampling_choose(Choice choice, int count) {
    if (choice == CHOICE_SPURIOUS)
        return wakes_spuriously && random_below(&sampling.random, 3) == 0;
    if (leaning != EVEN && random_below(&sampling.random, 4) != 0)
        return leaning == LEAN_FIRST ? 0 : count - 1;
    return (int)random_below(&sampling.random, count);
}
