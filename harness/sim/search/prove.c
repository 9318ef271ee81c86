// Runs every schedule of a program, once for each order of the steps that conflict.
//
// This is dynamic partial-order reduction with source sets and sleep sets (Abdulla, Aronis, Jonsson
// and Sagonas, 2014). After each schedule, every race marks an actor to try at its first step's
// node. Sleep sets see to it that no two complete schedules are equivalent; a run that could only
// repeat one is abandoned, and is not counted. Every value of every choice is tried. Only the
// current path is kept, so memory does not grow with the number of schedules.
//
// Taking a mutex is one step, which can begin only while the mutex is free. A stall is a step of
// the clock's, which conflicts with every other.
//
// Plain memory is not looked at: if two steps share some without order, that is a race, and the
// race detector reports it in whichever order they ran.
#include <string.h>

#include "go.h"
#include "sim/search/tree.h"

Tree tree;
Edge edges[MAX_EDGES];

static int fixed; // nodes below this repeat the last schedule's actor
static int choices_made, edge_count, last_idle;
static int last_step[MAX_ACTORS], next_edges[MAX_ACTORS];
static Node *decided;        // by `stalls`, for `next` to carry out
static Footprint *recording; // the current step's, unless it is known already
static bool too_big, redundant;

// Where steps have left something that later ones may wait for.
static struct {
    const void *place;
    int step;
} contributions[MAX_EDGES];
static int contribution_count;

[[noreturn]] static void give_up(void) {
    too_big = true;
    sim_stop();
}

static void begin(void) {
    tree.depth = choices_made = edge_count = contribution_count = last_idle = 0;
    decided = nullptr;
    recording = nullptr;
    redundant = false;
    memset(last_step, -1, sizeof last_step);
    memset(next_edges, -1, sizeof next_edges);
}

// ---- What the steps do ----

// AddressSanitizer keeps some locals at addresses that differ from one schedule to the next.
static uintptr_t name_of(const void *object) {
    for (int slot = 0; SANITIZER_MOVES_LOCALS && slot < goroutines_used(); slot++) {
        const G *g = goroutine_at(slot);
        MovedFrame moved = fiber_moved_frame(g == sim.current ? nullptr : &g->fiber, object);
        if (moved.frame)
            return scramble(moved.frame) + ((uintptr_t)object - (uintptr_t)moved.begin);
    }
    return (uintptr_t)object;
}

static uintptr_t short_name_of(const void *object) {
    return (Touch){.object = name_of(object)}.object;
}

static void touch(const void *object, TouchMode mode) {
    if (!recording)
        return;
    if (object)
        footprint_add(recording, short_name_of(object), mode);
    else
        recording->everything = true;
}

static void untouch(const void *object) {
    if (recording && recording->count > 0 &&
        recording->touches[recording->count - 1].object == short_name_of(object))
        recording->count--;
}

static void put_next_step_after(const Actor *actor, int step) {
    if (edge_count == MAX_EDGES)
        give_up();
    edges[edge_count] = (Edge){step, next_edges[actor->id]};
    next_edges[actor->id] = edge_count++;
}

static void contribute(const void *place, const Actor *actor) {
    if (contribution_count == MAX_EDGES)
        give_up();
    contributions[contribution_count].place = place;
    contributions[contribution_count++].step = last_step[actor->id];
}

static void depend(const void *place, const Actor *actor, bool on_all) {
    for (int at = contribution_count - 1; at >= 0; at--) {
        if (contributions[at].place != place)
            continue;
        put_next_step_after(actor, contributions[at].step);
        if (!on_all)
            return;
    }
}

static void add(Actor *actor) {
    if (actor->id >= MAX_ACTORS)
        give_up();
    // One that waits for a mutex could have taken it earlier, so the unlock is no cause of its.
    if (!(actor->wants && actor->goroutine->reason == WAIT_MUTEX))
        put_next_step_after(actor, tree.depth - 1);
    bag_add(actor);
}

// ---- Deciding ----

static bool is_locked_out(const Actor *actor) {
    return actor->wants && actor->wants->state;
}

static void inherit_sleepers(Node *node) {
    node->asleep = node->sleepers_end = 0;
    if (node == tree.nodes)
        return;
    const Node *parent = node - 1;
    node->sleepers_end = parent->sleepers_end;
    EACH_ACTOR(actor, parent->asleep) {
        uint16_t sleeper = node->sleepers[actor] = parent->sleepers[actor];
        if (!footprints_conflict(&tree.sleepers[sleeper], &parent->footprint))
            node->asleep |= only((int)actor);
    }
}

static void start_branch(Node *node, int actor) {
    node->actor = actor;
    node->any_choice.count = 0;
    node->any_choice.everything = false;
}

