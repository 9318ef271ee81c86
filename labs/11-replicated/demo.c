// Looks up keys on three servers, of which the first is in trouble, in three ways.
#include <stdio.h>
#include <stdlib.h>

#include "replicated.h"

constexpr int SERVERS = 3, CALLERS = 10, CALLS_EACH = 10, CALLS = CALLERS * CALLS_EACH;

typedef struct {
    enum { ONE_SERVER, FAIL_OVER, REMEMBER } way;
    const char *name;
    Replicas replicas;
    Client *client;
    int64_t took[CALLS]; // by key, so no two callers share an element

    Mutex mu;
    int requests, wrong;
} Trial;

typedef struct {
    Trial *trial;
    int first_key;
    WaitGroup *callers;
} Caller;

// Server 0 stalls on three keys in ten.
static Reply square(void *context, int server, Args args) {
    Trial *t = context;
    mutex_lock(&t->mu);
    t->requests++;
    mutex_unlock(&t->mu);
    bool stalls = server == 0 && args.key % 10 % 4 == 1;
    time_sleep(stalls ? 100 * MILLISECOND : 2 * MILLISECOND);
    return (Reply){args.key * args.key};
}

static void make_calls(Caller *caller) {
    Trial *t = caller->trial;
    for (int key = caller->first_key; key < caller->first_key + CALLS_EACH; key++) {
        int64_t began = time_now();
        Reply reply = t->way == ONE_SERVER  ? square(t, 0, (Args){key})
                      : t->way == FAIL_OVER ? call_any(&t->replicas, (Args){key})
                                            : client_call(t->client, (Args){key});
        t->took[key] = time_now() - began;
        mutex_lock(&t->mu);
        t->wrong += reply.value != key * key;
        mutex_unlock(&t->mu);
    }
    wg_done(caller->callers);
}

static int by_duration(const void *a, const void *b) {
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static double percentile_ms(const Trial *t, int percent) {
    int rank = CALLS * percent / 100;
    return (double)t->took[rank - 1] / MILLISECOND;
}

// Returns the number of wrong replies.
static int run(Trial *t) {
    t->replicas = (Replicas){SERVERS, 10 * MILLISECOND, square, t};
    t->client = client_new(&t->replicas);
    WaitGroup callers = {};
    wg_add(&callers, CALLERS);
    for (int i = 0; i < CALLERS; i++)
        go_copy(make_calls, (Caller){t, i * CALLS_EACH, &callers});
    wg_wait(&callers);
    client_free(t->client);

    qsort(t->took, CALLS, sizeof *t->took, by_duration);
    mutex_lock(&t->mu);
    defer_unlock(&t->mu);
    printf("%-22s %6.1f ms %6.1f ms %6.1f ms %9d\n", t->name, percentile_ms(t, 50),
           percentile_ms(t, 80), percentile_ms(t, 100), t->requests);
    return t->wrong;
}

int main(void) {
    // Static, because late servers use their trial after it is over.
    static Trial trials[] = {{ONE_SERVER, "no failover"},
                             {FAIL_OVER, "failover after 10 ms"},
                             {REMEMBER, "and remember who won"}};
    printf("%d calls. A server takes 2 ms, but server 0 stalls for 100 ms on 3 calls in 10.\n\n",
           CALLS);
    printf("%-22s %9s %9s %9s %9s\n", "", "median", "80th", "slowest", "requests");
    int wrong = 0;
    for (int i = 0; i < 3; i++)
        wrong += run(&trials[i]);
    if (wrong > 0)
        fprintf(stderr, "%d calls returned a reply that was not theirs\n", wrong);
    return wrong > 0;
}
