// One counter under a mutex is both the semaphore and the count of unfinished work.
#include <stdlib.h>

#include "limiter.h"

struct Limiter {
    int limit;
    Mutex mu;
    int running;
    Cond changed;
};

typedef struct {
    Limiter *limiter;
    Work *work;
    void *argument;
} Call;

static void run(Call *call) {
    call->work(call->argument);
    Limiter *l = call->limiter;
    mutex_lock(&l->mu);
    l->running--;
    cond_broadcast(&l->changed);
    mutex_unlock(&l->mu);
}

static bool start(Call call, bool patient) {
    Limiter *l = call.limiter;
    mutex_lock(&l->mu);
    defer_unlock(&l->mu);
    while (patient && l->running == l->limit)
        cond_wait(&l->changed, &l->mu);
    if (l->running == l->limit)
        return false;
    l->running++;
    go_copy(run, call);
    return true;
}

Limiter *limiter_new(int limit) {
    Limiter *l = calloc(1, sizeof *l);
    l->limit = limit;
    return l;
}

void limiter_go(Limiter *l, Work *work, void *argument) {
    start((Call){l, work, argument}, true);
}

bool limiter_try_go(Limiter *l, Work *work, void *argument) {
    return start((Call){l, work, argument}, false);
}

void limiter_wait(Limiter *l) {
    mutex_lock(&l->mu);
    defer_unlock(&l->mu);
    while (l->running > 0)
        cond_wait(&l->changed, &l->mu);
}

void limiter_free(Limiter *l) {
    limiter_wait(l);
    free(l);
}
