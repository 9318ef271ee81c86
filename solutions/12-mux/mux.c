// Many calls at once over one link. One goroutine sends and one receives, so neither the link's
// send nor its recv ever runs twice at once.
#include <stdlib.h>

#include "mux.h"
#include "table.h"

struct Mux {
    Link link;
    chan(Message) outbox;
    chan(Token) down; // closed when the mux goes down
    Once going_down;
    WaitGroup loops;

    Mutex mu;         // never held while blocked
    TagTable pending; // each call adds and removes its own entry, and nobody else does
};

static void go_down(Mux *m) {
    chan_close(m->down);
    m->link.close(m->link.self);
}

void mux_shutdown(Mux *m) {
    once_do(&m->going_down, go_down, m);
}

static void send_loop(Mux *m) {
    Message request;
    while (chan_select(on_recv(m->outbox, &request), on_recv(m->down, nullptr)) == 0)
        if (!m->link.send(m->link.self, &request))
            mux_shutdown(m);
    wg_done(&m->loops);
}

// The lock keeps the call from releasing its channel meanwhile. A second reply finds no room.
static void deliver(Mux *m, Message reply) {
    mutex_lock(&m->mu);
    defer_unlock(&m->mu);
    chan(Message) answer = table_get(&m->pending, reply.tag);
    if (answer)
        chan_select(on_send(answer, reply), on_default);
}

static void recv_loop(Mux *m) {
    for (Message reply; m->link.recv(m->link.self, &reply);)
        deliver(m, reply);
    mux_shutdown(m);
    wg_done(&m->loops);
}

Mux *mux_new(Link link) {
    Mux *m = calloc(1, sizeof *m);
    m->link = link;
    m->outbox = chan_make(Message, 0);
    m->down = chan_make(Token, 0);
    wg_add(&m->loops, 2);
    go(send_loop, m);
    go(recv_loop, m);
    return m;
}

static MuxResult exchange(Mux *m, const Message *request, chan(Message) answer, Message *reply,
                          int64_t timeout) {
    Timer *timer = timer_new(timeout);
    defer(timer_free, timer);
    chan(Message) outbox = m->outbox;
    for (;;) {
        switch (chan_select(on_send(outbox, *request), on_recv(answer, reply),
                            on_recv(timer->c, nullptr), on_recv(m->down, nullptr))) {
        case 0:
            outbox = nullptr;
            break;
        case 1:
            return MUX_OK;
        case 2:
            return MUX_TIMEOUT;
        case 3:
            // The select may have picked this case although the reply was there too.
            return chan_select(on_recv(answer, reply), on_default) == 0 ? MUX_OK : MUX_CLOSED;
        }
    }
}

MuxResult mux_call(Mux *m, const Message *request, Message *reply, int64_t timeout) {
    uint32_t tag = request->tag;
    chan(Message) answer = chan_make(Message, 1);
    MuxResult result = MUX_DUPLICATE_TAG;

    // The entry comes first, because the reply may come before the send returns.
    mutex_lock(&m->mu);
    bool added = table_add(&m->pending, tag, answer);
    mutex_unlock(&m->mu);

    if (added) {
        result = exchange(m, request, answer, reply, timeout);
        mutex_lock(&m->mu);
        table_remove(&m->pending, tag);
        mutex_unlock(&m->mu);
    }
    chan_release(answer);
    return result;
}

void mux_free(Mux *m) {
    mux_shutdown(m);
    wg_wait(&m->loops);
    chan_release(m->outbox);
    chan_release(m->down);
    table_free(&m->pending);
    free(m);
}