static void open_node(Node *node, const Actor *current, bool yielding, bool may_stall) {
    Actors own = current ? only((int)current->id) : 0;
    Actors runnable = own;
    node->enabled = current && !is_locked_out(current) ? own : 0;
    for (uint32_t i = 0; i < ready.count; i++) {
        const Actor *actor = ready.items[i].actor;
        runnable |= only((int)actor->id);
        node->enabled |= is_locked_out(actor) ? 0 : only((int)actor->id);
    }
    inherit_sleepers(node);
    node->tried = 0;
    node->junction = nullptr;
    node->unpublished = false;
    node->is_attempt = runnable && !node->enabled;
    if (node->is_attempt) { // they have to run, to find that out and park
        node->to_try = 0;
        start_branch(node, __builtin_ctzll(own ? own : runnable));
        return;
    }
    Actors awake = node->enabled & ~node->asleep;
    node->enabled |= may_stall ? only(CLOCK) : 0;
    if (!(node->enabled & ~node->asleep)) { // whatever could follow has been seen
        redundant = true;
        sim_stop();
    }
    Actors preferred = awake & (yielding ? ~own : own);
    start_branch(node, awake ? __builtin_ctzll(preferred ? preferred : awake) : CLOCK);
    node->to_try = may_stall ? node->enabled : only(node->actor);
}

static Node *decide(const Actor *current, bool yielding, bool may_stall) {
    if (tree.depth == MAX_STEPS)
        give_up();
    Node *node = &tree.nodes[tree.depth];
    if (tree.depth >= fixed)
        open_node(node, current, yielding, may_stall);
    return node;
}

static void describe_step(Node *node, const Actor *actor) {
    node->footprint.count = 0;
    node->footprint.everything = !actor;
    node->lock = actor && actor->wants ? short_name_of(actor->wants) : 0;
    node->after_own = last_step[node->actor];
    node->after_edges = next_edges[node->actor];
    node->after_all_below = last_idle;
}

// `actor` is nullptr for the clock.
static void begin_step(Node *node, const Actor *actor) {
    bool is_new = tree.depth >= fixed - 1;
    if (is_new)
        describe_step(node, actor);
    recording = is_new && !node->is_attempt ? &node->footprint : nullptr;
    if (!node->is_attempt) {
        last_step[node->actor] = tree.depth;
        next_edges[node->actor] = -1;
    }
    tree.depth++;
    decided = nullptr;
}

static bool stalls(const Actor *current, bool yielding) {
    decided = decide(current, yielding, true);
    if (decided->actor != CLOCK)
        return false;
    begin_step(decided, nullptr);
    return true;
}

// No later step can come before this moment. But if a stall could have moved the clock as far, the
// steps so far race with that.
static void idle(void) {
    if (sim.stall_left > 0 && stall_is_possible())
        begin_step(decide(nullptr, false, true), nullptr);
    last_idle = tree.depth;
    recording = nullptr;
}

static Actor *next(Actor *current, bool yielding) {
    Node *node = decided ? decided : decide(current, yielding, false);
    bool stays = current && (int)current->id == node->actor;
    int index = stays ? 0 : bag_find(node->actor);
    if (index < 0) // the program did not repeat itself, so it depends on something unseen
        give_up();
    Actor *actor = stays ? current : bag_take(index, current);
    begin_step(node, actor);
    return actor;
}

static int choose(Choice choice, int count) {
    if (choices_made == tree.choice_count) {
        if (tree.choice_count == MAX_CHOICES)
            give_up();
        tree.choices[tree.choice_count++] = (Pending){tree.depth - 1, 0, count, count};
    }
    if (tree.choices[choices_made].count != count)
        give_up();
    return tree.choices[choices_made++].value;
}

// ---- From one schedule to the next ----

// Those who were still waiting for a mutex when the run ended might have taken it first.
static int add_last_attempts(void) {
    int end = tree.depth;
    for (int slot = 0; slot < goroutines_used(); slot++) {
        const G *g = goroutine_at(slot);
        if (!g->alive || !g->actor.wants || (g->parked && !g->actor.runnable))
            continue;
        Node *node = &tree.nodes[end++];
        node->actor = (int)g->actor.id;
        node->is_attempt = true;
        describe_step(node, &g->actor);
    }
    return end;
}

static void learn_from_run(int end) {
    int from = fixed ? fixed - 1 : 0;
    for (Node *node = &tree.nodes[from]; node < &tree.nodes[tree.depth]; node++)
        footprint_merge(&node->any_choice, &node->footprint);
    races_reverse(from, end);
    // A step that ends the process cuts off steps that were never seen, and so never reversed.
    Node *last = &tree.nodes[tree.depth - 1];
    if (last->footprint.everything)
        last->to_try = last->enabled;
}

bool tree_put_to_sleep(Node *node, int actor, const Footprint *footprint) {
    if (node->sleepers_end == MAX_SLEEPERS) {
        too_big = true;
        return false;
    }
    tree.sleepers[node->sleepers_end] = *footprint;
    node->sleepers[actor] = node->sleepers_end++;
    node->asleep |= only(actor);
    node->tried++;
    return true;
}

