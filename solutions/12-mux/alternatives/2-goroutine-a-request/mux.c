// Each request is sent by a goroutine of its own. Whoever takes a call out of the table decides its
// result, and going down closes every channel that is in it.
#include <stdlib.h>

#include "mux.h"
#include "table.h"

struct Mux {
    Link link;
    WaitGroup goroutines;
    Mutex sending;
    Mutex mu;
    TagTable pending;
    bool down;
};

typedef struct {
    Mux *m;
    Message request;
} Sending;

void mux_shutdown(Mux *m) {
    mutex_lock(&m->mu);
    m->down = true;
    for (int i = 0; i < m->pending.count; i++)
        chan_close(m->pending.entries[i].c);
    table_free(&m->pending);
    mutex_unlock(&m->mu);
    m->link.close(m->link.self);
}

static void send_one(Sending *s) {
    Mux *m = s->m;
    mutex_lock(&m->sending);
    bool sent = m->link.send(m->link.self, &s->request);
    mutex_unlock(&m->sending);
    if (!sent)
        mux_shutdown(m);
    wg_done(&m->goroutines);
}

static void recv_loop(Mux *m) {
    for (Message reply; m->link.recv(m->link.self, &reply);) {
        mutex_lock(&m->mu);
        chan(Message) answer = table_remove(&m->pending, reply.tag);
        mutex_unlock(&m->mu);
        if (answer)
            chan_send(answer, reply);
    }
    mux_shutdown(m);
    wg_done(&m->goroutines);
}

Mux *mux_new(Link link) {
    Mux *m = calloc(1, sizeof *m);
    m->link = link;
    wg_add(&m->goroutines, 1);
    go(recv_loop, m);
    return m;
}

static MuxResult enter(Mux *m, uint32_t tag, chan(Message) answer) {
    mutex_lock(&m->mu);
    defer_unlock(&m->mu);
    if (m->down)
        return MUX_CLOSED;
    return table_add(&m->pending, tag, answer) ? MUX_OK : MUX_DUPLICATE_TAG;
}

// False if somebody else has taken the call out, and so will send on its channel or has closed it.
static bool withdraw(Mux *m, uint32_t tag, chan(Message) answer) {
    mutex_lock(&m->mu);
    defer_unlock(&m->mu);
    return table_get(&m->pending, tag) == answer && table_remove(&m->pending, tag);
}

MuxResult mux_call(Mux *m, const Message *request, Message *reply, int64_t timeout) {
    chan(Message) answer = chan_make(Message, 0);
    MuxResult result = enter(m, request->tag, answer);
    if (result == MUX_OK) {
        wg_add(&m->goroutines, 1);
        go_copy(send_one, (Sending){m, *request});
        Timer *timer = timer_new(timeout);
        bool open;
        if (chan_select(on_recv_ok(answer, reply, &open), on_recv(timer->c, nullptr)) == 0)
            result = open ? MUX_OK : MUX_CLOSED;
        else if (withdraw(m, request->tag, answer))
            result = MUX_TIMEOUT;
        else
            result = chan_recv(answer, reply) ? MUX_OK : MUX_CLOSED;
        timer_free(timer);
    }
    chan_release(answer);
    return result;
}

void mux_free(Mux *m) {
    mux_shutdown(m);
    wg_wait(&m->goroutines);
    free(m);
}
