// Looking for a failing schedule, and cutting one down.
#pragma once

#include "sim/outcome.h"

// How far an attempt to run every schedule may go. With UINT64_MAX it goes on to the end.
typedef struct {
    uint64_t schedules, work;
} ProofLimits;

typedef struct {
    uint64_t seed;
    uint64_t schedules;
    uint64_t work;        // stop early after this much; see sim_work
    const char *strategy; // use only this sampler, or nullptr for the portfolio
    ProofLimits proof;
    bool as_format_1; // sample as the search of such a token did
} Budget;

// Kept up to date as the search goes, since a failure may end the process.
typedef struct {
    uint64_t schedules, steps;
    bool exhausted;       // every schedule was run, and `schedules` is how many there are
    bool cut_short;       // the budget's work ran out before its schedules did
    uint64_t abandoned;   // runs of a proof that could only have repeated a schedule
    const char *strategy; // of the latest schedule
} Tally;

bool search_knows(const char *strategy);

// Returns whether every schedule passed.
bool search(const Budget *budget, Tally *tally);

// ---- team.c ----

constexpr int MAX_TEAM = 256;

// Between these, a proof is shared with processes that are forked in the meantime. Each of those
// joins as a member from 1 up, runs prove_as_helper, and reports its outcome if that is a failure.
void team_begin(int size);
void team_end(void);
bool team_exists(void);
void team_join(int member);
void prove_as_helper(void);
void team_report_failure(void);
void team_stop(void);

typedef struct {
    uint64_t schedules;
    double done; // a rough share of the whole
} Progress;

Progress team_progress(void);

// ---- shrink.c ----

typedef struct Shrinker Shrinker;

// Its state is in shared memory, so that another process can go on where one has ended.
Shrinker *shrink_begin(const Outcome *failure);

// Tries simpler plans. If a failure ends the process, call it again in a new one.
void shrink_continue(Shrinker *shrinker);
bool shrink_finished(const Shrinker *shrinker);
Plan *shrink_result(Shrinker *shrinker);
void shrink_end(Shrinker *shrinker);
