// The state of the partial-order reduction: one path through the tree of schedules.
//
// prove.c walks the tree, races.c finds the branches that are worth taking, and team.c shares them
// between processes.
#pragma once

#include "sim/search/strategies.h"

constexpr int MAX_STEPS = 4096;
constexpr int MAX_CHOICES = 1024;
constexpr int MAX_SLEEPERS = 8192; // footprints, along one path
constexpr int MAX_TOUCHES = 23;
constexpr int MAX_EDGES = 4 * MAX_STEPS;

// An actor's number is its id. Number 0 is the clock, whose step is a stall.
constexpr int MAX_ACTORS = 64;
constexpr int CLOCK = 0;
typedef uint64_t Actors;

static inline Actors only(int actor) {
    return UINT64_C(1) << actor;
}

#define EACH_ACTOR(actor, set)                                                                     \
    for (Actors rest = (set), actor; rest && (actor = __builtin_ctzll(rest), true);                \
         rest &= rest - 1)

typedef struct {
    uint64_t object : 56, mode : 8;
} Touch;

// What a step used. Two steps whose footprints do not conflict give the same state in either order.
typedef struct {
    int count;
    bool everything;
    Touch touches[MAX_TOUCHES];
} Footprint;

static inline bool modes_conflict(TouchMode a, TouchMode b) {
    return a != b || a >= TOUCH_WRITE;
}

void footprint_add(Footprint *footprint, uintptr_t object, TouchMode mode);
void footprint_merge(Footprint *into, const Footprint *from);
bool footprints_conflict(const Footprint *a, const Footprint *b);

// A decision, and the step that follows it in the current schedule.
typedef struct {
    Actors enabled, to_try;
    Actors asleep; // all that can follow their next steps from here has been run
    int tried;     // actors that are finished with
    int sleepers_end;
    uint16_t sleepers[MAX_ACTORS]; // the footprints of those steps, as indexes into the tree's
    struct Junction *junction;     // if other processes pass through this node too
    bool unpublished;              // they do not yet know its step's footprint

    int actor;
    bool is_attempt;     // not a step: the actor found its lock taken, and that changed nothing
    uintptr_t lock;      // that the step could not begin without, or 0
    int after_own;       // the actor's previous step, or -1
    int after_edges;     // the first of a list of other steps that it cannot come before, or -1
    int after_all_below; // nor can it come before any step below this one
    Footprint footprint;
    Footprint any_choice; // over all the ways in which the step's choices have fallen

    // For each actor, one more than the latest of its steps that happens before this one.
    uint16_t clock[MAX_ACTORS];
} Node;

typedef struct {
    int node, value, count;
    int end; // of the values that are this process's to try
} Pending;

typedef struct {
    int depth;
    int choice_count;
    Pending choices[MAX_CHOICES];
    Footprint sleepers[MAX_SLEEPERS];
    Node nodes[MAX_STEPS + MAX_ACTORS];
} Tree;

typedef struct {
    int step, next;
} Edge;

extern Tree tree;
extern Edge edges[MAX_EDGES];

// Records that the actor's step from this node needs no more trying. False if there is no room.
bool tree_put_to_sleep(Node *node, int actor, const Footprint *footprint);

// ---- races.c ----

// Adds to the nodes' `to_try`, for the races of the steps from `from` up to `to`.
void races_reverse(int from, int to);

// ---- team.c ----

bool team_is_stopped(void);

// After each run: says what this process has done, and gives work to any other that has none.
void team_share(uint64_t schedules, double done);

// Chooses the actor to try next at a shared node, or returns -1 and gives the node up.
int team_claim(Node *node);

// Waits for a path to work on, and returns false when the work is over.
bool team_wait_for_path(bool had_one);

// After that, adds the others' schedules. If one has failed, its outcome becomes this process's.
Proof team_result(uint64_t *schedules);
