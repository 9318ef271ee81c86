// Cuts a failing schedule down to few interruptions, few switches and small choices.
//
// Each edit is tried on runs of segments, long ones first. An edited plan is followed loosely; if
// it fails in the same way and what really ran is simpler, that becomes the plan to edit. Rounds go
// on until one brings nothing. The effort is bounded by counts, so the result is always the same.
#include <string.h>
#include <sys/mman.h>

#include "sim/search/search.h"
#include "sim/search/strategies.h"

constexpr int MOST_WORK = 400000;
constexpr int MOST_PROCESSES = 40;
constexpr int FURTHEST_MOVE = 128;

typedef enum {
    DROP,         // the segments
    LET_RUN,      // each until it blocks
    ZERO_PICKS,   // the first option of each choice
    PULL_FORWARD, // the actor's next segment into this one
    PUSH_BACK,    // this segment into the actor's next
    SWAP,         // with the segment after it
    LATER,        // interrupt some steps later, and let all that follow run
    SOONER,       // interrupt halfway, likewise
    LOWER_PICK,
    EDITS
} Edit;

struct Shrinker {
    Verdict verdict;
    const char *kind;
    const void *site;

    Edit edit;
    int at, span;
    int distance; // for LATER
    bool improved, running, finished;
    uint64_t work;
    int processes;
    Plan best, candidate;
};

static const void *site_of(const Outcome *failure) {
    // Either of two racing accesses may come second.
    return failure->stack.depth && !failure->address ? failure->stack.pc[0] : nullptr;
}

static int length_for(const Shrinker *s) {
    return s->edit == ZERO_PICKS || s->edit == LOWER_PICK ? s->best.pick_count
                                                          : s->best.segment_count;
}

static void start_edit(Shrinker *s, Edit edit) {
    s->edit = edit;
    s->at = 0;
    s->span = edit <= ZERO_PICKS && length_for(s) > 0 ? length_for(s) : 1;
}

Shrinker *shrink_begin(const Outcome *failure) {
    Shrinker *s = shared_memory(sizeof *s);
    s->verdict = failure->verdict;
    s->kind = failure_table[failure->code].kind;
    s->site = site_of(failure);
    plan_copy(&s->best, &failure->plan);
    start_edit(s, DROP);
    return s;
}

static void remove_segments(Plan *plan, int at, int count) {
    plan->segment_count -= count;
    memmove(&plan->segments[at], &plan->segments[at + count],
            (plan->segment_count - at) * sizeof(Segment));
}

static bool merge(Plan *plan, int at, bool forward) {
    for (int later = at + 1; later < plan->segment_count; later++) {
        if (plan->segments[later].actor != plan->segments[at].actor)
            continue;
        plan->segments[forward ? at : later].steps += plan->segments[forward ? later : at].steps;
        remove_segments(plan, forward ? later : at, 1);
        return true;
    }
    return false;
}

static bool move_interruption(Plan *plan, int at, int distance) {
    Segment *segment = &plan->segments[at];
    if (at + 1 == plan->segment_count || !segment[1].interrupts ||
        (!distance && segment->steps == 1))
        return false;
    segment->steps = distance ? segment->steps + distance : segment->steps / 2;
    while (++segment < plan->segments + plan->segment_count)
        segment->steps = UNTIL_IT_BLOCKS;
    return true;
}

// Returns false if the edit would change nothing.
static bool apply(Plan *plan, Edit edit, int at, int end, int distance) {
    bool changed = false;
    switch (edit) {
    case DROP:
        remove_segments(plan, at, end - at);
        return true;
    case LET_RUN:
        for (int i = at; i < end; i++) {
            changed |= i + 1 < plan->segment_count && plan->segments[i + 1].interrupts;
            plan->segments[i].steps = UNTIL_IT_BLOCKS;
        }
        return changed;
    case ZERO_PICKS:
        for (int i = at; i < end; i++) {
            changed |= plan->picks[i].value != 0;
            plan->picks[i].value = 0;
        }
        return changed;
    case LATER:
    case SOONER:
        return move_interruption(plan, at, edit == LATER ? distance : 0);
    case LOWER_PICK:
        return plan->picks[at].value-- > 1;
    case SWAP: {
        if (end == plan->segment_count)
            return false;
        Segment first = plan->segments[at];
        plan->segments[at] = plan->segments[end];
        plan->segments[end] = first;
        return true;
    }
    default:
        return merge(plan, at, edit == PULL_FORWARD);
    }
}

static bool next_candidate(Shrinker *s) {
    for (;;) {
        if (s->at < length_for(s)) {
            int at = s->at;
            s->at = at + s->span < length_for(s) ? at + s->span : length_for(s);
            plan_copy(&s->candidate, &s->best);
            s->work += s->best.segment_count / 16;
            if (!apply(&s->candidate, s->edit, at, s->at, s->distance + 1)) {
                s->distance = 0;
                continue;
            }
            // An interruption inside a lock starts a convoy, which only a far move gets rid of.
            if (s->edit == LATER)
                s->distance = (s->distance + 1) % FURTHEST_MOVE;
            if (s->edit == LATER && s->distance != 0)
                s->at = at;
            return true;
        } else if (s->span > 1) {
            s->span = (s->span + 1) / 2;
            s->at = 0;
        } else if (s->edit + 1 < EDITS) {
            start_edit(s, s->edit + 1);
        } else if (s->improved) {
            s->improved = false;
            start_edit(s, DROP);
        } else {
            return false;
        }
    }
}

// What a reader has to follow: an interruption is the hardest, then a switch, then a step.
static uint64_t cost(const Plan *plan) {
    uint64_t total = 0;
    for (const Segment *one = plan->segments; one < plan->segments + plan->segment_count; one++)
        total += 32 + (one->interrupts ? 64 : 0) + 2 * (uint64_t)one->steps;
    for (const Pick *pick = plan->picks; pick < plan->picks + plan->pick_count; pick++)
        total += pick->value;
    return total;
}

static void judge(Shrinker *s) {
    s->running = false;
    if (outcome->verdict == VERDICT_PASS) {
        s->work += sim_work();
        return;
    }
    s->work += outcome->work;
    if (outcome->verdict != s->verdict || strcmp(failure_table[outcome->code].kind, s->kind) != 0 ||
        site_of(outcome) != s->site || cost(&outcome->plan) >= cost(&s->best))
        return;
    plan_copy(&s->best, &outcome->plan);
    s->improved = true;
    s->at = s->at > s->span ? s->at - s->span : 0; // the same place holds new segments now
}

void shrink_continue(Shrinker *s) {
    if (s->running)
        judge(s);
    if (++s->processes <= MOST_PROCESSES) {
        while (s->work < MOST_WORK && next_candidate(s)) {
            s->running = true;
            follow(&s->candidate);
            judge(s);
        }
    }
    s->finished = true;
}

bool shrink_finished(const Shrinker *s) {
    return s->finished;
}

Plan *shrink_result(Shrinker *s) {
    return &s->best;
}

void shrink_end(Shrinker *s) {
    munmap(s, sizeof *s);
}
