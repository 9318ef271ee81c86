// One goroutine owns every queue. It picks for each free P, and sends the G to any idle M.
#include "gmp.h"
#include "gqueue.h"

enum { ACTIVE, WOKEN, PARKED };

typedef struct {
    GQueue local;
    int since_global;
    G *running;
    int64_t began;
} P;

typedef enum { SUBMIT, SPAWN, READY, SYSCALL, OVER, LOOK, STOP } Kind;

typedef struct {
    Kind kind;
    G *g;
    int value;
} Event;

typedef struct {
    int procs, live, idle_ms;
    bool stopping, monitor_rests;
    P p[MAX_PROCS];
    GQueue global;
    chan(Event) events;
    chan(G *) jobs;
    chan(int) rounds;
    chan(int) taken;
    chan(int) ended;
    WaitGroup threads;
} Scheduler;

static Scheduler s;

static void tell(Kind kind, G *g, int value) {
    Event e = {kind, g, value};
    if (chan_select(on_send(s.events, e), on_recv(s.ended, nullptr)) == 0)
        chan_recv(s.taken, nullptr);
}

static void run_m(void *) {
    for (G *g; chan_recv(s.jobs, &g);)
        tell(OVER, g, g->run(g));
    wg_done(&s.threads);
}

static G *pick(P *p) {
    if (s.global.count && (!p->local.count || ++p->since_global >= 10)) {
        p->since_global = 0;
        return gqueue_pop(&s.global);
    }
    for (P *v = s.p; !p->local.count && v < s.p + s.procs; v++)
        p->local = gqueue_take(&v->local, (v->local.count + 1) / 2);
    return gqueue_pop(&p->local);
}

static void fill(int id) {
    P *p = &s.p[id];
    if (p->running)
        return;
    p->running = pick(p);
    if (!p->running)
        return;
    p->began = time_now();
    p->running->proc = id;
    p->running->state = ACTIVE;
    p->running->preempt = false;
    if (s.idle_ms) {
        s.idle_ms--;
    } else {
        wg_add(&s.threads, 1);
        go(run_m, nullptr);
    }
    chan_send(s.jobs, p->running);
}

static void vacate(G *g) {
    if (g->proc >= 0)
        s.p[g->proc].running = nullptr;
    g->proc = -1;
}

static void handle(Event e) {
    switch (e.kind) {
    case SUBMIT:
    case SPAWN:
        s.live++;
        gqueue_push(e.kind == SUBMIT ? &s.global : &s.p[e.value].local, e.g);
        break;
    case READY:
        if (atomic_exchange(&e.g->state, WOKEN) == PARKED)
            gqueue_push(&s.global, e.g);
        break;
    case SYSCALL:
        vacate(e.g);
        break;
    case OVER:
        vacate(e.g);
        s.idle_ms++;
        if (e.value == WANT_EXIT)
            s.live--;
        else if (e.value == WANT_YIELD || e.g->state == WOKEN)
            gqueue_push(&s.global, e.g);
        else
            e.g->state = PARKED;
        break;
    case LOOK:
        s.monitor_rests = true;
        for (P *p = s.p; p < s.p + s.procs; p++)
            if (p->running && time_now() - p->began >= TIME_SLICE)
                p->running->preempt = true;
        break;
    case STOP:
        s.stopping = true;
    }
}

static void dispatch(void *) {
    while (!s.stopping || s.live) {
        Event e;
        chan_recv(s.events, &e);
        handle(e);
        chan_send(s.taken, 0);
        for (int i = 0; i < s.procs; i++)
            if (s.p[i].local.count)
                fill(i);
        for (int i = 0; i < s.procs; i++)
            fill(i);
        if (s.monitor_rests && s.live) {
            s.monitor_rests = false;
            chan_send(s.rounds, 0);
        }
    }
    chan_close(s.jobs);
    chan_close(s.rounds);
    chan_close(s.ended);
    wg_done(&s.threads);
}

static void monitor(NetPoll *netpoll) {
    for (tell(LOOK, nullptr, 0); chan_recv(s.rounds, nullptr); tell(LOOK, nullptr, 0)) {
        time_sleep(TIME_SLICE / 2);
        for (G *g; (g = netpoll());)
            gmp_ready(g);
    }
    wg_done(&s.threads);
}

void gmp_start(int procs) {
    s = (Scheduler){
        .procs = procs,
        .events = chan_make(Event, 0),
        .jobs = chan_make(G *, 0),
        .rounds = chan_make(int, 1),
        .taken = chan_make(int, 0),
        .ended = chan_make(int, 0),
    };
    wg_add(&s.threads, 1);
    go(dispatch, nullptr);
}

void gmp_start_monitor(NetPoll *netpoll) {
    wg_add(&s.threads, 1);
    go(monitor, netpoll);
}

void gmp_submit(G *g) {
    tell(SUBMIT, g, 0);
}

void gmp_spawn(G *parent, G *child) {
    tell(SPAWN, child, parent->proc);
}

void gmp_ready(G *g) {
    tell(READY, g, 0);
}

void gmp_syscall(G *g) {
    tell(SYSCALL, g, 0);
}

void gmp_stop(void) {
    tell(STOP, nullptr, 0);
    wg_wait(&s.threads);
}
