// All five steps: a scheduler of Gs, Ms and Ps.
#include "gmp.h"

#include "gqueue.h"
#include "todo.h"

typedef struct {
    int id;
    GQueue local;
    // TODO: whatever else each P needs.
} P;

// Keep all shared state in here, so that gmp_start begins afresh.
typedef struct {
    int procs;
    P p[MAX_PROCS];
    GQueue global;
    WaitGroup threads;
    // TODO (step 1): a lock, what idle Ms sleep on, and a way to know that every G has exited.
} Scheduler;

static Scheduler sched;

// Returns the next G for this P, or nullptr once the scheduler has stopped.
static G *find_g(P *p) {
    // TODO (step 1)
    // TODO (step 2): steal before you sleep.
    todo("pick a G from the local or the global queue, and sleep while there is none");
}

static void run_turn(P *p, G *g) {
    g->proc = p->id;
    switch (g->run(g)) {
    case WANT_EXIT:
        // TODO (step 1)
        todo("note that this G has exited");
    case WANT_YIELD:
        // TODO (step 1)
        todo("put the G at the back of the global queue");
    case WANT_PARK:
        // TODO (step 3)
        todo("leave the G parked, unless gmp_ready has come already");
    }
}

// The life of an M.
static void run_m(P *p) {
    // TODO (step 4): an M may come back from a turn without its P.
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
    // TODO (step 1)
    todo("add the G to the global queue, and wake an idle M");
}

void gmp_spawn(G *parent, G *child) {
    // TODO (step 1)
    todo("add the child to the local queue of sched.p[parent->proc]");
}

void gmp_stop(void) {
    // TODO (step 1)
    todo("wait for every G to exit, then tell the Ms to end, and wait for them");
}

void gmp_ready(G *g) {
    // TODO (step 3)
    todo("queue the G if it is parked, and otherwise remember this call");
}

void gmp_syscall(G *g) {
    // TODO (step 4)
    todo("hand this G's P to a spare M, or to a new one");
}

void gmp_start_monitor(NetPoll *netpoll) {
    // TODO (step 5)
    todo("start a thread that flags long turns and polls the network");
}
