// Finds the pairs of steps that conflict and could have come in the other order.
//
// A step happens after its actor's previous one, after those that woke it or gave it a value, and
// after the earlier steps that it conflicts with. A vector clock holds that. Two conflicting steps
// race if nothing but their conflict orders them. The touches of each object form a chain, so a
// step finds its races without looking at the rest of the schedule.
#include <string.h>

#include "sim/search/tree.h"

constexpr int MAX_LINKS = MAX_STEPS * MAX_TOUCHES;
constexpr int TABLE = 1 << 17;
static_assert(TABLE > MAX_LINKS);

// One touch of an object.
typedef struct {
    int step, previous;
    TouchMode mode;
    int taken_at; // the step that had locked the object when this one came, or -1
} Link;

typedef struct {
    uint64_t generation;
    uintptr_t object;
    int latest, taken_at;
} Chain;

static Link links[MAX_LINKS];
static Chain chains[TABLE];
static int link_count;
static uint64_t generation;
static int last_of[MAX_ACTORS], last_of_everything;
static Actors actors;
static int width; // of the clocks, in actors

static Chain *chain_of(uintptr_t object) {
    size_t at = object * GOLDEN_RATIO >> 47;
    while (chains[at].generation == generation && chains[at].object != object)
        at = (at + 1) % TABLE;
    if (chains[at].generation != generation)
        chains[at] = (Chain){generation, object, -1, -1};
    return &chains[at];
}

static void link_step(int step) {
    const Node *node = &tree.nodes[step];
    actors |= only(node->actor);
    last_of[node->actor] = step;
    if (node->footprint.everything)
        last_of_everything = step;
    for (int i = 0; i < node->footprint.count; i++) {
        Touch touch = node->footprint.touches[i];
        Chain *chain = chain_of(touch.object);
        links[link_count] = (Link){step, chain->latest, touch.mode, chain->taken_at};
        chain->latest = link_count++;
        if (touch.mode >= TOUCH_LOCK)
            chain->taken_at = touch.mode == TOUCH_LOCK ? step : -1;
    }
}

static bool comes_after(const Node *node, int step) {
    return step < node->after_all_below || node->clock[tree.nodes[step].actor] > step;
}

static void put_after(Node *node, int step) {
    if (step < 0)
        return;
    const uint16_t *restrict theirs = tree.nodes[step].clock;
    uint16_t *restrict own = node->clock;
    for (int block = 0; block < width; block += 8)
        for (int actor = block; actor < block + 8; actor++)
            own[actor] = own[actor] > theirs[actor] ? own[actor] : theirs[actor];
}

// Makes sure that some schedule puts step `second` before step `first`. The steps in between that
// do not depend on `first` move ahead of it too, and any of them that waits for none can lead.
static void reverse(int first, int second) {
    Node *node = &tree.nodes[first];
    int first_moved[MAX_ACTORS];
    Actors moved = 0;
    Actors leaders = 0;
    for (int step = first + 1; step <= second; step++) {
        const Node *later = &tree.nodes[step];
        if (moved & only(later->actor) ||
            (step != second && (later->is_attempt || comes_after(later, first))))
            continue;
        bool waits = false;
        EACH_ACTOR(other, moved)
        waits |= later->clock[other] > first_moved[other];
        if (!waits && (node->to_try | node->asleep) & only(later->actor))
            return;
        leaders |= waits ? 0 : only(later->actor);
        moved |= only(later->actor);
        first_moved[later->actor] = step;
    }
    Actors able = leaders & node->enabled;
    if (able & only(tree.nodes[second].actor))
        able = only(tree.nodes[second].actor);
    // Whoever cannot run there waits for a lock, and a race for that lock will get it its turn.
    node->to_try |= able & -able;
}

static int rivals[MAX_LINKS];
static int rival_count;

// Keeps them latest first.
static void add_rival(const Node *node, int step) {
    if (step < 0 || comes_after(node, step))
        return;
    int at = rival_count++;
    for (; at > 0 && rivals[at - 1] < step; at--)
        rivals[at] = rivals[at - 1];
    rivals[at] = step;
}

// A write comes after all earlier touches, so none before it can be in a race.
static void add_rivals_for(const Node *node, Touch touch) {
    for (int at = chain_of(touch.object)->latest; at >= 0; at = links[at].previous) {
        if (modes_conflict(links[at].mode, touch.mode))
            add_rival(node, links[at].step);
        if (links[at].mode >= TOUCH_WRITE || links[at].step < node->after_all_below)
            break;
    }
}

// Taking a lock cannot come before what was done while it was held, such as the unlock. It races
// with the last taking instead. Returns that step if so, or -1.
static int wait_for_lock(Node *node) {
    const Chain *chain = chain_of(node->lock);
    if (chain->latest < 0)
        return -1;
    const Link *latest = &links[chain->latest];
    int taking = node->is_attempt ? chain->taken_at : latest->taken_at;
    if (taking < 0)
        return -1;
    bool races = !comes_after(node, taking);
    if (!node->is_attempt)
        put_after(node, latest->step);
    return races ? taking : -1;
}

static void examine(int step) {
    Node *node = &tree.nodes[step];
    memset(node->clock, 0, sizeof node->clock);
    put_after(node, node->after_own);
    for (int edge = node->after_edges; edge >= 0; edge = edges[edge].next)
        put_after(node, edges[edge].step);
    int taking = node->lock ? wait_for_lock(node) : -1;

    rival_count = 0;
    add_rival(node, last_of_everything);
    if (node->footprint.everything)
        EACH_ACTOR(actor, actors)
    add_rival(node, last_of[actor]);
    for (int i = 0; i < node->footprint.count; i++)
        add_rivals_for(node, node->footprint.touches[i]);
    for (int i = 0; i < rival_count; i++) {
        if (comes_after(node, rivals[i]))
            continue;
        if (!node->is_attempt)
            reverse(rivals[i], step);
        put_after(node, rivals[i]);
    }
    if (taking >= 0)
        reverse(taking, step);
    node->clock[node->actor] = step + 1;
}

void races_reverse(int from, int to) {
    generation++;
    link_count = 0;
    actors = 0;
    last_of_everything = -1;
    width = (int)sim.actors < MAX_ACTORS ? (int)sim.actors + 1 : MAX_ACTORS;
    for (int step = 0; step < to; step++) {
        if (step >= from)
            examine(step);
        if (!tree.nodes[step].is_attempt)
            link_step(step);
    }
}
