// Finds loops that change nothing, and parks them until something that they look at changes.
//
// A goroutine that comes back to a site having changed nothing is a suspect, and that site is its
// loop's head. From then on its writes and the objects that it uses are watched, and its stack is
// hashed at each visit to the head. If it comes round to the same state, and nobody has changed
// those objects meanwhile, every further round would be the same. So parking it loses no behaviour.
//
// Programs are not optimised, so their locals are on the stack. Only the frames that outlive a
// round are hashed, and only after the same blocks have run twice. Every byte that can differ has
// then been written by the program, and a replay comes to the same answer.
//
// Memory that is read under a lock needs no watching, since whoever writes it takes the lock.
#include "core/random.h"
#include "sim/sim.h"

constexpr int MAX_LOOPS = 64;
constexpr int MAX_WATCHED = 16;
constexpr int LONGEST_PERIOD = 8; // visits to the head in one round
constexpr int VISITS_KEPT = 32;
constexpr int VISITS_TO_REPEAT = 3 * LONGEST_PERIOD;
constexpr int LONGEST_BACKOFF = 1024;
constexpr int LARGEST_STACK = 1 << 18;

// A loop may be going through state of the C library's, which is not hashed. So when nobody else
// can run, it gets this many more rounds before it is called endless.
constexpr int MOST_FUTILE = 1000;

typedef struct Loop {
    G *g;
    const void *head; // nullptr for a loop with no point in it
    bool sleeps;      // its head is a sleep
    int holds;        // at its head; never fewer in between
    uintptr_t frame;

    struct Visit {
        uint64_t path, state, changes;
    } visits[VISITS_KEPT];
    uint32_t visit;
    uint32_t undisturbed_from, last_repeat; // visits

    int watched_count;
    const void *watched[MAX_WATCHED];

    bool parked;
    uint64_t changes_seen;
    int64_t skipped_since; // when it parked in place of a sleep, or NEVER
} Loop;

static Loop storage[MAX_LOOPS];
static Loop *loops[MAX_LOOPS]; // the first sim.suspects are in use
static uint64_t changes;       // to shared memory, while there are suspects
static int futile_wakeups;

void spin_reset(void) {
    futile_wakeups = 0;
}

static void count_suspects(int change) {
    sim.suspects += change;
    sim_update_observed();
}

static bool is_parked(const Loop *loop) {
    return loop->parked && !loop->g->actor.runnable;
}

static void wake(Loop *loop) {
    if (sim.strategy->touch)
        for (int i = 0; i < loop->watched_count; i++)
            sim.strategy->touch(loop->watched[i], TOUCH_WRITE);
    sim_make_runnable(&loop->g->actor);
}

static bool watches(const Loop *loop, const void *object) {
    for (int i = 0; i < loop->watched_count; i++)
        if (loop->watched[i] == object)
            return true;
    return false;
}

static void disturb(const void *object) {
    for (int i = 0; i < sim.suspects; i++) {
        Loop *loop = loops[i];
        if (!watches(loop, object))
            continue;
        if (is_parked(loop))
            wake(loop);
        else if (!loop->parked)
            loop->undisturbed_from = loop->visit + 1;
    }
}

static Loop *suspect(G *g, const void *head) {
    if (sim.suspects == MAX_LOOPS)
        return nullptr;
    if (!loops[sim.suspects])
        loops[sim.suspects] = &storage[sim.suspects];
    Loop *loop = g->spin.loop = loops[sim.suspects];
    g->spin.saw_stale = false;
    loop->g = g;
    loop->head = head;
    loop->holds = g->spin.holds;
    loop->sleeps = loop->parked = false;
    loop->frame = 0;
    loop->visit = loop->last_repeat = loop->watched_count = 0;
    loop->undisturbed_from = 1;
    loop->skipped_since = NEVER;
    count_suspects(+1);
    return loop;
}

static struct SpinSite *entry_for(Spin *spin, const void *site) {
    uintptr_t offset = (uintptr_t)site % 4096; // the same wherever the program is loaded
    return &spin->sites[(offset ^ offset >> 3 ^ offset >> 6) % SPIN_SITES];
}

// Suspects do not disturb each other, or two that poll one lock would never rest. So one that was
// not spinning after all has to make up for it.
void spin_acquit(Spin *spin) {
    Loop *loop = spin->loop;
    struct SpinSite *entry = entry_for(spin, loop->head);
    if (entry->site == loop->head && !loop->last_repeat) {
        entry->skip = entry->backoff;
        if (entry->backoff < LONGEST_BACKOFF)
            entry->backoff = 2 * entry->backoff + 1;
    }
    spin->loop = nullptr;
    spin->sees_latest = false;
    spin->changed_before = spin->points;
    int at = 0;
    while (loops[at] != loop)
        at++;
    loops[at] = loops[sim.suspects - 1];
    loops[sim.suspects - 1] = loop;
    count_suspects(-1);
    if (loop->head)
        futile_wakeups = 0;
    for (int i = 0; i < loop->watched_count; i++)
        disturb(loop->watched[i]);
}

