// A client for a service that runs on several servers, any of which can answer any request.
#pragma once

#include "go.h"

typedef struct {
    int key;
} Args;

typedef struct {
    int value;
} Reply;

typedef struct {
    int count;       // the servers are numbered 0 to count - 1; there is at least one
    int64_t timeout; // how long to wait before asking one more; above 0

    // Asks one server, and blocks until it replies. That may take very long, and nothing can
    // interrupt it. Any number of goroutines may call it at once.
    Reply (*call_one)(void *context, int server, Args args);
    void *context; // for call_one; it stays valid for as long as any server is being asked
} Replicas;

// ---- Steps 1 and 2 ----

// Asks server 0 at once. Each time that `timeout` passes with no reply, it asks the next server as
// well, until all have been asked. Returns the first reply to arrive, from whichever server, as
// soon as it arrives. No server is asked twice, and none after that moment. If a reply and a
// timeout fall on the same instant, either may count as first. Any number of goroutines may call it
// at once, and none holds up another. While it waits it blocks: it does not spin or poll.
//
// From step 2 on, it leaves nothing behind:
// - When it has returned, none of its timers is running, and *replicas is no longer used.
// - When the last server that it asked has replied, its goroutines end and its memory is freed.
Reply call_any(const Replicas *replicas, Args args);

// ---- Step 3 ----

typedef struct Client Client; // you define it

// The client keeps its own copy of *replicas.
Client *client_new(const Replicas *replicas);

// Like call_any in every way, but begins with the preferred server, and goes on from there in a
// circle: with four servers, 2, 3, 0, 1. A new client prefers server 0. Each call, as it returns,
// makes the server whose reply it returns the preferred one.
Reply client_call(Client *c, Args args);

// Frees the client, without waiting for servers that have yet to reply. No client_call may be
// under way.
void client_free(Client *c);
