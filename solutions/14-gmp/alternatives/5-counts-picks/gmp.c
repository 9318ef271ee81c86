// All steps under one lock, with Ms that are started on demand. As in Go, a turn reads no clock:
// the monitor flags a P whose count of picks has not moved since its last look.
#include "gmp.h"

#include "gqueue.h"

constexpr int NO_PROC = -1;
enum { AWAKE, PARKED, WOKEN };

typedef struct {
    bool held;
    unsigned picks;
    GQueue local;
    G *running;
    unsigned picks_seen; // at the monitor's last look
} P;

typedef struct {
    Mutex mu;
    int procs, alive;
    P p[MAX_PROCS];
    GQueue global;
    int sleeping; // Ms that wait for `wanted`, and have not been signalled
    bool waking;  // an M has been signalled or started, and has yet to look
    bool stopped;
    Cond wanted, census;
    WaitGroup threads;
    NetPoll *netpoll;
} Scheduler;

static Scheduler sched;

static void run_m(void *);

static P *idle_p(void) {
    for (P *p = sched.p; p < sched.p + sched.procs; p++)
        if (!p->held)
            return p;
    return nullptr;
}

static P *fullest_p(void) {
    P *fullest = sched.p;
    for (P *p = sched.p; p < sched.p + sched.procs; p++)
        if (p->local.count > fullest->local.count)
            fullest = p;
    return fullest;
}

// Gets one more M going, if there is a P and a G for it and none is on its way already. That M does
// the same when it has found its G.
static void wake_m(void) {
    if (sched.waking || !idle_p() || sched.global.count + fullest_p()->local.count == 0)
        return;
    sched.waking = true;
    if (sched.sleeping > 0) {
        sched.sleeping--;
        cond_signal(&sched.wanted);
    } else {
        wg_add(&sched.threads, 1);
        go(run_m, nullptr);
    }
}

static void put(GQueue *q, G *g) {
    gqueue_push(q, g);
    wake_m();
}

static G *pick(P *p) {
    if (sched.global.count > 0 && (p->picks % 61 == 0 || p->local.count == 0))
        return gqueue_pop(&sched.global);
    if (p->local.count == 0) {
        GQueue *victim = &fullest_p()->local;
        p->local = gqueue_take(victim, (victim->count + 1) / 2);
    }
    return gqueue_pop(&p->local);
}

// Runs Gs until there are none, or one takes this M into a system call.
static void work(P *p) {
    p->held = true;
    for (G *g; (g = pick(p));) {
        p->picks++;
        g->proc = (int)(p - sched.p);
        g->state = AWAKE; // this turn answers every gmp_ready so far
        g->preempt = false;
        p->running = g;
        wake_m();
        mutex_unlock(&sched.mu);
        Want want = g->run(g);
        mutex_lock(&sched.mu);
        if (want == WANT_PARK && g->state == AWAKE)
            g->state = PARKED;
        else if (want != WANT_EXIT)
            gqueue_push(&sched.global, g);
        else if (--sched.alive == 0)
            cond_broadcast(&sched.census);
        if (g->proc == NO_PROC)
            return;
        p->running = nullptr;
    }
    p->held = false;
}

static void run_m(void *) {
    mutex_lock(&sched.mu);
    while (!sched.stopped) {
        sched.waking = false;
        while (idle_p() && sched.global.count + fullest_p()->local.count > 0)
            work(idle_p());
        sched.sleeping++;
        cond_wait(&sched.wanted, &sched.mu);
    }
    mutex_unlock(&sched.mu);
    wg_done(&sched.threads);
}

void gmp_start(int procs) {
    sched = (Scheduler){.procs = procs};
}

void gmp_submit(G *g) {
    mutex_lock(&sched.mu);
    sched.alive++;
    cond_broadcast(&sched.census);
    put(&sched.global, g);
    mutex_unlock(&sched.mu);
}

void gmp_spawn(G *parent, G *child) {
    mutex_lock(&sched.mu);
    sched.alive++;
    put(&sched.p[parent->proc].local, child);
    mutex_unlock(&sched.mu);
}

void gmp_stop(void) {
    mutex_lock(&sched.mu);
    while (sched.alive > 0)
        cond_wait(&sched.census, &sched.mu);
    sched.stopped = true;
    cond_broadcast(&sched.wanted);
    cond_broadcast(&sched.census);
    mutex_unlock(&sched.mu);
    wg_wait(&sched.threads);
}

void gmp_ready(G *g) {
    mutex_lock(&sched.mu);
    if (g->state == PARKED)
        put(&sched.global, g);
    g->state = WOKEN;
    mutex_unlock(&sched.mu);
}

void gmp_syscall(G *g) {
    mutex_lock(&sched.mu);
    sched.p[g->proc].held = false;
    sched.p[g->proc].running = nullptr;
    g->proc = NO_PROC;
    wake_m();
    mutex_unlock(&sched.mu);
}

static void monitor(void *) {
    mutex_lock(&sched.mu);
    while (!sched.stopped) {
        if (sched.alive == 0) {
            cond_wait(&sched.census, &sched.mu);
            continue;
        }
        for (P *p = sched.p; p < sched.p + sched.procs; p++) {
            if (p->running && p->picks == p->picks_seen)
                p->running->preempt = true;
            p->picks_seen = p->picks;
        }
        mutex_unlock(&sched.mu);
        time_sleep(TIME_SLICE);
        for (G *g; (g = sched.netpoll());)
            gmp_ready(g);
        mutex_lock(&sched.mu);
    }
    mutex_unlock(&sched.mu);
    wg_done(&sched.threads);
}

void gmp_start_monitor(NetPoll *netpoll) {
    sched.netpoll = netpoll;
    wg_add(&sched.threads, 1);
    go(monitor, nullptr);
}
