// Runs every schedule of a small program, once for each order of the steps that conflict.
//
// This is source-set dynamic partial-order reduction with sleep sets (Abdulla, Aronis, Jonsson and
// Sagonas, 2014). Two steps conflict if one writes an object that the other touches. After each
// schedule, every pair of conflicting steps that could have come in the other order marks an actor
// to try at the first one's node. Every value of every choice is tried.
//
// Plain memory is not looked at: if two steps share some without order, that is a race, and the
// race detector reports it in whichever order they ran.
#include <string.h>

#include "sim/search/strategies.h"

constexpr int MAX_STEPS = 256;
constexpr int MAX_ACTORS = 64;
constexpr int MAX_CHOICES = 256;
constexpr int OBJECT_BITS = 63;
constexpr int OBJECT_TABLE = 1024;

typedef uint64_t Actors; // bit id - 1

// Objects, by bit. Every step reads the top bit, so a step that writes it conflicts with all.
typedef struct {
    uint64_t reads, writes;
} Footprint;
#define EVERYTHING (UINT64_C(1) << OBJECT_BITS)

typedef struct {
    uint64_t words[MAX_STEPS / 64];
} Steps;

// A decision, and the step that follows it in the current schedule.
typedef struct {
    Actors enabled, to_try, asleep;
    int tried;                      // actors that are finished with
    Footprint sleepers[MAX_ACTORS]; // what the next step of each sleeping actor would touch

    int actor;
    Footprint footprint;
    Footprint any_choice;       // over all the ways in which the step's choices have fallen
    int after_own, after_waker; // steps that it cannot come before, or -1
    int after_all_below;        // it cannot come before any step below this one either
    Steps earlier;              // all that happen before it
} Node;

static Node nodes[MAX_STEPS];
static int depth, fixed; // nodes below `fixed` repeat the last schedule's actor

static struct {
    int node, value, count;
} choices[MAX_CHOICES];
static int choice_count, choices_made;

static int last_step[MAX_ACTORS], woken_by[MAX_ACTORS], last_idle;
static bool reducing, too_big, redundant;

static const void *objects[OBJECT_TABLE];
static uint8_t object_bits[OBJECT_TABLE];
static int object_count;

static Actors only(int actor) {
    return UINT64_C(1) << actor;
}

// Objects share bits once there are too many, which adds conflicts and so loses no schedule.
static uint64_t bit_of(const void *object) {
    uint64_t at = scramble((uintptr_t)object) % OBJECT_TABLE;
    while (objects[at] && objects[at] != object)
        at = (at + 1) % OBJECT_TABLE;
    if (!objects[at]) {
        if (object_count == OBJECT_TABLE / 2)
            return UINT64_C(1);
        objects[at] = object;
        object_bits[at] = object_count++ % OBJECT_BITS;
    }
    return UINT64_C(1) << object_bits[at];
}

static bool conflict(Footprint a, Footprint b) {
    return (a.writes & (b.reads | b.writes)) || (b.writes & a.reads);
}

[[noreturn]] static void give_up(void) {
    too_big = true;
    sim_stop();
}

static void begin(void) {
    depth = choices_made = last_idle = 0;
    redundant = false;
    memset(last_step, -1, sizeof last_step);
}

static void add(Actor *actor) {
    if (actor->id > MAX_ACTORS)
        give_up();
    woken_by[actor->id - 1] = depth - 1;
    bag_add(actor);
}

static void idle(void) {
    last_idle = depth;
}

static void touch(const void *object, bool write) {
    Footprint *footprint = &nodes[depth - 1].footprint;
    *(write ? &footprint->writes : &footprint->reads) |= object ? bit_of(object) : EVERYTHING;
}

static void open_node(Node *node, const Actor *current, bool yielding) {
    Actors own = current ? only((int)current->id - 1) : 0;
    node->enabled = own;
    for (uint32_t i = 0; i < ready.count; i++)
        node->enabled |= only((int)ready.items[i].actor->id - 1);

    node->asleep = node->tried = 0;
    for (Actors rest = depth ? node[-1].asleep : 0; rest; rest &= rest - 1) {
        int actor = __builtin_ctzll(rest);
        if (!conflict(node[-1].sleepers[actor], node[-1].footprint)) {
            node->asleep |= only(actor);
            node->sleepers[actor] = node[-1].sleepers[actor];
        }
    }
    Actors awake = node->enabled & ~node->asleep;
    if (!awake) { // whatever could follow has been seen
        redundant = true;
        sim_stop();
    }
    Actors preferred = awake & (yielding ? ~own : own);
    node->actor = __builtin_ctzll(preferred ? preferred : awake);
    node->to_try = reducing ? only(node->actor) : node->enabled;
    node->any_choice = (Footprint){0};
}

static Actor *next(Actor *current, bool yielding) {
    if (depth == MAX_STEPS)
        give_up();
    Node *node = &nodes[depth];
    if (depth >= fixed)
        open_node(node, current, yielding);
    bool stays = current && (int)current->id == node->actor + 1;
    int index = stays ? 0 : bag_find(node->actor + 1);
    if (index < 0) // the program did not repeat itself, so it depends on something unseen
        give_up();

    node->footprint = (Footprint){EVERYTHING, reducing ? 0 : EVERYTHING};
    node->after_own = last_step[node->actor];
    node->after_waker = woken_by[node->actor];
    node->after_all_below = last_idle;
    last_step[node->actor] = depth++;
    return stays ? current : bag_take(index, current);
}

