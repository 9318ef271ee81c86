// Looking for a failing schedule, and cutting one down.
#pragma once

#include "sim/outcome.h"

typedef struct {
    uint64_t seed;
    uint64_t schedules;
    uint64_t work;        // stop early after this much; see sim_work
    const char *strategy; // use only this sampler, or nullptr for the portfolio
} Budget;

// Kept up to date as the search goes, since a failure may end the process.
typedef struct {
    uint64_t schedules, steps;
    bool exhausted;       // every schedule was run, and `schedules` is how many there are
    const char *strategy; // of the latest schedule
} Tally;

bool search_knows(const char *strategy);

// Returns whether every schedule passed.
bool search(const Budget *budget, Tally *tally);

// ---- shrink.c ----

typedef struct Shrinker Shrinker;

// Its state is in shared memory, so that another process can go on where one has ended.
Shrinker *shrink_begin(const Outcome *failure);

// Tries simpler plans. If a failure ends the process, call it again in a new one.
void shrink_continue(Shrinker *shrinker);
bool shrink_finished(const Shrinker *shrinker);
Plan *shrink_result(Shrinker *shrinker);
void shrink_end(Shrinker *shrinker);
