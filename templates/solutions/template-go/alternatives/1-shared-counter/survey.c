// Another right design. It keeps the tests from demanding more than the contract does.
#include "survey.h"

typedef struct {
    Probe probe;
    WaitGroup pending;
    Mutex mu; // guards up
    int up;
} Survey;

typedef struct {
    Survey *survey;
    int host;
} Question;

static void ask(Question *q) {
    Survey *s = q->survey;
    bool is_up = s->probe(q->host);
    mutex_lock(&s->mu);
    s->up += is_up;
    mutex_unlock(&s->mu);
    wg_done(&s->pending);
}

int count_up(int hosts, Probe probe) {
    Survey s = {.probe = probe};
    wg_add(&s.pending, hosts);
    for (int host = 0; host < hosts; host++)
        go_copy(ask, (Question){&s, host});
    wg_wait(&s.pending);
    return s.up;
}
