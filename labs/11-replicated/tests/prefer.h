// Checked calls through a Client.
#pragma once

#include "tidy.h"

typedef struct {
    Cluster *cluster;
    Client *client;
} Session;

static inline Session open_session(int servers, int64_t timeout) {
    Cluster *cluster = cluster_of(servers, timeout);
    Replicas *lent = lend(cluster);
    doing("making a client, and then freeing the Replicas that it was made from");
    Client *client = client_new(lent);
    free(lent);
    return (Session){cluster, client};
}

static inline void close_session(Session s) {
    doing("freeing the client");
    int64_t began = time_now();
    client_free(s.client);
    expect_time(time_now() - began, 0, "how long client_free waits");
    expect_no_timers();
    let_all_finish();
}

// Makes one client_call, which must begin with `first`, and returns the server that won.
static inline int ask(Session s, int first, const int64_t *latency) {
    Args args = script(s.cluster, latency, first,
                       ": the one whose reply this client returned last, or 0 if there is none");
    return winner_of(args, client_call(s.client, args));
}

// A call for a task to make, after a delay.
typedef struct {
    Session session;
    const int64_t *latency;
    int64_t delay;
    int first, winner;
} Caller;

static inline void ask_later(Caller *c) {
    time_sleep(c->delay);
    c->winner = ask(c->session, c->first, c->latency);
}
