// No lock: one goroutine owns the list of calls, watches their deadlines and gives each its result.
#include <stdlib.h>

#include "mux.h"

typedef struct Call {
    const Message *request;
    Message *reply;
    int64_t deadline;
    bool sent;
    chan(MuxResult) result;
    struct Call *next;
} Call;

typedef struct {
    enum { CALL, REPLY, DOWN, QUIT } kind;
    Call *call;
    Message reply;
} Mail;

struct Mux {
    Link link;
    chan(Mail) mailbox;
    chan(Message) outbox;
    WaitGroup receiver, sender, owner;
};

static void send_loop(Mux *m) {
    for (Message request; chan_recv(m->outbox, &request);)
        if (!m->link.send(m->link.self, &request))
            mux_shutdown(m);
    wg_done(&m->sender);
}

static void recv_loop(Mux *m) {
    for (Mail mail = {REPLY}; m->link.recv(m->link.self, &mail.reply);)
        chan_send(m->mailbox, mail);
    mux_shutdown(m);
    wg_done(&m->receiver);
}

// The place of the call with this tag, or else the end of the list.
static Call **find(Call **place, uint32_t tag) {
    while (*place && (*place)->request->tag != tag)
        place = &(*place)->next;
    return place;
}

static void finish(Call **place, MuxResult result) {
    Call *call = *place;
    *place = call->next;
    chan_send(call->result, result);
}

static void open_mail(Mail *mail, Call **calls, bool down) {
    if (mail->kind == CALL) {
        Call **place = find(calls, mail->call->request->tag);
        if (down || *place)
            chan_send(mail->call->result, down ? MUX_CLOSED : MUX_DUPLICATE_TAG);
        else
            *place = mail->call;
    } else if (mail->kind == REPLY) {
        Call **place = find(calls, mail->reply.tag);
        if (*place) {
            *(*place)->reply = mail->reply;
            finish(place, MUX_OK);
        }
    }
    while (down && *calls)
        finish(calls, MUX_CLOSED);
}

static void own_calls(Mux *m) {
    Call *calls = nullptr;
    Mail mail = {CALL};
    for (bool down = false; mail.kind != QUIT;) {
        Call *unsent = nullptr, **soonest = nullptr;
        for (Call **place = &calls; *place; place = &(*place)->next) {
            if (!unsent && !(*place)->sent)
                unsent = *place;
            if (!soonest || (*place)->deadline < (*soonest)->deadline)
                soonest = place;
        }
        Timer *timer = soonest ? timer_new((*soonest)->deadline - time_now()) : nullptr;
        chan(int64_t) alarm = timer ? timer->c : nullptr;
        chan(Message) outbox = unsent ? m->outbox : nullptr;
        Message request = unsent ? *unsent->request : (Message){};
        int ran = chan_select(on_recv(m->mailbox, &mail), on_send(outbox, request),
                              on_recv(alarm, nullptr));
        if (unsent && ran == 1) {
            unsent->sent = true;
        } else if (soonest && ran == 2) {
            finish(soonest, MUX_TIMEOUT);
        } else {
            down |= mail.kind == DOWN;
            open_mail(&mail, &calls, down);
        }
        timer_free(timer);
    }
    wg_done(&m->owner);
}

Mux *mux_new(Link link) {
    Mux *m = calloc(1, sizeof *m);
    *m = (Mux){link, chan_make(Mail, 0), chan_make(Message, 0)};
    wg_add(&m->sender, 1);
    wg_add(&m->receiver, 1);
    wg_add(&m->owner, 1);
    go(send_loop, m);
    go(recv_loop, m);
    go(own_calls, m);
    return m;
}

MuxResult mux_call(Mux *m, const Message *request, Message *reply, int64_t timeout) {
    Call call = {request, reply, time_now() + timeout, false, chan_make(MuxResult, 1)};
    chan_send(m->mailbox, (Mail){CALL, &call});
    MuxResult result;
    chan_recv(call.result, &result);
    chan_release(call.result);
    return result;
}

void mux_shutdown(Mux *m) {
    chan_send(m->mailbox, (Mail){DOWN});
    m->link.close(m->link.self);
}

void mux_free(Mux *m) {
    mux_shutdown(m);
    chan_close(m->outbox);
    wg_wait(&m->sender);
    wg_wait(&m->receiver);
    chan_send(m->mailbox, (Mail){QUIT});
    wg_wait(&m->owner);
    chan_release(m->mailbox);
    chan_release(m->outbox);
    free(m);
}
