// All five steps: a scheduler of Gs, Ms and Ps.
//
// A thread that holds sched.mu may take a P's lock, but not the other way round, and none holds the
// locks of two Ps. A G that keeps spawning on a busy machine touches no lock but its own P's.
#include "gmp.h"

#include "gqueue.h"

constexpr int GLOBAL_EVERY = 61;
enum { AWAKE, PARKED, WOKEN_EARLY }; // g->state, under sched.mu
constexpr int NO_PROC = -1;
constexpr int64_t MONITOR_PERIOD = TIME_SLICE / 2;

typedef struct {
    int id;
    unsigned picks; // only for the M that holds this P

    Mutex mu; // guards what follows
    GQueue local;
    G *running;
    int64_t since;
} P;

typedef struct {
    int procs;
    P p[MAX_PROCS];
    WaitGroup threads;
    atomic_int alive; // Gs that have not exited
    atomic_int idle;  // Ms in wait_for_work
    chan(P *) spare;  // Ms without a P wait to receive one
    NetPoll *netpoll;

    Mutex mu; // guards what follows
    GQueue global;
    bool stopped;
    Cond work; // a queue has gained a G, or the scheduler has stopped
    Cond all_exited;
    Cond monitor_needed;
} Scheduler;

static Scheduler sched;

// ---- Queues ----

static void put_global(G *g) {
    mutex_lock(&sched.mu);
    gqueue_push(&sched.global, g);
    cond_signal(&sched.work);
    mutex_unlock(&sched.mu);
}

static G *get_global(void) {
    mutex_lock(&sched.mu);
    defer_unlock(&sched.mu);
    return gqueue_pop(&sched.global);
}

// This adds the G and then looks for an idle M. An M counts itself idle and then looks for a G. So
// at least one of the two sees the other.
static void put_local(P *p, G *g) {
    mutex_lock(&p->mu);
    gqueue_push(&p->local, g);
    mutex_unlock(&p->mu);
    if (sched.idle > 0) {
        mutex_lock(&sched.mu); // the M holds it from its last look until it sleeps
        cond_signal(&sched.work);
        mutex_unlock(&sched.mu);
    }
}

static G *get_local(P *p) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    return gqueue_pop(&p->local);
}

static G *steal(P *thief) {
    for (int i = 1; i < sched.procs; i++) {
        P *victim = &sched.p[(thief->id + i) % sched.procs];
        mutex_lock(&victim->mu);
        GQueue loot = gqueue_take(&victim->local, (victim->local.count + 1) / 2);
        mutex_unlock(&victim->mu);
        G *oldest = gqueue_pop(&loot);
        // An M that looked just now saw these in no queue, so each must wake one again.
        while (loot.count > 0)
            put_local(thief, gqueue_pop(&loot));
        if (oldest)
            return oldest;
    }
    return nullptr;
}

static bool any_local_work(void) {
    for (P *p = sched.p; p < sched.p + sched.procs; p++) {
        mutex_lock(&p->mu);
        defer_unlock(&p->mu);
        if (p->local.count > 0)
            return true;
    }
    return false;
}

// Returns false once the scheduler has stopped.
static bool wait_for_work(void) {
    mutex_lock(&sched.mu);
    defer_unlock(&sched.mu);
    sched.idle++;
    while (!sched.stopped && sched.global.count == 0 && !any_local_work())
        cond_wait(&sched.work, &sched.mu);
    sched.idle--;
    return !sched.stopped;
}

static G *find_g(P *p) {
    G *g = ++p->picks % GLOBAL_EVERY == 0 ? get_global() : nullptr;
    if (!g)
        g = get_local(p);
    while (!g) {
        g = get_global();
        if (!g)
            g = steal(p);
        if (!g && !wait_for_work())
            return nullptr;
    }
    return g;
}

// ---- Turns ----

static void retire(void) {
    if (--sched.alive > 0)
        return;
    mutex_lock(&sched.mu);
    cond_signal(&sched.all_exited);
    mutex_unlock(&sched.mu);
}

