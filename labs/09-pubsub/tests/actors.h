// The publishers and subscribers that the tests are played with.
#pragma once

#include "gotest.h"
#include "pubsub.h"

constexpr int MOST_EVENTS = 128;

// Receives until its channel is closed. Read what it got only after task_wait.
typedef struct {
    chan(Event) c;
    Task *task;
    int count;
    int values[MOST_EVENTS];
    Event events[MOST_EVENTS];
} Subscriber;

static inline void receive_all(Subscriber *sub) {
    for (Event e; chan_recv(sub->c, &e); sub->count++) {
        expect(sub->count < MOST_EVENTS, "a subscriber gets far more events than were published");
        sub->values[sub->count] = e.value;
        sub->events[sub->count] = e;
    }
}

static inline void start_receiving(Subscriber *sub, chan(Event) c) {
    sub->c = c;
    sub->task = task_start(receive_all, sub);
}

static inline void join(Server *s, Subscriber *sub, int buffer) {
    start_receiving(sub, chan_make(Event, buffer));
    expect_eq(subscribe(s, sub->c), PUBSUB_OK, "subscribing a new channel returns PUBSUB_OK");
}

static inline void await_close(Subscriber *sub) {
    doing("waiting for a subscriber's channel to be closed");
    task_wait(sub->task);
    doing("going on, after a subscriber's channel had been closed");
}

// Publishes first, first + 1, and so on.
typedef struct {
    Server *server;
    int first, count;
    int finished; // publishes that have returned; read it `atomically`
} Publisher;

static inline void publish_all(Publisher *p) {
    for (int i = 0; i < p->count; i++) {
        publish(p->server, (Event){.topic = i % TOPICS, .value = p->first + i});
        atomically {
            p->finished++;
        }
    }
}

// Fails unless the subscriber got exactly first, first + 1, ... in that order.
static inline void expect_run(const Subscriber *sub, int first, int count, const char *what) {
    int expected[count + 1];
    for (int i = 0; i < count; i++)
        expected[i] = first + i;
    expect_ints(sub->values, sub->count, expected, count, "%s", what);
}

static inline void expect_publisher_order(const Subscriber *sub, const Publisher *p) {
    int next = p->first;
    for (int i = 0; i < sub->count; i++)
        if (sub->values[i] >= p->first && sub->values[i] < p->first + p->count)
            expect_eq(sub->values[i], next++, "one publisher's events arrive in its own order");
    expect_eq(next - p->first, p->count, "a subscriber gets all of a publisher's events");
}
