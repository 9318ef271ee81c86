// Step 1 and no more: a send loop, a receive loop and a table, in a world where nothing goes wrong.
#include <stdlib.h>

#include "mux.h"
#include "table.h"
#include "todo.h"

struct Mux {
    Link link;
    chan(Message) outbox;
    WaitGroup loops;
    Mutex mu;
    TagTable pending;
};

static void send_loop(Mux *m) {
    for (Message request; chan_recv(m->outbox, &request);)
        m->link.send(m->link.self, &request);
    wg_done(&m->loops);
}

static void recv_loop(Mux *m) {
    for (Message reply; m->link.recv(m->link.self, &reply);) {
        mutex_lock(&m->mu);
        chan(Message) answer = table_remove(&m->pending, reply.tag);
        mutex_unlock(&m->mu);
        chan_send(answer, reply);
    }
    wg_done(&m->loops);
}

Mux *mux_new(Link link) {
    Mux *m = calloc(1, sizeof *m);
    m->link = link;
    m->outbox = chan_make(Message, 0);
    wg_add(&m->loops, 2);
    go(send_loop, m);
    go(recv_loop, m);
    return m;
}

MuxResult mux_call(Mux *m, const Message *request, Message *reply, int64_t timeout) {
    chan(Message) answer = chan_make(Message, 1);
    mutex_lock(&m->mu);
    table_add(&m->pending, request->tag, answer);
    mutex_unlock(&m->mu);
    chan_send(m->outbox, *request);
    chan_recv(answer, reply);
    chan_release(answer);
    return MUX_OK;
}

void mux_shutdown(Mux *m) {
    todo("close the link, and make every call, now or later, return MUX_CLOSED");
}

void mux_free(Mux *m) {
    m->link.close(m->link.self);
    chan_close(m->outbox);
    wg_wait(&m->loops);
    chan_release(m->outbox);
    table_free(&m->pending);
    free(m);
}
