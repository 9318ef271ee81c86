// Steps 1 and 2. Idle Ms wait on a buffered channel, which remembers a wake-up that comes early.
// A thief holds both Ps' locks, taken in the order of their addresses.
#include "gmp.h"

#include "gqueue.h"
#include "todo.h"

constexpr int GLOBAL_EVERY = 61;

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
    WaitGroup gs;
    chan(Token) bell; // has room for a ring for each P, and is closed at the end

    Mutex mu; // guards what follows
    GQueue global;
} Scheduler;

static Scheduler sched;

// ---- Queues ----

static void ring(void) {
    chan_select(on_send(sched.bell, (Token){}), on_default);
}

static void put_global(G *g) {
    mutex_lock(&sched.mu);
    defer_unlock(&sched.mu);
    gqueue_push(&sched.global, g);
    ring();
}

static G *get_global(void) {
    mutex_lock(&sched.mu);
    defer_unlock(&sched.mu);
    return gqueue_pop(&sched.global);
}

static void put_local(P *p, G *g) {
    mutex_lock(&p->mu);
    gqueue_push(&p->local, g);
    mutex_unlock(&p->mu);
    ring();
}

static G *get_local(P *p) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    return gqueue_pop(&p->local);
}

static G *steal(P *thief) {
    for (int i = 1; i < sched.procs; i++) {
        P *victim = &sched.p[(thief->id + i) % sched.procs];
        P *first = thief < victim ? thief : victim, *second = thief < victim ? victim : thief;
        mutex_lock(&first->mu);
        defer_unlock(&first->mu);
        mutex_lock(&second->mu);
        defer_unlock(&second->mu);
        thief->local = gqueue_take(&victim->local, (victim->local.count + 1) / 2);
        G *oldest = gqueue_pop(&thief->local);
        for (int moved = 0; moved < thief->local.count; moved++)
            ring();
        if (oldest)
            return oldest;
    }
    return nullptr;
}

static G *find_g(P *p) {
    G *g = ++p->picks % GLOBAL_EVERY == 0 ? get_global() : nullptr;
    if (!g)
        g = get_local(p);
    while (!g) {
        g = get_global();
        if (!g)
            g = steal(p);
        if (!g && !chan_recv(sched.bell, nullptr))
            return nullptr;
    }
    return g;
}

// ---- Turns ----

static void run_turn(P *p, G *g) {
    g->proc = p->id;
    Want want = g->run(g);
    if (want == WANT_EXIT)
        wg_done(&sched.gs);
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
    sched = (Scheduler){.procs = procs, .bell = chan_make(Token, procs)};
    for (int i = 0; i < procs; i++)
        sched.p[i].id = i;
    for (int i = 0; i < procs; i++)
        start_m(&sched.p[i]);
}

void gmp_submit(G *g) {
    wg_add(&sched.gs, 1);
    put_global(g);
}

void gmp_spawn(G *parent, G *child) {
    wg_add(&sched.gs, 1);
    put_local(&sched.p[parent->proc], child);
}

void gmp_stop(void) {
    wg_wait(&sched.gs);
    chan_close(sched.bell);
    wg_wait(&sched.threads);
    chan_release(sched.bell);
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
