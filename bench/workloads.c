// The programs that compare.py times. go/ and shuttle/ have the same ones.
#include "gotest.h"

// Four workers square the numbers that a feeder deals out to them.
constexpr int WORKERS = 4;
constexpr int JOBS = 10;

typedef struct {
    chan(int) jobs;
    chan(int) results;
} Worker;

static void square(Worker *w) {
    for (int job; chan_recv(w->jobs, &job);)
        chan_send(w->results, job * job);
}

static void deal(Worker *workers) {
    for (int job = 0; job < JOBS; job++)
        chan_send(workers[job % WORKERS].jobs, job);
    for (int i = 0; i < WORKERS; i++)
        chan_close(workers[i].jobs);
}

TEST(workers, "about 50 steps") {
    static Worker workers[WORKERS];
    chan(int) results = chan_make(int, 0);
    for (int i = 0; i < WORKERS; i++) {
        workers[i] = (Worker){chan_make(int, 0), results};
        go_copy(square, workers[i]);
    }
    go(deal, workers);
    int sum = 0;
    for (int i = 0, result; i < JOBS && chan_recv(results, &result); i++)
        sum += result;
    expect_eq(sum, 285, "the sum of squares");
}

// Clients call a server goroutine, and add up its replies under a lock.
constexpr int CLIENTS = 8;
constexpr int CALLS = 10;

typedef struct {
    int value;
    chan(int) reply;
} Request;

static chan(Request) requests;
static Mutex mu;
static int total;
static WaitGroup clients;

static void serve(void *) {
    for (Request r; chan_recv(requests, &r);)
        chan_send(r.reply, 2 * r.value);
}

static void call(void *) {
    chan(int) reply = chan_make(int, 1);
    for (int i = 0, doubled; i < CALLS; i++) {
        chan_send(requests, (Request){i, reply});
        chan_recv(reply, &doubled);
        mutex_lock(&mu);
        total += doubled;
        mutex_unlock(&mu);
    }
    wg_done(&clients);
}

TEST(server, "about 500 steps") {
    requests = chan_make(Request, 0);
    go(serve, nullptr);
    wg_add(&clients, CLIENTS);
    for (int i = 0; i < CLIENTS; i++)
        go(call, nullptr);
    wg_wait(&clients);
    chan_close(requests);
    expect_eq(total, CLIENTS * CALLS * (CALLS - 1), "the sum of replies");
}

// Each stage adds one to what passes through it.
typedef struct {
    chan(int) in;
    chan(int) out;
    int items; // for the source
} Stage;

static void produce(Stage *stage) {
    for (int i = 0, items = stage->items; i < items; i++)
        chan_send(stage->out, 0);
    chan_close(stage->out);
}

static void increment(Stage *stage) {
    for (int value; chan_recv(stage->in, &value);)
        chan_send(stage->out, value + 1);
    chan_close(stage->out);
}

static void run_pipeline(int stages, int items) {
    chan(int) c = chan_make(int, 0);
    go_copy(produce, (Stage){nullptr, c, items});
    for (int i = 0; i < stages; i++) {
        Stage stage = {c, chan_make(int, 0)};
        go_copy(increment, stage);
        c = stage.out;
    }
    int sum = 0;
    for (int value; chan_recv(c, &value);)
        sum += value;
    expect_eq(sum, stages * items, "the sum at the end");
}

TEST(pipeline, "about 5,000 steps") {
    run_pipeline(9, 250);
}

// The same work for each goroutine, to show what more of them cost.
TEST(goroutines_10, "a pipeline of 10") {
    run_pipeline(10, 20);
}

TEST(goroutines_100, "a pipeline of 100") {
    run_pipeline(100, 20);
}

TEST(goroutines_1000, "a pipeline of 1,000") {
    run_pipeline(1000, 20);
}
