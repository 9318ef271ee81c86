// Step 1, and no more. Only a P's own M touches its local queue, so that needs no lock.
#include "gmp.h"

#include "gqueue.h"
#include "todo.h"

constexpr int GLOBAL_EVERY = 61;

typedef struct {
    int id;
    GQueue local;
    unsigned picks;
} P;

// Keep all shared state in here, so that gmp_start begins afresh.
typedef struct {
    int procs;
    P p[MAX_PROCS];
    GQueue global;
    WaitGroup threads;
    WaitGroup alive; // Gs that have not exited
    Mutex mu;        // guards `global` and `stopped`
    Cond work;       // one of those two has changed
    bool stopped;
} Scheduler;

static Scheduler sched;

static void put_global(G *g) {
    mutex_lock(&sched.mu);
    gqueue_push(&sched.global, g);
    cond_signal(&sched.work);
    mutex_unlock(&sched.mu);
}

// Returns the next G for this P, or nullptr once the scheduler has stopped.
static G *find_g(P *p) {
    bool global_first = ++p->picks % GLOBAL_EVERY == 0;
    if (!global_first && p->local.count > 0)
        return gqueue_pop(&p->local);
    mutex_lock(&sched.mu);
    defer_unlock(&sched.mu);
    while (!sched.stopped && sched.global.count + p->local.count == 0)
        cond_wait(&sched.work, &sched.mu);
    return gqueue_pop(sched.global.count > 0 ? &sched.global : &p->local);
}

static void run_turn(P *p, G *g) {
    g->proc = p->id;
    switch (g->run(g)) {
    case WANT_EXIT:
        wg_done(&sched.alive);
        break;
    case WANT_YIELD:
        put_global(g);
        break;
    case WANT_PARK:
        todo("step 3");
    }
}

// The life of an M.
static void run_m(P *p) {
    for (G *g; (g = find_g(p));)
        run_turn(p, g);
    wg_done(&sched.threads);
}

static void start_m(P *p) {
    wg_add(&sched.threads, 1);
    go(run_m, p);
}

void gmp_start(int procs) {
    sched = (Scheduler){.procs = procs};
    for (int i = 0; i < procs; i++)
        sched.p[i].id = i;
    for (int i = 0; i < procs; i++)
        start_m(&sched.p[i]);
}

void gmp_submit(G *g) {
    wg_add(&sched.alive, 1);
    put_global(g);
}

void gmp_spawn(G *parent, G *child) {
    wg_add(&sched.alive, 1);
    gqueue_push(&sched.p[parent->proc].local, child);
}

void gmp_stop(void) {
    wg_wait(&sched.alive);
    mutex_lock(&sched.mu);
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
