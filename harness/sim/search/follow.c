// Follows a plan. A recorded plan is repeated exactly. An edited one may ask for the impossible,
// and those parts are skipped. Where the plan is silent nobody is interrupted, actors take turns by
// id, nobody is held up, and every choice is 0.
#include <string.h>

#include "sim/search/strategies.h"

static Needed unshared;
Needed *follow_needed = &unshared;

static const Plan *plan;
static int segment;
static uint32_t steps_taken; // in that segment
static bool pick_used[HORIZON + 1];
static int first_unused_pick;

static void begin(void) {
    segment = first_unused_pick = 0;
    steps_taken = 0;
    memset(pick_used, 0, plan->pick_count);
    *follow_needed = (Needed){0};
}

constexpr int STAY = -1;
constexpr int NOBODY = -2;
constexpr int STALL = -3;

static int by_default(const Actor *current, bool yielding) {
    if (current && (!yielding || ready.count == 0))
        return STAY;
    uint32_t last = sim.last ? sim.last->id : 0;
    uint32_t best = 0;
    for (uint32_t i = 1; i < ready.count; i++)
        if (ready.items[i].actor->id - last - 1 < ready.items[best].actor->id - last - 1)
            best = i;
    return (int)best;
}

// Moves on to the segment that can make the next step.
static int by_plan(const Actor *current, bool yielding, bool may_stall) {
    for (; segment < plan->segment_count; segment++, steps_taken = 0) {
        Segment wanted = plan->segments[segment];
        if (wanted.actor == 0 && may_stall && steps_taken == 0)
            return STALL;
        bool stays = current && current->id == wanted.actor;
        if (steps_taken >= wanted.steps ||
            (wanted.steps == UNTIL_IT_BLOCKS && steps_taken > 0 && (!stays || yielding)))
            continue;
        int index = stays ? STAY : bag_find(wanted.actor);
        if (stays || index >= 0)
            return index;
    }
    return NOBODY;
}

static bool stalls(const Actor *current, bool yielding) {
    if (by_plan(current, yielding, true) != STALL)
        return false;
    steps_taken++;
    follow_needed->segments = segment + 1;
    return true;
}

static Actor *next(Actor *current, bool yielding) {
    int usual = by_default(current, yielding);
    int index = by_plan(current, yielding, false);
    steps_taken++;
    if (index == NOBODY)
        index = usual;
    else if (index != usual)
        follow_needed->segments = segment + 1;
    return index == STAY ? current : bag_take(index, current);
}

// Each actor has its own picks, so that moving its steps about leaves its choices as they were.
static int choose(Choice choice, int count) {
    while (first_unused_pick < plan->pick_count && pick_used[first_unused_pick])
        first_unused_pick++;
    for (int i = first_unused_pick; i < plan->pick_count; i++) {
        if (pick_used[i] || plan->picks[i].actor != sim.last->id)
            continue;
        pick_used[i] = true;
        int value = plan->picks[i].value < (uint32_t)count ? (int)plan->picks[i].value : 0;
        if (value != 0 && i >= follow_needed->picks)
            follow_needed->picks = i + 1;
        return value;
    }
    return 0;
}

bool follow(const Plan *to_follow) {
    static const Strategy strategy = {.name = "follow",
                                      .begin = begin,
                                      .add = bag_add,
                                      .next = next,
                                      .choose = choose,
                                      .stalls = stalls};
    plan = to_follow;
    return sim_run(&strategy, plan->stepping, plan->seed);
}
