// No send loop and no channels: callers take turns to send, and wait on a condition variable.
#include <stdlib.h>

#include "mux.h"
#include "todo.h"

typedef struct Call {
    uint32_t tag;
    Message *reply;
    bool answered;
    Cond changed;
    struct Call *next;
} Call;

struct Mux {
    Link link;
    WaitGroup receiving;
    Mutex sending;
    Mutex mu;
    Call *calls;
};

static void recv_loop(Mux *m) {
    for (Message reply; m->link.recv(m->link.self, &reply);) {
        mutex_lock(&m->mu);
        Call **place = &m->calls;
        while ((*place)->tag != reply.tag)
            place = &(*place)->next;
        Call *call = *place;
        *place = call->next;
        *call->reply = reply;
        call->answered = true;
        cond_signal(&call->changed);
        mutex_unlock(&m->mu);
    }
    wg_done(&m->receiving);
}

Mux *mux_new(Link link) {
    Mux *m = calloc(1, sizeof *m);
    m->link = link;
    wg_add(&m->receiving, 1);
    go(recv_loop, m);
    return m;
}

MuxResult mux_call(Mux *m, const Message *request, Message *reply, int64_t timeout) {
    Call call = {request->tag, reply};
    mutex_lock(&m->mu);
    call.next = m->calls;
    m->calls = &call;
    mutex_unlock(&m->mu);

    mutex_lock(&m->sending);
    m->link.send(m->link.self, request);
    mutex_unlock(&m->sending);

    mutex_lock(&m->mu);
    while (!call.answered)
        cond_wait(&call.changed, &m->mu);
    mutex_unlock(&m->mu);
    return MUX_OK;
}

void mux_shutdown(Mux *m) {
    todo("close the link, and make every call, now or later, return MUX_CLOSED");
}

void mux_free(Mux *m) {
    m->link.close(m->link.self);
    wg_wait(&m->receiving);
    free(m);
}
