// A publish and subscribe server, and helpers for subscribers that are slow.
#pragma once

#include "go.h"

constexpr int TOPICS = 8;

typedef struct {
    int topic; // 0 to TOPICS - 1
    int value;
    int missed; // 0 when published; the helpers of steps 4 and 5 count in it
} Event;

// ---- Steps 1 and 2: the server ----
//
// Any number of goroutines may call subscribe, publish and cancel at once. A subscriber gets every
// event that is published after its subscribe returns and before its cancel is called, whatever
// the topic. All subscribers see one order, and if one publish returns before another is called,
// that order has it first.

typedef struct Server Server; // you define it

typedef enum { PUBSUB_OK, PUBSUB_ALREADY_SUBSCRIBED, PUBSUB_NOT_SUBSCRIBED } PubSubResult;

Server *server_new(void);

// From now on, sends events on c. The caller keeps c alive, and receives, until it is closed.
PubSubResult subscribe(Server *s, chan(Event) c);

// Sends e to every subscriber. The server keeps no backlog: while a subscriber has yet to take one
// event, the publish of the next does not return. It blocks: it does not spin or poll.
void publish(Server *s, Event e);

// Ends a subscription: c gets the events that are due to it, and is then closed. If c is not
// subscribed, it is left alone.
PubSubResult cancel(Server *s, chan(Event) c);

// Cancels all that are still subscribed, and frees the server with all that it made. No other call
// may be under way.
void server_free(Server *s);

// ---- Steps 3 to 5: the helpers ----
//
// Each stands between the server, which sends on `in`, and one subscriber, which receives from
// `out`. The caller runs it in a goroutine of its own. It never keeps the server waiting for the
// subscriber, offers what it holds at once, and blocks when there is nothing to do. After `in` is
// closed it delivers what it still holds, closes `out`, and returns.

// Passes on every event, in order.
void queue_events(chan(Event) in, chan(Event) out);

// Holds at most `limit` events, which is at least 1. When another comes, the oldest is dropped.
// In each event delivered, `missed` is the number dropped since the event delivered before it.
void drop_events(chan(Event) in, chan(Event) out, int limit);

// Holds at most one event a topic. A newer one replaces it, and takes over its place in the line.
// In each event delivered, `missed` is the number of events of that topic that it replaced.
void coalesce_events(chan(Event) in, chan(Event) out);
