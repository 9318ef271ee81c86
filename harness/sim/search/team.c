// Shares one proof between processes.
//
// Each walks a path of its own. One that has work to spare gives a waiting one a copy of its path,
// down to the highest node that has a branch to try. The nodes of that path become junctions, where
// the processes agree on who takes which branch. Each process comes back up through every node of
// its path, so a branch that it has marked is taken even if all the others have passed by.
//
// A branch's step is asleep in the branches that are taken after it, as with one process. So the
// schedules are the same in number however they are shared out.
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "sim/search/tree.h"

typedef struct Junction {
    int users;
    Actors to_try, claimed;
    bool unpublished; // the latest claim's footprint is not here yet, so its owner claims next
    Footprint footprints[MAX_ACTORS];
    struct Junction *next_free;
} Junction;

typedef struct {
    alignas(64) uint64_t schedules;
    double done;
    bool working;
} Member;

typedef struct {
    int size;
    Member members[MAX_TEAM];
    int waiting; // read without the lock, as is `stopped`
    bool stopped;

    alignas(64) bool locked; // guards all below
    int news;                // counts the changes that a waiting process should look at
    int paths;               // being worked on, or on offer
    bool on_offer, failed;
    Habits habits;
    Tree offer;
    Outcome failure;
    Junction *free_junctions;
    int junctions_used;
    Junction junctions[];
} Team;

static Team *team;
static Member *self;

static size_t bytes_for(int size) {
    return sizeof(Team) + (size_t)(size + 1) * MAX_STEPS * sizeof(Junction);
}

void team_begin(int size) {
    team = shared_memory(bytes_for(size));
    team->size = size;
    team->paths = 1;
    team_join(0);
}

void team_join(int member) {
    self = &team->members[member];
}

void team_end(void) {
    munmap(team, bytes_for(team->size));
    team = nullptr;
}

bool team_exists(void) {
    return team;
}

static void lock(void) {
    while (__atomic_test_and_set(&team->locked, __ATOMIC_ACQUIRE))
        syscall(SYS_sched_yield);
}

static void unlock(void) {
    __atomic_clear(&team->locked, __ATOMIC_RELEASE);
}

static void unlock_with_news(void) {
    team->news++;
    unlock();
    syscall(SYS_futex, &team->news, FUTEX_WAKE, MAX_TEAM);
}

bool team_is_stopped(void) {
    return __atomic_load_n(&team->stopped, __ATOMIC_RELAXED);
}

void team_stop(void) {
    lock();
    team->stopped = true;
    unlock_with_news();
}

void team_report_failure(void) {
    lock();
    if (!team->failed)
        memcpy(&team->failure, outcome, sizeof *outcome);
    team->failed = team->stopped = true;
    unlock_with_news();
}

static uint64_t count_schedules(int from) {
    uint64_t count = 0;
    for (int member = from; member < team->size; member++)
        count += team->members[member].schedules;
    return count;
}

Progress team_progress(void) {
    Progress progress = {count_schedules(0), 1};
    for (const Member *one = team->members; one < team->members + team->size; one++)
        if (one->working && one->done < progress.done)
            progress.done = one->done;
    return progress;
}

Proof team_result(uint64_t *schedules) {
    lock();
    *schedules += count_schedules(1) + team->failed;
    if (team->failed)
        memcpy(outcome, &team->failure, sizeof *outcome);
    Proof proof = team->failed ? PROOF_FAILED : team->paths ? PROOF_TOO_BIG : PROOF_COMPLETE;
    unlock();
    return proof;
}

static bool has_choices_left(const Node *node) {
    for (const Pending *one = tree.choices; one < tree.choices + tree.choice_count; one++)
        if (one->node == node - tree.nodes && one->value + 1 < one->end)
            return true;
    return false;
}

// With the lock held.
static void publish(Node *node) {
    node->junction->footprints[node->actor] = node->any_choice;
    node->junction->unpublished = node->unpublished = false;
}

