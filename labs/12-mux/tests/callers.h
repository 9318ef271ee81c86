// Goroutines that each make one call, and the checks of how it ends.
#pragma once

#include "wire.h"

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
    Message reply = {};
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

// The same, once the call and the mux have come to rest.
static inline Message settled_request_of(Call *c) {
    doing("making a call with tag %u", c->tag);
    settle();
    return request_of(c);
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

// The same, once everything else that happens at this instant has happened.
static inline void finish_settled(Call *c, MuxResult expected, const char *what) {
    doing("waiting for the return of %s (tag %u)", what, c->tag);
    settle();
    finish(c, expected, what);
}

// Makes one call, and answers it.
static inline void round_trip(Wire *w, uint32_t tag, const char *what) {
    Call *c = start(w, tag);
    settle();
    if (task_done(c->task))
        finish(c, MUX_OK, what);
    answer(w, request_of(c));
    finish_settled(c, MUX_OK, what);
}