void spin_touch(const void *object, bool write) {
    Loop *loop = sim.spin->loop;
    if (loop && watches(loop, object))
        return;
    if (loop && loop->watched_count < MAX_WATCHED) {
        loop->watched[loop->watched_count++] = object;
        return;
    }
    if (loop)
        spin_acquit(sim.spin);
    if (write)
        disturb(object);
}

void spin_write(bool to_own_stack) {
    changes += !to_own_stack;
    // What it writes to its own stack under a lock is probably shared.
    if (sim.spin->loop && (!to_own_stack || sim.spin->holds > 0))
        sim.spin->changed = true;
}

static uint64_t hash_words(uint64_t hash, const uint64_t *from, const uint64_t *to) {
    for (; from < to; from++)
        hash = (hash ^ hash >> 29 ^ *from) * GOLDEN_RATIO;
    return hash;
}

bool spin_hash_state(const G *g, uintptr_t frame, uint64_t *state) {
    const uint64_t *from = (const uint64_t *)((const CallFrame *)frame + 1);
    const uint64_t *to = g->frames_end ? g->frames_end : g->fiber.bottom + g->fiber.size;
    size_t size = (uintptr_t)to - (uintptr_t)from;
    if (size > LARGEST_STACK)
        return false;
    sim_charge(size / 512);
    *state = hash_words(g->spin.holdings + frame, from, to);
    for (const uint64_t *word = SANITIZER_MOVES_LOCALS ? from : to; word < to; word++) {
        MovedFrame moved = fiber_moved_frame(nullptr, (const void *)*word);
        if (moved.frame >= frame)
            *state = hash_words(*state, moved.begin, moved.end);
    }
    return true;
}

static void park(Loop *loop, WaitReason reason) {
    if (futile_wakeups > MOST_FUTILE)
        watchdog_fail(failure_spins_for_ever());
    if (sim.strategy->touch)
        for (int i = 0; i < loop->watched_count; i++)
            sim.strategy->touch(loop->watched[i], TOUCH_READ);
    loop->parked = true;
    sim_park_unseen(reason);
    loop->parked = false;
}

static struct Visit *visit_at(Loop *loop, uint32_t visit) {
    return &loop->visits[visit % VISITS_KEPT];
}

// The visit at which the round that has just repeated began, or nullptr.
static const struct Visit *repeated_round(Loop *loop) {
    const struct Visit *now = visit_at(loop, loop->visit);
    for (uint32_t period = 1; period <= (loop->sleeps ? 1 : LONGEST_PERIOD); period++) {
        if (loop->visit < 2 * period || loop->visit < loop->undisturbed_from + period)
            break;
        const struct Visit *last = visit_at(loop, loop->visit - period);
        const struct Visit *before = visit_at(loop, loop->visit - 2 * period);
        if (now->path - last->path == last->path - before->path && now->state == last->state)
            return last;
    }
    return nullptr;
}

static void visit_head(Loop *loop) {
    G *g = loop->g;
    struct Visit *now = visit_at(loop, ++loop->visit);
    *now = (struct Visit){.path = g->spin.path, .changes = changes};
    if (loop->visit - loop->last_repeat > VISITS_TO_REPEAT || g->spin.holds != loop->holds ||
        !spin_hash_state(g, loop->frame, &now->state)) {
        spin_acquit(&g->spin);
        return;
    }
    const struct Visit *round = repeated_round(loop);
    if (!round)
        return;
    loop->last_repeat = loop->undisturbed_from = loop->visit;
    // A store reaches everyone in the end.
    g->spin.sees_latest = g->spin.saw_stale;
    g->spin.saw_stale = false;
    if (g->spin.sees_latest)
        return;
    loop->changes_seen = round->changes;
    loop->skipped_since = loop->sleeps ? sim.now : NEVER;
    park(loop, loop->sleeps ? WAIT_SLEEP : WAIT_SPINNING);
    now->changes = changes;
}

