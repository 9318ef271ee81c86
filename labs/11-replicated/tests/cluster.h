// Servers that follow a script, and the checks that a call keeps to its timetable.
#pragma once

#include <stdlib.h>

#include "gotest.h"
#include "replicated.h"

constexpr int64_t MS = MILLISECOND;
constexpr int64_t TIMEOUT = 10 * MS;
constexpr int64_t SLOW = MINUTE; // far beyond any timeout

constexpr int MANY = 300, MOST_SERVERS = 1000, MOST_CALLS = 1024, ANY_SERVER = -1;

// A cluster is its own context. It is never freed, so that late servers can still use it.
typedef Replicas Cluster;

// One call, as the servers see it. They share it, so it is written only `atomically`.
typedef struct {
    const Cluster *cluster;
    const int64_t *latency; // of each server
    int first;              // the server that it must begin with, or ANY_SERVER
    int asked;
    const char *why_first;
    int64_t began, deadline; // the deadline is when the first reply so far will arrive
} Script;

static Script scripts[MOST_CALLS]; // by the key in the call's Args
static int keys_used;

// What server 0 replies to the first call. The other replies count up from it.
static int first_value = 1;

static inline void check_turn(Script *s, int server, int64_t now) {
    int count = s->cluster->count;
    expect(server >= 0 && server < count, "server %d was asked, but the servers are 0 to %d",
           server, count - 1);
    expect(s->asked < count, "server %d was asked a second time in one call", server);
    expect(now <= s->deadline, "server %d was asked although a reply had already arrived", server);
    if (s->first == ANY_SERVER)
        s->first = server;
    int turn = (server - s->first + count) % count;
    if (s->asked == 0) {
        expect_time(now - s->began, 0, "how long the call is held up before it asks any server");
        expect_eq(server, s->first, "the server to be asked first%s", s->why_first);
    }
    expect_eq(turn, s->asked,
              "how many servers are asked before server %d, in a call that began with server %d",
              server, s->first);
    expect_time(now - s->began, turn * s->cluster->timeout,
                "how far into the call server %d is asked, with a timeout of %d ms", server,
                (int)(s->cluster->timeout / MS));
}

static inline Reply serve(void *context, int server, Args args) {
    int64_t now = time_now(), latency = 0;
    atomically {
        expect(args.key >= 0 && args.key < keys_used, "call_one must get the caller's args");
        Script *s = &scripts[args.key];
        expect(context == s->cluster, "call_one must get the context that is in the Replicas");
        check_turn(s, server, now);
        s->asked++;
        latency = s->latency[server];
        if (now + latency < s->deadline)
            s->deadline = now + latency;
    }
    if (latency > 0)
        time_sleep(latency);
    return (Reply){first_value + args.key * MOST_SERVERS + server};
}

static inline Cluster *cluster_of(int count, int64_t timeout) {
    static Cluster clusters[2];
    static int used;
    Cluster *cluster = &clusters[used++];
    *cluster = (Cluster){count, timeout, serve, cluster};
    return cluster;
}

// The latencies must last until every server has been asked, which may be after the call returns.
static inline Args script(const Cluster *cluster, const int64_t *latency, int first,
                          const char *why_first) {
    int64_t now = time_now();
    Args args = {};
    atomically {
        args.key = keys_used++;
        scripts[args.key] = (Script){cluster, latency, first, 0, why_first, now, INT64_MAX};
    }
    return args;
}

// Latencies that last to the end of the test: LATENCIES(SLOW, 3 * MS).
#define LATENCIES(...)                                                                             \
    keep((const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

static inline const int64_t *keep(const int64_t *values, int count) {
    static int64_t kept[64];
    static int used;
    int64_t *copy = nullptr;
    atomically {
        copy = kept + used;
        for (int i = 0; i < count; i++)
            kept[used++] = values[i];
    }
    return copy;
}

static inline const int64_t *only_last_is_quick(int servers) {
    static int64_t latency[MOST_SERVERS];
    for (int i = 0; i < servers; i++)
        latency[i] = i < servers - 1 ? SLOW : MS;
    return latency;
}

// Call it as the call returns. Checks that the reply was a first one, and says whose it was.
static inline int winner_of(Args args, Reply reply) {
    int64_t now = time_now();
    int winner = reply.value - first_value - args.key * MOST_SERVERS;
    atomically {
        const Script *s = &scripts[args.key];
        int count = s->cluster->count;
        expect(winner >= 0 && winner < count,
               "the call returned %d, which no server sent in reply to it", reply.value);
        int64_t earliest = INT64_MAX, winners_time = 0;
        int quickest = 0;
        for (int turn = 0; turn < count; turn++) {
            int server = (s->first + turn) % count;
            int64_t time = turn * s->cluster->timeout + s->latency[server];
            if (server == winner)
                winners_time = time;
            if (time < earliest) {
                earliest = time;
                quickest = server;
            }
        }
        expect_time(now - s->began, earliest,
                    "how long the call takes, when server %d can be the first to reply", quickest);
        if (winners_time != earliest)
            expect_eq(winner, quickest, "the server whose reply is returned");
    }
    return winner;
}

// Makes one checked call_any, and returns the server that won.
static inline int ask_any(const Cluster *cluster, const int64_t *latency) {
    Args args = script(cluster, latency, 0, "");
    return winner_of(args, call_any(cluster, args));
}

// A call for a task to make, after a delay.
typedef struct {
    const Cluster *cluster;
    const int64_t *latency;
    int64_t delay;
} Later;

static inline void ask_any_later(Later *call) {
    time_sleep(call->delay);
    ask_any(call->cluster, call->latency);
}

// Lets every late server reply, so that whatever its goroutine does next is checked too.
static inline void let_all_finish(void) {
    doing("waiting for the slow servers to reply, after the call had returned");
    time_sleep(HOUR);
}
