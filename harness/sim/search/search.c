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
constexpr int BEFORE_PROVING = 100;

static int find_sampler(const char *name) {
    for (int i = 0; name && i < SAMPLERS; i++)
        if (strcmp(samplers[i]->name, name) == 0)
            return i;
    return -1;
}

bool search_knows(const char *strategy) {
    return find_sampler(strategy) >= 0;
}

typedef struct {
    uint64_t index, work;
    uint32_t uses[SAMPLERS];
} Sampled;

// Goes on until `until` schedules have been sampled, and returns whether they all passed.
static bool sample(const Budget *budget, uint64_t until, Sampled *so_far, Tally *tally) {
    int only = find_sampler(budget->strategy);
    Stepping stepping = budget->as_format_1 ? STEPS_OF_FORMAT_1 : STEPS_OF_SAMPLING;
    for (; so_far->index < until && so_far->index < budget->schedules; so_far->index++) {
        tally->cut_short = so_far->work >= budget->work;
        if (tally->cut_short)
            break;
        int turn = only >= 0 ? only : turns[so_far->index % (sizeof turns / sizeof *turns)];
        sampling.random = scramble(scramble(budget->seed) + so_far->index);
        sampling.variant = so_far->uses[turn]++;
        tally->strategy = samplers[turn]->name;
        tally->schedules++;
        if (!sim_run(samplers[turn], stepping, random_next(&sampling.random)))
            return false;
        tally->steps += sim.steps;
        so_far->work += sim_work();
    }
    return true;
}

static Proof try_to_prove(const Budget *budget, Tally *tally) {
    uint64_t sampled = tally->schedules;
    tally->strategy = "prove";
    Proof proof = PROOF_TOO_BIG;
    Habits before;
    do {
        before = habits;
        tally->schedules = sampled;
        proof = prove(&budget->proof, tally);
    } while (proof == PROOF_TOO_BIG && habits_differ(&before) && !team_exists());
    tally->exhausted = proof == PROOF_COMPLETE;
    if (tally->exhausted) {
        tally->schedules -= sampled;
        tally->cut_short = false;
    }
    // An unfinished proof has varied only the last steps, so it does not use up the budget.
    if (proof == PROOF_TOO_BIG)
        tally->schedules = sampled;
    return proof;
}

bool search(const Budget *budget, Tally *tally) {
    Sampled so_far = {0};
    if (!sample(budget, BEFORE_PROVING, &so_far, tally))
        return false;
    bool insists = budget->proof.schedules == UINT64_MAX;
    if (budget->proof.schedules > 0 && !budget->strategy && (insists || !tally->cut_short)) {
        Proof proof = try_to_prove(budget, tally);
        if (proof != PROOF_TOO_BIG)
            return proof == PROOF_COMPLETE;
    }
    return sample(budget, UINT64_MAX, &so_far, tally);
}
