// Step 1 on pthreads. One lock guards everything, and the Ms end by themselves after the last G.
#include "gmp.h"

#include <pthread.h>

#include "gqueue.h"
#include "todo.h"

typedef struct {
    pthread_t thread;
    GQueue local;
    int local_streak; // picks since the last from the global queue
} P;

static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static P ps[MAX_PROCS];
static GQueue global;
static int proc_count, alive;
static bool stopping;

static G *pick(P *p) {
    if (p->local.count > 0 && (global.count == 0 || p->local_streak < 30)) {
        p->local_streak++;
        return gqueue_pop(&p->local);
    }
    p->local_streak = 0;
    return gqueue_pop(&global);
}

static void *run_m(void *argument) {
    P *p = argument;
    pthread_mutex_lock(&mu);
    while (!stopping || alive > 0) {
        G *g = pick(p);
        if (!g) {
            pthread_cond_wait(&changed, &mu);
            continue;
        }
        pthread_mutex_unlock(&mu);
        g->proc = (int)(p - ps);
        Want want = g->run(g);
        pthread_mutex_lock(&mu);
        if (want == WANT_YIELD)
            gqueue_push(&global, g);
        else
            alive--;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&mu);
    return nullptr;
}

void gmp_start(int procs) {
    proc_count = procs;
    stopping = false;
    for (int i = 0; i < procs; i++)
        pthread_create(&ps[i].thread, nullptr, run_m, &ps[i]);
}

static void add(GQueue *q, G *g) {
    pthread_mutex_lock(&mu);
    alive++;
    gqueue_push(q, g);
    pthread_mutex_unlock(&mu);
    pthread_cond_signal(&changed);
}

void gmp_submit(G *g) {
    add(&global, g);
}

void gmp_spawn(G *parent, G *child) {
    add(&ps[parent->proc].local, child);
}

void gmp_stop(void) {
    pthread_mutex_lock(&mu);
    stopping = true;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mu);
    for (int i = 0; i < proc_count; i++)
        pthread_join(ps[i].thread, nullptr);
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
