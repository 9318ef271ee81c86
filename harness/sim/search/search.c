// The portfolio. The samplers take turns. Early on, an attempt is made to run every schedule; a
// program too big for that gets the rest of the budget from the samplers.
#include "sim/search/search.h"

#include <string.h>

#include "sim/search/strategies.h"

static const Strategy *const samplers[] = {&walk_strategy, &pct_strategy, &pos_strategy,
                                           &sites_strategy};
enum { WALK, PCT, POS, SITES, SAMPLERS };

// docs/reference/search.md has the measurements behind the shares.
static const int turns[] = {WALK,  SITES, POS,   PCT, SITES, POS,   SITES, POS,
                            SITES, POS,   SITES, PCT, POS,   SITES, POS,   SITES};

// The race detector remembers only four accesses to a word, so it gets several looks at even the
// smallest program.
constexpr int BEFORE_ENUMERATING = 100;

// An attempt to enumerate gets about this many schedules, and a little more from a large budget.
constexpr int ENUMERATED = 1000;

static int find_sampler(const char *name) {
    for (int i = 0; name && i < SAMPLERS; i++)
        if (strcmp(samplers[i]->name, name) == 0)
            return i;
    return -1;
}

bool search_knows(const char *strategy) {
    return find_sampler(strategy) >= 0;
}

// Returns whether the search is over.
static bool try_to_enumerate(const Budget *budget, uint64_t work_each, Tally *tally) {
    uint64_t sampled = tally->schedules;
    uint64_t affordable = budget->work / work_each;
    if (affordable > budget->schedules)
        affordable = budget->schedules;
    uint64_t most = ENUMERATED + affordable / 32;
    if (most > affordable / 2)
        most = affordable / 2;
    tally->strategy = "enumerate";
    Enumeration result = enumerate(most, true, &tally->schedules);
    tally->exhausted = result == ENUMERATION_COMPLETE;
    if (tally->exhausted)
        tally->schedules -= sampled;
    // An unfinished enumeration has varied only the last steps, so it does not use up the budget.
    if (result == ENUMERATION_TOO_BIG)
        tally->schedules = sampled;
    return result != ENUMERATION_TOO_BIG;
}

bool search(const Budget *budget, Tally *tally) {
    uint32_t uses[SAMPLERS] = {0};
    int only = find_sampler(budget->strategy);
    uint64_t work = 0;
    for (uint64_t index = 0; index < budget->schedules && work < budget->work; index++) {
        if (index == BEFORE_ENUMERATING && only < 0 &&
            try_to_enumerate(budget, work / index, tally))
            return tally->exhausted;
        int turn = only >= 0 ? only : turns[index % (sizeof turns / sizeof *turns)];
        sampling.random = scramble(scramble(budget->seed) + index);
        sampling.variant = uses[turn]++;
        tally->strategy = samplers[turn]->name;
        tally->schedules++;
        if (!sim_run(samplers[turn], random_next(&sampling.random)))
            return false;
        tally->steps += sim.steps;
        work += sim_work();
    }
    return true;
}
