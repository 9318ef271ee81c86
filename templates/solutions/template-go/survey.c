#include "survey.h"

typedef struct {
    Probe probe;
    int host;
    chan(bool) answers;
} Question;

static void ask(Question *q) {
    chan_send(q->answers, q->probe(q->host));
}

int count_up(int hosts, Probe probe) {
    chan(bool) answers = chan_make(bool, hosts);
    for (int host = 0; host < hosts; host++) {
        Question q = {probe, host, answers};
        go_copy(ask, q);
    }
    int up = 0;
    for (int i = 0; i < hosts; i++) {
        bool is_up;
        chan_recv(answers, &is_up);
        up += is_up;
    }
    chan_release(answers);
    return up;
}
