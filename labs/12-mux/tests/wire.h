// A link whose far end is the test. It is made of channels, because a real link orders things too:
// a request is sent before its reply arrives.
#pragma once

#include <string.h>

#include "gotest.h"
#include "mux.h"

constexpr int64_t MS = MILLISECOND;

typedef struct {
    Mux *mux;
    chan(Message) requests;
    chan(Message) replies;
    chan(Token) closed;
    chan(Token) unstuck;

    // Use these `atomically`.
    int64_t linger;     // how long a send or recv takes to return, once it has failed
    bool stuck, broken; // what becomes of a send
    bool leaky;         // a send that is stuck has let its message through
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
    bool stuck = false, leaky = false, ok = false;
    atomically {
        expect_not_freed(w, "send");
        expect(++w->sending == 1, "two goroutines are in the link's send at once");
        stuck = w->stuck;
        leaky = w->leaky;
        ok = !w->broken && !w->is_closed;
    }
    if (ok && leaky)
        chan_send(w->requests, *message);
    if (ok && stuck)
        ok = chan_select(on_recv(w->unstuck, nullptr), on_recv(w->closed, nullptr)) == 0;
    if (ok && !leaky)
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
    chan_select(on_recv_ok(w->replies, message, &ok), on_recv(w->closed, nullptr));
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
    w->requests = chan_make(Message, messages);
    w->replies = chan_make(Message, messages);
    w->closed = chan_make(Token, 0);
    w->unstuck = chan_make(Token, 0);
    doing("making a mux");
    w->mux = mux_new((Link){wire_send, wire_recv, wire_close, w});
    return w;
}

// A test settles between the things that it does not mean to overlap. That leaves it few schedules,
// all about its own subject.
static inline void settle(void) {
    expect(wait_blocked(), "a goroutine spins: one that has to wait must block");
}

static inline Wire *open_wire(void) {
    Wire *w = open_wire_for(8);
    settle();
    return w;
}

static inline void set_linger(Wire *w, int64_t linger) {
    atomically {
        w->linger = linger;
    }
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

// For a test that is not about mux_free. A link that is slow to close leaves fewer orders to try.
static inline void wind_up(Wire *w) {
    set_linger(w, MS);
    free_mux(w);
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
    settle();
    expect(chan_len(w->requests) == 0, "%s", why);
}