static int next_actor_at(Node *node) {
    if (node->junction)
        return team_claim(node);
    Actors left = node->to_try & ~node->asleep & ~only(node->actor);
    return left && tree_put_to_sleep(node, node->actor, &node->any_choice) ? __builtin_ctzll(left)
                                                                           : -1;
}

// Sets up the next schedule. Returns false if there is none.
static bool backtrack(void) {
    for (; tree.depth > 0; tree.depth--) {
        fixed = tree.depth;
        for (; tree.choice_count > 0; tree.choice_count--) {
            Pending *choice = &tree.choices[tree.choice_count - 1];
            if (choice->node != tree.depth - 1)
                break;
            if (++choice->value < choice->end)
                return true;
        }
        Node *node = &tree.nodes[tree.depth - 1];
        int actor = next_actor_at(node);
        if (actor >= 0) {
            start_branch(node, actor);
            return true;
        }
    }
    return false;
}

// Roughly how much of the tree has been run. It takes the branches of a node to be equal, though
// the later ones are smaller, and knows only of the branches that races have marked so far.
static double share_done(void) {
    double done = 0;
    double share = 1;
    for (int at = 0, choice = 0; at < tree.depth; at++) {
        const Node *node = &tree.nodes[at];
        int branches = node->tried + __builtin_popcountll(node->to_try & ~node->asleep);
        share /= branches ? branches : 1;
        done += share * node->tried;
        for (; choice < tree.choice_count && tree.choices[choice].node == at; choice++) {
            share /= tree.choices[choice].count;
            done += share * tree.choices[choice].value;
        }
    }
    return done + share;
}

// Being wrong about this costs only the claim to have seen everything.
static bool is_hopeless(const ProofLimits *limits, uint64_t runs, uint64_t work, double done) {
    constexpr int SLACK = 4;
    bool unlimited = limits->schedules == UINT64_MAX;
    return !unlimited && ((double)runs > done * SLACK * (double)limits->schedules ||
                          (double)work > done * SLACK * (double)limits->work);
}

bool habits_differ(const Habits *before) {
    return habits.counts_read != before->counts_read ||
           memcmp(habits.sent_on, before->sent_on, sizeof habits.sent_on) != 0;
}

static int steps_and_attempts;

static void end_run(void) {
    steps_and_attempts = too_big ? 0 : add_last_attempts();
}

// Runs all that is left under the current path.
static Proof run_subtree(const ProofLimits *limits, Tally *tally) {
    constexpr int FORECAST_EVERY = 16;
    static const Strategy strategy = {.name = "prove",
                                      .begin = begin,
                                      .add = add,
                                      .next = next,
                                      .choose = choose,
                                      .stalls = stalls,
                                      .touch = touch,
                                      .untouch = untouch,
                                      .contribute = contribute,
                                      .depend = depend,
                                      .idle = idle,
                                      .end = end_run};
    Habits before = habits;
    uint64_t work = 0;
    double done = 0;
    for (uint64_t runs = 1; runs <= limits->schedules && work < limits->work; runs++) {
        tally->schedules++;
        if (!sim_run(&strategy, STEPS_OF_PROOF, 1))
            return PROOF_FAILED;
        tally->schedules -= redundant;
        tally->abandoned += redundant;
        work += sim_work();
        if (too_big || !sim.recording || sim.incomplete || habits_differ(&before))
            break;
        learn_from_run(steps_and_attempts);
        if (runs % FORECAST_EVERY == 0) {
            done = share_done();
            if (is_hopeless(limits, runs, work, done))
                break;
        }
        if (team_exists()) {
            team_share(!redundant, done);
            if (team_is_stopped())
                break;
        }
        if (!backtrack())
            return too_big ? PROOF_TOO_BIG : PROOF_COMPLETE;
    }
    return PROOF_TOO_BIG;
}

static Proof run_shares(const ProofLimits *limits, Tally *tally, bool has_path) {
    Proof proof = has_path ? run_subtree(limits, tally) : PROOF_COMPLETE;
    for (; proof == PROOF_COMPLETE && team_wait_for_path(has_path); has_path = true)
        proof = backtrack() ? run_subtree(limits, tally) : too_big ? PROOF_TOO_BIG : proof;
    if (proof == PROOF_TOO_BIG)
        team_stop();
    return proof;
}

Proof prove(const ProofLimits *limits, Tally *tally) {
    too_big = false;
    fixed = tree.choice_count = 0;
    if (!team_exists())
        return run_subtree(limits, tally);
    Proof proof = run_shares(limits, tally, true);
    return proof == PROOF_FAILED ? proof : team_result(&tally->schedules);
}

void prove_as_helper(void) {
    run_shares(&(ProofLimits){UINT64_MAX, UINT64_MAX}, &(Tally){0}, false);
}
