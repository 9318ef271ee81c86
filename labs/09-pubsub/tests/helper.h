// What the tests of steps 3 to 5 share. The test plays the server, on `in`.
#pragma once

#include "actors.h"

typedef struct {
    chan(Event) in;
    chan(Event) out;
    int limit; // for step 4
    Task *task;
} Helper;

// `run` calls the function under test.
static inline Helper *start_helper(void (*run)(Helper *), int limit) {
    static Helper helpers[2];
    static int count;
    Helper *h = &helpers[count++];
    h->in = chan_make(Event, 0);
    h->out = chan_make(Event, 0);
    h->limit = limit;
    h->task = task_start(run, h);
    return h;
}

static inline void put(Helper *h, int topic, int value) {
    doing("sending event %d to the helper, which must take it whatever its subscriber does", value);
    chan_send(h->in, (Event){.topic = topic, .value = value});
}

static inline void expect_event(Helper *h, int topic, int value, int missed) {
    doing("waiting for the helper to offer event %d", value);
    int64_t asked = time_now();
    Event e;
    expect(chan_recv(h->out, &e), "`out` is closed, but event %d has not been delivered", value);
    expect_eq(e.value, value, "the value of the next event delivered");
    expect_eq(e.topic, topic, "the topic of event %d", value);
    expect_eq(e.missed, missed, "`missed` in event %d", value);
    expect_time(time_now() - asked, 0, "how long a ready subscriber waits for a held event");
}

// Call it after closing `in` and receiving all that is due.
static inline void expect_end(Helper *h) {
    doing("waiting for the helper to close `out`, now that `in` is closed and all is delivered");
    Event e;
    expect(!chan_recv(h->out, &e), "all was delivered, but another event came, with value %d",
           e.value);
    doing("waiting for the helper to return");
    task_wait(h->task);
}

// No helper has a reason to hold back or change an event that its subscriber is waiting for.
static inline void check_keeps_up(Helper *h) {
    for (int value = 1, count = choose(0, 3); value <= count; value++) {
        put(h, 1, value);
        expect_event(h, 1, value, 0);
    }
    chan_close(h->in);
    expect_end(h);
}

static inline void check_rests(Helper *h) {
    expect(wait_blocked(), "with nothing to do, the helper must block, but it spins");
    expect(chan_select(on_recv(h->out, nullptr), on_default) == 1,
           "no event has come in, but the helper offers one, or has closed `out`");
    put(h, 0, 7);
    expect(wait_blocked(), "while its subscriber is busy, the helper must block, but it spins");
    doing("closing `in` while the helper still holds an event");
    chan_close(h->in);
    expect(wait_blocked(),
           "after `in` is closed the helper spins: a closed channel is always ready");
    expect_event(h, 0, 7, 0);
    expect_end(h);
}

// Sends 0 to count - 1, spread over `topics`, to a subscriber that receives as it pleases.
static inline void run_freely(Helper *h, Subscriber *sub, int count, int topics) {
    start_receiving(sub, h->out);
    for (int value = 0; value < count; value++)
        put(h, value % topics, value);
    chan_close(h->in);
    await_close(sub);
    task_wait(h->task);
}

// For the helpers that do not merge. There must be room for three events.
static inline void check_repeats(Helper *h) {
    for (int i = 0; i < 3; i++)
        put(h, 2, 9);
    chan_close(h->in);
    for (int i = 0; i < 3; i++)
        expect_event(h, 2, 9, 0);
    expect_end(h);
}
