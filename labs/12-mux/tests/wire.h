// A link whose far end is the test. It is made of channels, because a real link orders things too:
// a request is sent before its reply arrives.
#pragma once

#include <string.h>

#include "gotest.h"
#include "mux.h"

#define MS MILLISECOND

typedef struct {
    Mux *mux;
    chan(Message) requests;
    chan(Message) replies;
    chan(Token) closed;
    chan(Token) unstuck;

    // Use these `atomically`.
    int64_t linger;     // how long a send or recv takes to return, once it has failed
    bool stuck, broken; // what becomes of a send
    bool is_closed, is_freed;
    int sending, receiving;
} Wire;

static inline void expect_not_freed(const Wire *w, const char *call) {
    expect(!w->is_freed, "the link's %s was called after mux_free had returned", call);
}

static inline bool leave(Wire *w, int *inside, bool ok) {
    int64_t linger = 0;
    atomically {
        linger = ok ? 0 : w->linger;
        *inside -= linger == 0;
    }
    if (linger > 0) {
        time_sleep(linger);
        atomically {
            --*inside;
        }
    }
    return ok;
}

static inline bool wire_send(void *self, const Message *message) {
    Wire *w = self;
    bool stuck = false, ok = false;
    atomically {
        expect_not_freed(w, "send");
        expect(++w->sending == 1, "two goroutines are in the link's send at once");
        stuck = w->stuck;
        ok = !w->broken && !w->is_closed;
    }
    if (ok && stuck)
        ok = chan_select(on_recv(w->unstuck, NULL), on_recv(w->closed, NULL)) == 0;
    if (ok)
        chan_send(w->requests, *message);
    return leave(w, &w->sending, ok);
}

static inline bool wire_recv(void *self, Message *message) {
    Wire *w = self;
    atomically {
        expect_not_freed(w, "recv");
        expect(++w->receiving == 1, "two goroutines are in the link's recv at once");
    }
    bool ok = false;
    chan_select(on_recv_ok(w->replies, message, &ok), on_recv(w->closed, NULL));
    return leave(w, &w->receiving, ok);
}

static inline void wire_close(void *self) {
    Wire *w = self;
    bool first = false;
    atomically {
        expect_not_freed(w, "close");
        first = !w->is_closed;
        w->is_closed = true;
    }
    if (first)
        chan_close(w->closed);
}

// Each direction has room for this many messages, so that only a stuck link makes a send wait.
static inline Wire *open_wire_for(int messages) {
    static Wire wires[2];
    static int used;
    Wire *w = &wires[used++];
    *w = (Wire){NULL, chan_make(Message, messages), chan_make(Message, messages),
                chan_make(Token, 0), chan_make(Token, 0)};
    doing("making a mux");
    w->mux = mux_new((Link){wire_send, wire_recv, wire_close, w});
    return w;
}

static inline Wire *open_wire(void) {
    return open_wire_for(8);
}

static inline void free_mux(Wire *w) {
    doing("freeing the mux");
    mux_free(w->mux);
    atomically {
        expect(w->is_closed, "mux_free must close the link");
        expect(w->sending + w->receiving == 0,
               "mux_free returned while a goroutine was still in the link's %s",
               w->sending ? "send" : "recv");
        w->is_freed = true;
    }
    chan_release(w->requests);
    chan_release(w->replies);
    chan_release(w->closed);
    chan_release(w->unstuck);
}

// From now on, sends block. A wire can be stuck once.
static inline void stick(Wire *w) {
    atomically {
        w->stuck = true;
    }
}

static inline void unstick(Wire *w) {
    chan_close(w->unstuck);
}

// ---- The far end. A body is one int, and a reply's is the negative of its request's. ----

static inline Message message_of(uint32_t tag, int number) {
    Message message = {tag, sizeof number};
    memcpy(message.body, &number, sizeof number);
    return message;
}

static inline int number_in(Message message) {
    int number;
    memcpy(&number, message.body, sizeof number);
    return number;
}

static inline Message take_request(Wire *w) {
    Message request;
    chan_recv(w->requests, &request);
    return request;
}

static inline void answer(Wire *w, Message request) {
    chan_send(w->replies, message_of(request.tag, -number_in(request)));
}

static inline void expect_nothing_sent(Wire *w, const char *why) {
    wait_blocked();
    expect(chan_len(w->requests) == 0, "%s", why);
}

// ---- The callers ----

typedef struct {
    Wire *wire;
    uint32_t tag;
    int number;
    int64_t timeout, delay;
    Task *task;
    MuxResult result; // read this and the rest after task_wait
    Message request, reply;
    int64_t took;
} Call;

static inline void make_call(Call *c) {
    if (c->delay > 0)
        time_sleep(c->delay);
    c->request = message_of(c->tag, c->number);
    int64_t began = time_now();
    Message reply = {0};
    c->result = mux_call(c->wire->mux, &c->request, &reply, c->timeout);
    c->took = time_now() - began;
    c->reply = reply;
    c->request = message_of(0, 0); // it is the caller's again
}

static inline Call *start_later(Wire *w, uint32_t tag, int64_t timeout, int64_t delay) {
    static Call calls[8];
    static int used;
    Call *c = &calls[used++];
    *c = (Call){w, tag, 100 + used, timeout, delay};
    c->task = task_start(make_call, c);
    return c;
}

static inline Call *start(Wire *w, uint32_t tag) {
    return start_later(w, tag, HOUR, 0);
}

// Waits for the call's request, which must be the next to be sent.
static inline Message request_of(Call *c) {
    doing("waiting for the request with tag %u to be sent", c->tag);
    Message request = take_request(c->wire);
    expect_eq(request.tag, c->tag, "the tag of the next request to be sent");
    expect(request.length == sizeof(int) && number_in(request) == c->number,
           "the request with tag %u must be sent once, and unchanged", c->tag);
    return request;
}

static inline const char *name_of(MuxResult result) {
    static const char *const names[] = {"MUX_OK", "MUX_DUPLICATE_TAG", "MUX_TIMEOUT", "MUX_CLOSED"};
    return result <= MUX_CLOSED ? names[result] : "a value that is no MuxResult";
}

static inline void expect_result(const Call *c, MuxResult expected, const char *what) {
    expect_str(name_of(c->result), name_of(expected), "the result of %s", what);
    if (expected != MUX_OK)
        return;
    expect_eq(c->reply.tag, c->tag, "the tag of the reply to %s", what);
    expect(c->reply.length == sizeof(int) && number_in(c->reply) == -c->number,
           "%s must get the reply that was sent to it, unchanged", what);
}

// `what` names the call, as in "a call whose reply has arrived".
static inline void await(Call *c, const char *what) {
    doing("waiting for the return of %s (tag %u)", what, c->tag);
    task_wait(c->task);
}

// The call must return without any more time passing.
static inline void finish(Call *c, MuxResult expected, const char *what) {
    int64_t began = time_now();
    await(c, what);
    expect_result(c, expected, what);
    expect_time(time_now() - began, 0, "the further wait for the return of %s", what);
}

// Makes one call, and answers it.
static inline void round_trip(Wire *w, uint32_t tag, const char *what) {
    Call *c = start(w, tag);
    wait_blocked();
    if (task_done(c->task))
        finish(c, MUX_OK, what);
    answer(w, request_of(c));
    finish(c, MUX_OK, what);
}
