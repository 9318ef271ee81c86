// The strategies. Each has a file that says which bugs it is good at.
#pragma once

#include "debug/symbols.h"
#include "sim/ready.h"
#include "sim/search/search.h"

// ---- Samplers: each schedule is drawn afresh. ----

extern const Strategy walk_strategy, pct_strategy, pos_strategy, sites_strategy;

typedef struct {
    uint64_t random;
    uint32_t variant; // counts a strategy's uses, so that it can go through its settings
} Sampling;

extern Sampling sampling;

void sampling_begin(void);
int sampling_choose(Choice choice, int count);
bool sampling_stalls(const Actor *current, bool yielding);

// Whether an actor that is `yielding` should now come last.
bool sampling_gives_way(const Actor *actor);

// The actor's next operation and its place, as a number that is the same wherever code is loaded.
static inline uint32_t sampling_site(const Actor *actor) {
    const char *site = actor->site;
    return (symbols_in_program(site) ? 32 * (uint32_t)(site - program_image.code) : 0) + actor->op;
}

// A random number below 2^31 that the actor keeps until its memo is cleared.
static inline uint32_t sampling_priority(Actor *actor) {
    if (!actor->memo)
        actor->memo = random_next(&sampling.random) >> 1 | 1;
    return actor->memo;
}

// Ranks from here up are for actors that have given way. Each call returns a later one, or nearly.
#define LAST_RANKS (UINT64_C(1) << 40)
static inline uint64_t sampling_last_rank(void) {
    return LAST_RANKS + 4 * (uint64_t)sim.steps + random_below(&sampling.random, 16);
}

// Strategy.next for a sampler that ranks each operation as it comes.
static inline Actor *sampling_next(Actor *current, bool yielding, uint64_t (*rank_of)(Actor *)) {
    if (!current)
        return ranked_next(nullptr, 0);
    bool last = UNLIKELY(yielding) && sampling_gives_way(current);
    return ranked_next(current, last ? sampling_last_rank() : rank_of(current));
}

// ---- Following a plan. ----

// Runs one schedule as near to the plan as the program allows, and returns whether it passed.
bool follow(const Plan *plan);

// After following a plan to the letter: how many of its segments and picks made a difference.
typedef struct {
    int segments, picks;
} Needed;
extern Needed *follow_needed;

// ---- Every schedule, up to the order of steps that commute. ----

typedef enum { PROOF_COMPLETE, PROOF_FAILED, PROOF_TOO_BIG } Proof;

// Counts each schedule in the tally before it runs, and takes it off again if it is abandoned.
Proof prove(const ProofLimits *limits, Tally *tally);

// Whether the program has done something new, which ends a proof that took it not to.
bool habits_differ(const Habits *before);
