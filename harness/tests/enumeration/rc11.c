// RC11 by brute force, from the definitions of "Repairing Sequential Consistency in C/C++11". It
// shares no code with sim/weak.c. An update is one event, and the initial stores are left implicit.
#include "tests/enumeration/rc11.h"

#include <string.h>

enum { INITIAL = -1 };

typedef unsigned Events;
typedef struct {
    Events from[LITMUS_LENGTH];
} Relation;

static const Litmus *test;
static void (*allowed)(uint64_t);
static int source[LITMUS_LENGTH], rank[LITMUS_LENGTH]; // in reads-from, and in modification order

#define EACH(i) for (int i = 0; i < test->length; i++)

#define RELATION(condition)                                                                        \
    ({                                                                                             \
        Relation made = {};                                                                        \
        EACH (a)                                                                                   \
            EACH (b)                                                                               \
                made.from[a] |= (Events)(condition) << b;                                          \
        made;                                                                                      \
    })
#define HAS(relation, a, b) ((relation).from[a] >> (b) & 1)

static Relation either(Relation r, Relation s) {
    EACH (a)
        r.from[a] |= s.from[a];
    return r;
}

static Relation then(Relation r, Relation s) {
    Relation both = {};
    EACH (a)
        EACH (b)
            both.from[a] |= HAS(r, a, b) ? s.from[b] : 0;
    return both;
}

static Relation maybe(Relation r) {
    return either(r, RELATION(a == b));
}

static Relation closure(Relation r) {
    EACH (b)
        EACH (a)
            r.from[a] |= HAS(r, a, b) ? r.from[b] : 0;
    return r;
}

static bool is_irreflexive(Relation r) {
    EACH (a)
        if (HAS(r, a, a))
            return false;
    return true;
}

static bool is_fence(int e) {
    return test->code[e].kind == FENCE;
}

static bool reads(int e) {
    return test->code[e].kind != STORE && !is_fence(e);
}

static bool writes(int e) {
    LitmusKind kind = test->code[e].kind;
    return kind == STORE || kind == EXCHANGE || (kind == SWAP && source[e] == INITIAL);
}

static bool same_cell(int a, int b) {
    return !is_fence(a) && !is_fence(b) && test->code[a].cell == test->code[b].cell;
}

static bool has_order(int e, int half) {
    int order = test->code[e].order;
    return order == half || order == __ATOMIC_ACQ_REL || order == __ATOMIC_SEQ_CST;
}

static bool is_sc(int e) {
    return test->code[e].order == __ATOMIC_SEQ_CST;
}

static Relation happens_before(Relation sb, Relation rf) {
    Relation heads = maybe(RELATION(writes(a) && writes(b) && same_cell(a, b) && HAS(sb, a, b)));
    Relation rs = then(heads, maybe(closure(RELATION(HAS(rf, a, b) && writes(b)))));
    Relation release =
        RELATION(has_order(a, __ATOMIC_RELEASE) && (is_fence(a) ? HAS(sb, a, b) : a == b));
    Relation acquire =
        RELATION(has_order(b, __ATOMIC_ACQUIRE) && (is_fence(b) ? HAS(sb, a, b) : a == b));
    return closure(either(sb, then(then(release, rs), then(rf, acquire))));
}

static bool is_consistent(void) {
    Relation sb = RELATION(a < b && test->code[a].thread == test->code[b].thread);
    Relation rf = RELATION(reads(b) && source[b] == a);
    Relation mo = RELATION(writes(a) && writes(b) && same_cell(a, b) && rank[a] < rank[b]);
    Relation rb = RELATION(a != b && reads(a) && writes(b) && same_cell(a, b) &&
                           (source[a] == INITIAL || HAS(mo, source[a], b)));
    Relation eco = closure(either(rf, either(mo, rb)));
    if (!is_irreflexive(eco) || !is_irreflexive(closure(either(sb, rf))))
        return false;
    Relation hb = happens_before(sb, rf);
    if (!is_irreflexive(then(hb, maybe(eco))))
        return false;

    Relation apart = RELATION(HAS(sb, a, b) && !same_cell(a, b));
    Relation scb = either(either(sb, then(apart, then(hb, apart))),
                          either(RELATION(HAS(hb, a, b) && same_cell(a, b)), either(mo, rb)));
    Relation out = RELATION(is_sc(a) && (a == b || (is_fence(a) && HAS(hb, a, b))));
    Relation in = RELATION(is_sc(b) && (a == b || (is_fence(b) && HAS(hb, a, b))));
    Relation far = either(hb, then(hb, then(eco, hb)));
    Relation fences =
        RELATION(is_fence(a) && is_fence(b) && is_sc(a) && is_sc(b) && HAS(far, a, b));
    return is_irreflexive(closure(either(then(out, then(scb, in)), fences)));
}

// Gives the next rank among a cell's stores to each that has none yet.
static void try_orders(int cell, int next, uint64_t outcome, int last) {
    bool any = false;
    EACH (e) {
        if (!writes(e) || test->code[e].cell != cell || rank[e])
            continue;
        any = true;
        rank[e] = next;
        try_orders(cell, next + 1, outcome, e);
        rank[e] = 0;
    }
    if (any)
        return;
    outcome |= outcome_part(LITMUS_LENGTH + cell, last + 1);
    if (cell + 1 < LITMUS_CELLS)
        try_orders(cell + 1, 1, outcome, INITIAL);
    else if (is_consistent())
        allowed(outcome);
}

static void try_sources(int e, uint64_t outcome) {
    if (e == test->length) {
        EACH (read)
            if (reads(read) && source[read] != INITIAL && !writes(source[read]))
                return;
        try_orders(0, 1, outcome, INITIAL);
        return;
    }
    for (source[e] = INITIAL; source[e] < (reads(e) ? test->length : 0); source[e]++)
        if (source[e] == INITIAL || (same_cell(e, source[e]) && test->code[source[e]].kind != LOAD))
            try_sources(e + 1, outcome | outcome_part(e, source[e] + 1));
}

void rc11_outcomes(const Litmus *litmus, void (*allow)(uint64_t outcome)) {
    test = litmus;
    allowed = allow;
    memset(rank, 0, sizeof rank);
    try_sources(0, 0);
}
