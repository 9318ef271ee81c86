// The strategies. Each has a file that says which bugs it is good at.
#pragma once

#include "sim/random.h"
#include "sim/search/ready.h"

// ---- Samplers: each schedule is drawn afresh. ----

extern const Strategy walk_strategy, pct_strategy, pos_strategy, sites_strategy, surw_strategy;

typedef struct {
    uint64_t random;
    uint32_t length;  // steps of the schedule before this one: a guess at this one's
    uint32_t variant; // counts a strategy's uses, so that it can go through its settings
} Sampling;

extern Sampling sampling;

void sampling_begin(void);
int sampling_choose(Choice choice, int count);

// Ranks from here up are for actors that have given way. Each call returns a later one, or nearly.
#define LAST_RANKS (UINT64_C(1) << 40)
static inline uint64_t sampling_last_rank(void) {
    return LAST_RANKS + 4 * (uint64_t)sim.steps + random_below(&sampling.random, 16);
}

// ---- What every schedule falls back on when it is long or is spinning. ----

extern const Strategy fair_strategy;
void fair_take_over(uint32_t seed);

// ---- Following a plan. ----

// Runs one schedule as near to the plan as the program allows, and returns whether it passed.
bool follow(const Plan *plan);

// After following a plan to the letter: how many of its segments and picks made a difference.
typedef struct {
    int segments, picks;
} Needed;
extern Needed *follow_needed;

// ---- Every schedule, up to the order of steps that commute. ----

typedef enum { ENUMERATION_COMPLETE, ENUMERATION_FAILED, ENUMERATION_TOO_BIG } Enumeration;

// Adds each schedule to *count before it runs. Without `reduce`, every order is tried.
Enumeration enumerate(uint64_t most, bool reduce, uint64_t *count);