static int choose(Choice choice, int count) {
    if (choices_made == choice_count) {
        if (choice_count == MAX_CHOICES)
            give_up();
        choices[choice_count].node = depth - 1;
        choices[choice_count].value = 0;
        choices[choice_count++].count = count;
    }
    if (choices[choices_made].count != count)
        give_up();
    return choices[choices_made++].value;
}

static bool has(const Steps *steps, int step) {
    return steps->words[step / 64] >> (step & 63) & 1;
}

static void include(Steps *steps, int step) {
    steps->words[step / 64] |= UINT64_C(1) << step % 64;
}

static void come_after(Node *node, int step) {
    if (step < 0)
        return;
    for (int word = 0; word < MAX_STEPS / 64; word++)
        node->earlier.words[word] |= nodes[step].earlier.words[word];
    include(&node->earlier, step);
}

// Makes sure that some schedule puts step `second` before step `first`. The steps in between that
// do not depend on `first` move ahead of it too, and any of them that waits for none can lead.
static void reverse(int first, int second) {
    Steps moved = {0};
    Actors leaders = 0;
    for (int step = first + 1; step <= second; step++) {
        if (step != second && has(&nodes[step].earlier, first))
            continue;
        uint64_t waits = 0;
        for (int word = 0; word < MAX_STEPS / 64; word++)
            waits |= nodes[step].earlier.words[word] & moved.words[word];
        if (!waits)
            leaders |= only(nodes[step].actor);
        include(&moved, step);
    }
    if (!(leaders & nodes[first].to_try))
        nodes[first].to_try |= leaders & -leaders;
}

static void find_reversals(int from) {
    for (int second = from; second < depth; second++) {
        Node *node = &nodes[second];
        node->earlier = (Steps){0};
        for (int step = 0; step < node->after_all_below; step++)
            include(&node->earlier, step);
        come_after(node, node->after_own);
        come_after(node, node->after_waker);
        for (int first = second - 1; first >= node->after_all_below; first--) {
            if (has(&node->earlier, first) || !conflict(nodes[first].footprint, node->footprint))
                continue;
            reverse(first, second);
            come_after(node, first);
        }
    }
    // A step that ends the process cuts off steps that were never seen, and so never reversed.
    if (depth > 0 && (nodes[depth - 1].footprint.writes & EVERYTHING))
        nodes[depth - 1].to_try = nodes[depth - 1].enabled;
}

// Sets up the next schedule. Returns false if there is none.
static bool backtrack(void) {
    for (; depth > 0; depth--) {
        Node *node = &nodes[depth - 1];
        fixed = depth;
        node->any_choice.reads |= node->footprint.reads;
        node->any_choice.writes |= node->footprint.writes;
        for (; choice_count > 0 && choices[choice_count - 1].node == depth - 1; choice_count--)
            if (++choices[choice_count - 1].value < choices[choice_count - 1].count)
                return true;
        node->tried++;
        node->asleep |= only(node->actor);
        node->sleepers[node->actor] = node->any_choice;
        Actors left = node->to_try & ~node->asleep;
        if (left) {
            node->actor = __builtin_ctzll(left);
            node->any_choice = (Footprint){0};
            return true;
        }
    }
    return false;
}

// A rough forecast, to give up early. Being wrong costs only the claim to have seen everything.
// It takes the branches of a node to be equal; the later ones are in fact smaller, hence the slack.
static bool hopeless(uint64_t runs, uint64_t most) {
    constexpr int EVERY = 16;
    constexpr int SLACK = 4;
    if (!reducing || runs % EVERY != 0)
        return false;
    double done = 0;
    double share = 1;
    for (int at = 0, choice = 0; at < depth; at++) {
        const Node *node = &nodes[at];
        int waiting = __builtin_popcountll(node->to_try & ~node->asleep);
        share /= node->tried + waiting;
        done += share * node->tried;
        for (; choice < choice_count && choices[choice].node == at; choice++) {
            share /= choices[choice].count;
            done += share * choices[choice].value;
        }
    }
    return (double)runs > (done + share) * SLACK * (double)most;
}

Enumeration enumerate(uint64_t most, bool reduce, uint64_t *count) {
    static const Strategy strategy = {.name = "enumerate",
                                      .begin = begin,
                                      .add = add,
                                      .next = next,
                                      .choose = choose,
                                      .touch = touch,
                                      .idle = idle};
    reducing = reduce;
    too_big = false;
    fixed = choice_count = object_count = 0;
    memset((void *)objects, 0, sizeof objects);
    bool census_consulted = census.consulted;

    for (uint64_t runs = 0; runs < most; runs++) {
        ++*count;
        if (!sim_run(&strategy, 1))
            return ENUMERATION_FAILED;
        *count -= redundant || too_big;
        if (too_big || !sim.recording || census.consulted != census_consulted)
            break;
        find_reversals(fixed ? fixed - 1 : 0);
        if (hopeless(runs + 1, most))
            break;
        if (!backtrack())
            return ENUMERATION_COMPLETE;
    }
    return ENUMERATION_TOO_BIG;
}
