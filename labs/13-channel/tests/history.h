// Senders and receivers that note what each call returned, and the check of their joint history.
#pragma once

#include "channel.h"
#include "gotest.h"

constexpr int MOST_VALUES = 1024, UNSET = -1;
constexpr int CROWD = 150; // more threads than the round numbers that an array is given

// Sends first, first + 1, and so on, until it has sent `count` or a send returns false.
typedef struct {
    Channel *c;
    int first, count;
    int accepted; // sends that returned true; read it after task_wait
    Task *task;
} Sender;

static inline void send_all(Sender *s) {
    while (s->accepted < s->count && channel_send(s->c, s->first + s->accepted))
        s->accepted++;
}

static inline void start_sender(Sender *s, Channel *c, int first, int count) {
    *s = (Sender){c, first, count};
    s->task = task_start(send_all, s);
}

// Receives until it has `wanted` values or finds a channel closed. Read it after task_wait.
typedef struct {
    Channel *c, *other; // with `selects`, the two arguments of channel_select
    bool selects;
    int wanted, count;
    int chosen; // by its latest select
    Task *task;
    int values[MOST_VALUES];
} Receiver;

static inline void receive_all(Receiver *r) {
    while (r->count < r->wanted) {
        int value = UNSET;
        bool ok = r->count % 2; // so that a select that leaves it alone is noticed
        if (r->selects)
            r->chosen = channel_select(r->c, r->other, &value, &ok);
        else
            ok = channel_recv(r->c, &value);
        if (!ok) {
            expect_eq(value, 0, "the value stored by a receive that reports a closed channel");
            return;
        }
        r->values[r->count++] = value;
    }
}

static inline void start_receiver(Receiver *r, Channel *c, int wanted) {
    r->c = c;
    r->wanted = wanted;
    r->task = task_start(receive_all, r);
}

static inline void start_selector(Receiver *r, Channel *a, Channel *b, int wanted) {
    r->selects = true;
    r->other = b;
    start_receiver(r, a, wanted);
}

// Lets every other thread get as far as it can.
static inline void settle(void) {
    expect(wait_blocked(),
           "a thread that cannot go on must sleep in pthread_cond_wait, but it spins");
}

static inline void expect_sent(Channel *c, int value) {
    expect(channel_send(c, value), "a send on a channel that is open must return true");
}

static inline void expect_received(Channel *c, int expected, const char *what) {
    int value = UNSET;
    expect(channel_recv(c, &value), "channel_recv returned false in place of %s", what);
    expect_eq(value, expected, "%s", what);
}

static inline void expect_closed(Channel *c, const char *when) {
    int value = UNSET;
    doing("receiving %s", when);
    bool ok = channel_recv(c, &value);
    expect(!ok, "a receive %s must return false, but it got %d", when, value);
    expect_eq(value, 0, "the value stored by a receive that returns false");
}

static inline void expect_delivered_once(const Sender *s, const Receiver *rs, int receivers) {
    int times[MOST_VALUES] = {};
    for (const Receiver *r = rs; r < rs + receivers; r++) {
        int latest = 0;
        for (int i = 0; i < r->count; i++) {
            int index = r->values[i] - s->first;
            if (index < 0 || index >= s->count)
                continue;
            expect(index >= latest, "%d was sent before %d, but one thread received it later",
                   r->values[i], s->first + latest);
            latest = index;
            times[index]++;
        }
    }
    for (int i = 0; i < s->count; i++)
        expect_eq(times[i], i < s->accepted, "times that %d is received, given that %s",
                  s->first + i,
                  i < s->accepted ? "its send returned true" : "no send of it returned true");
}

// Waits for them all. Nothing may be lost, doubled, invented or out of order.
static inline void expect_history(Sender *ss, int senders, Receiver *rs, int receivers) {
    int sent = 0, received = 0;
    for (int i = 0; i < senders; i++) {
        task_wait(ss[i].task);
        sent += ss[i].accepted;
    }
    for (int i = 0; i < receivers; i++) {
        task_wait(rs[i].task);
        received += rs[i].count;
    }
    for (int i = 0; i < senders; i++)
        expect_delivered_once(&ss[i], rs, receivers);
    expect_eq(received, sent, "values received, against sends that returned true");
}

// The same for channels that nobody closes, where every send must succeed.
static inline void expect_all_delivered(Sender *ss, int senders, Receiver *rs, int receivers) {
    expect_history(ss, senders, rs, receivers);
    for (int i = 0; i < senders; i++)
        expect_eq(ss[i].accepted, ss[i].count, "sends on an open channel that return true");
}