// Of park and gmp_ready, the one that comes second queues the G.
static void park(G *g) {
    mutex_lock(&sched.mu);
    bool woken = g->state == WOKEN_EARLY;
    g->state = woken ? AWAKE : PARKED;
    mutex_unlock(&sched.mu);
    if (woken)
        put_global(g);
}

void gmp_ready(G *g) {
    mutex_lock(&sched.mu);
    bool parked = g->state == PARKED;
    g->state = parked ? AWAKE : WOKEN_EARLY;
    mutex_unlock(&sched.mu);
    if (parked)
        put_global(g);
}

// Tells the monitor which G has this P from now on, if any.
static void set_running(P *p, G *g) {
    mutex_lock(&p->mu);
    p->running = g;
    p->since = time_now();
    mutex_unlock(&p->mu);
}

// Returns whether this M still holds the P.
static bool run_turn(P *p, G *g) {
    g->proc = p->id;
    g->preempt = false;
    set_running(p, g);
    Want want = g->run(g);
    bool kept = g->proc != NO_PROC; // look now: once g is queued, it is another M's
    if (kept)
        set_running(p, nullptr);
    if (want == WANT_EXIT)
        retire();
    else if (want == WANT_PARK)
        park(g);
    else
        put_global(g);
    return kept;
}

// ---- Ms ----

static void run_m(P *p) {
    for (G *g; (g = find_g(p));)
        if (!run_turn(p, g) && !chan_recv(sched.spare, &p))
            break;
    wg_done(&sched.threads);
}

static void start_m(P *p) {
    wg_add(&sched.threads, 1);
    go(run_m, p);
}

void gmp_syscall(G *g) {
    P *p = &sched.p[g->proc];
    g->proc = NO_PROC;
    set_running(p, nullptr);
    if (chan_select(on_send(sched.spare, p), on_default) == 1)
        start_m(p);
}

// ---- The monitor ----

// Returns false once the scheduler has stopped.
static bool wait_for_gs(void) {
    mutex_lock(&sched.mu);
    defer_unlock(&sched.mu);
    while (!sched.stopped && sched.alive == 0)
        cond_wait(&sched.monitor_needed, &sched.mu);
    return !sched.stopped;
}

// The flag is set under the lock, so the turn that was timed is the turn that gets it.
static void flag_if_overdue(P *p) {
    mutex_lock(&p->mu);
    if (p->running && time_now() - p->since >= TIME_SLICE)
        p->running->preempt = true;
    mutex_unlock(&p->mu);
}

static void monitor(void *) {
    while (wait_for_gs()) {
        time_sleep(MONITOR_PERIOD);
        for (G *g; (g = sched.netpoll());)
            gmp_ready(g);
        for (int i = 0; i < sched.procs; i++)
            flag_if_overdue(&sched.p[i]);
    }
    wg_done(&sched.threads);
}

void gmp_start_monitor(NetPoll *netpoll) {
    sched.netpoll = netpoll;
    wg_add(&sched.threads, 1);
    go(monitor, nullptr);
}

// ---- Starting and stopping ----

void gmp_start(int procs) {
    sched = (Scheduler){.procs = procs, .spare = chan_make(P *, 0)};
    for (int i = 0; i < procs; i++)
        sched.p[i].id = i;
    for (int i = 0; i < procs; i++)
        start_m(&sched.p[i]);
}

void gmp_submit(G *g) {
    if (sched.alive++ == 0) {
        mutex_lock(&sched.mu);
        cond_signal(&sched.monitor_needed);
        mutex_unlock(&sched.mu);
    }
    put_global(g);
}

void gmp_spawn(G *parent, G *child) {
    sched.alive++;
    put_local(&sched.p[parent->proc], child);
}

void gmp_stop(void) {
    mutex_lock(&sched.mu);
    while (sched.alive > 0)
        cond_wait(&sched.all_exited, &sched.mu);
    sched.stopped = true;
    cond_broadcast(&sched.work);
    cond_signal(&sched.monitor_needed);
    mutex_unlock(&sched.mu);
    chan_close(sched.spare);
    wg_wait(&sched.threads);
    chan_release(sched.spare);
}