int team_claim(Node *node) {
    Junction *junction = node->junction;
    Actors left = 0;
    lock();
    junction->to_try |= node->to_try;
    if (!junction->unpublished) {
        EACH_ACTOR(actor, junction->claimed & ~node->asleep)
        tree_put_to_sleep(node, (int)actor, &junction->footprints[actor]);
        left = junction->to_try & ~junction->claimed & ~node->asleep;
    }
    if (left) {
        node->to_try = junction->to_try;
        junction->claimed |= left & -left;
        junction->unpublished = node->unpublished = true;
    } else if (--junction->users == 0) {
        junction->next_free = team->free_junctions;
        team->free_junctions = junction;
    }
    unlock();
    return left ? __builtin_ctzll(left) : -1;
}

static void make_junction(Node *node) {
    Junction *junction = team->free_junctions;
    if (junction)
        team->free_junctions = junction->next_free;
    else
        junction = &team->junctions[team->junctions_used++];
    junction->users = 1;
    junction->to_try = node->to_try;
    junction->claimed = only(node->actor); // those that are finished with are asleep in the copy
    junction->unpublished = node->unpublished = true;
    node->junction = junction;
    if (!has_choices_left(node))
        publish(node);
}

static bool has_branch_to_spare(const Node *node) {
    Actors taken = node->asleep | only(node->actor);
    if (!node->junction)
        return node->to_try & ~taken && !has_choices_left(node);
    return node->to_try & ~taken & ~node->junction->claimed && !node->junction->unpublished;
}

static void copy_path(Tree *to, const Tree *from, int depth) {
    to->depth = depth;
    memcpy(to->nodes, from->nodes, depth * sizeof *to->nodes);
    memcpy(to->sleepers, from->sleepers, from->nodes[depth - 1].sleepers_end * sizeof(Footprint));
    for (to->choice_count = 0;
         to->choice_count < from->choice_count && from->choices[to->choice_count].node < depth;
         to->choice_count++) {
        Pending *choice = &to->choices[to->choice_count];
        *choice = from->choices[to->choice_count];
        choice->end = choice->value + 1;
    }
    for (Node *node = to->nodes; node < to->nodes + depth; node++)
        node->unpublished = false;
}

static void offer_path(void) {
    int depth = 0;
    lock();
    while (depth < tree.depth && !has_branch_to_spare(&tree.nodes[depth]))
        depth++;
    if (team->on_offer || depth++ == tree.depth) {
        unlock();
        return;
    }
    for (Node *node = tree.nodes; node < tree.nodes + depth; node++) {
        if (!node->junction)
            make_junction(node);
        node->junction->users++;
    }
    copy_path(&team->offer, &tree, depth);
    team->habits = habits;
    team->on_offer = true;
    team->paths++;
    team->waiting--;
    unlock_with_news();
}

void team_share(uint64_t schedules, double done) {
    self->schedules += schedules;
    self->done = done;
    self->working = true;
    for (Node *node = tree.nodes; node < tree.nodes + tree.depth && node->junction; node++) {
        if (node->unpublished && !has_choices_left(node)) {
            lock();
            publish(node);
            unlock();
        }
    }
    if (__atomic_load_n(&team->waiting, __ATOMIC_RELAXED) > 0)
        offer_path();
}

bool team_wait_for_path(bool had_one) {
    self->working = false;
    lock();
    team->paths -= had_one;
    team->waiting++;
    while (!team->on_offer && !team->stopped && team->paths > 0) {
        int news = team->news;
        unlock();
        outcome->heartbeat++; // or the supervisor would take it to be stuck
        syscall(SYS_futex, &team->news, FUTEX_WAIT, news, &(struct timespec){0, SECOND_NS / 10});
        lock();
    }
    bool has_path = team->on_offer && !team->stopped;
    if (has_path) {
        copy_path(&tree, &team->offer, team->offer.depth);
        habits = team->habits;
        team->on_offer = false;
    }
    unlock_with_news();
    return has_path;
}
