// Steps 1 to 2, and no more.
//
// A thread that holds sched.mu may take a P's lock, but not the other way round, and none holds the
// locks of two Ps. A G that keeps spawning on a busy machine touches no lock but its own P's.
#include "gmp.h"

#include "gqueue.h"
#include "todo.h"

enum { GLOBAL_EVERY = 61 };

typedef struct {
    int id;
    unsigned picks; // only for the M that holds this P

    Mutex mu; // guards what follows
    GQueue local;
} P;

typedef struct {
    int procs;
    P p[MAX_PROCS];
    WaitGroup threads;
    atomic_int alive; // Gs that have not exited
    atomic_int idle;  // Ms in wait_for_work

    Mutex mu; // guards what follows
    GQueue global;
    bool stopped;
    Cond work; // a queue has gained a G, or the scheduler has stopped
    Cond all_exited;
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
    return NULL;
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
    G *g = ++p->picks % GLOBAL_EVERY == 0 ? get_global() : NULL;
    if (!g)
        g = get_local(p);
    while (!g) {
        g = get_global();
        if (!g)
            g = steal(p);
        if (!g && !wait_for_work())
            return NULL;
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

static void run_turn(P *p, G *g) {
    g->proc = p->id;
    Want want = g->run(g);
    if (want == WANT_EXIT)
        retire();
    else
        put_global(g);
}

// ---- Ms ----

static void run_m(P *p) {
    for (G *g; (g = find_g(p));)
        run_turn(p, g);
    wg_done(&sched.threads);
}

static void start_m(P *p) {
    wg_add(&sched.threads, 1);
    go(run_m, p);
}

// ---- Starting and stopping ----

void gmp_start(int procs) {
    sched = (Scheduler){.procs = procs};
    for (int i = 0; i < procs; i++)
        sched.p[i].id = i;
    for (int i = 0; i < procs; i++)
        start_m(&sched.p[i]);
}

void gmp_submit(G *g) {
    sched.alive++;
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
    mutex_unlock(&sched.mu);
    wg_wait(&sched.threads);
}

void gmp_ready(G *g) {
    todo("step 3");
}

void gmp_syscall(G *g) {
    todo("step 4");
}

void gmp_start_monitor(NetPoll *netpoll) {
    todo("step 5");
}