// It has come back to the site of point `last`. A head must be where the fewest locks are held, and
// a loop that sleeps must have the sleep as its head.
static void consider(G *g, uint32_t last, Op op, const void *site) {
    Spin *spin = &g->spin;
    // A test may sleep for a month, to see that a solution which naps and looks runs out of steps.
    if (op == OP_SLEEP && subject.is_test)
        return;
    uintptr_t frame = 0;
    for (uint32_t point = last + 1; point <= spin->points; point++) {
        auto passed = &spin->recent[point % SPIN_POINTS];
        if (passed->holds < spin->holds)
            return;
        frame = passed->trail.frame > frame ? passed->trail.frame : frame;
    }
    Loop *loop = frame && spin->slept_at <= last ? suspect(g, site) : nullptr;
    if (!loop)
        return;
    loop->sleeps = op == OP_SLEEP;
    loop->frame = frame;
    loop->visits[0].path = spin->recent[last % SPIN_POINTS].trail.path;
    if (op == OP_SLEEP)
        spin->slept_at = spin->points;
    visit_head(loop);
}

// Those that may leave all as it was. The ones that do not then call sched_changed.
static bool may_change_nothing(Op op) {
    constexpr uint64_t OPS = 1 << OP_YIELD | 1 << OP_SLEEP | 1 << OP_SELECT | 1 << OP_LEN |
                             1 << OP_LOCK | 1 << OP_RLOCK | 1 << OP_UNLOCK | 1 << OP_WAIT |
                             1 << OP_SIGNAL | 1 << OP_LOAD | 1 << OP_STORE | 1 << OP_READ |
                             1 << OP_WRITE | 1 << OP_FENCE;
    return OPS >> op & 1;
}

void spin_point(G *g, Op op, const void *site) {
    Spin *spin = &g->spin;
    Trail trail = sim.trail;
    sim.trail = (Trail){0};
    uint32_t point = ++spin->points;
    spin->path += trail.path;
    spin->changed |= !may_change_nothing(op) || g->indivisible;
    Loop *loop = spin->loop;
    if (UNLIKELY(loop) && (spin->changed || !loop->head || spin->holds < loop->holds ||
                           (op == OP_SLEEP && site != loop->head)))
        spin_acquit(spin);
    if (spin->changed)
        spin->changed_before = point;
    spin->changed = !may_change_nothing(op);
    if (spin->changed)
        return;

    spin->recent[point % SPIN_POINTS].trail = (Trail){spin->path, trail.frame};
    spin->recent[point % SPIN_POINTS].holds = spin->holds;
    struct SpinSite *entry = entry_for(spin, site);
    uint32_t last = entry->site == site ? entry->point : 0;
    if (!last)
        *entry = (struct SpinSite){.site = site};
    entry->point = point;

    if (UNLIKELY(spin->loop)) {
        loop->frame = trail.frame > loop->frame ? trail.frame : loop->frame;
        if (site == loop->head)
            visit_head(loop);
        else if (point - entry_for(spin, loop->head)->point > SPIN_POINTS)
            spin_acquit(spin);
    } else if (last && last >= spin->changed_before && point - last < SPIN_POINTS) {
        if (entry->skip)
            entry->skip--;
        else
            consider(g, last, op, site);
    }
    if (op == OP_SLEEP)
        spin->slept_at = point;
}

int64_t spin_resume_sleep(Spin *spin, int64_t deadline) {
    Loop *loop = spin->loop;
    int64_t skipped = loop->skipped_since == NEVER ? 0 : sim.now - loop->skipped_since;
    int64_t period = deadline - sim.now;
    loop->skipped_since = NEVER;
    if (skipped == 0 || period <= 0)
        return deadline;
    // A sleep that ends just now may have ended before the change, or after it.
    if (skipped % period == 0 && sched_choose(CHOICE_ORDER, 2) == 0)
        return sim.now;
    return deadline - skipped % period;
}

bool spin_watch_memory(G *g) {
    if (g->spin.loop)
        spin_acquit(&g->spin);
    g->spin.changed = false;
    return suspect(g, nullptr);
}

void spin_park_on_memory(G *g) {
    g->spin.loop->changes_seen = changes;
    park(g->spin.loop, WAIT_SPINNING);
}

bool spin_wake_if_memory_changed(void) {
    bool any = false;
    for (int i = 0; i < sim.suspects; i++) {
        if (is_parked(loops[i]) && loops[i]->changes_seen != changes) {
            sim_make_runnable(&loops[i]->g->actor);
            any = true;
        }
    }
    return any;
}

int spin_count_parked(bool with_sleepers) {
    int count = 0;
    for (int i = 0; i < sim.suspects; i++)
        count += is_parked(loops[i]) && (with_sleepers || !loops[i]->sleeps);
    return count;
}

void spin_wake_once_more(void) {
    futile_wakeups++;
    for (int i = 0; i < sim.suspects; i++)
        if (is_parked(loops[i]))
            sim_make_runnable(&loops[i]->g->actor);
}
