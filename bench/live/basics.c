// One primitive at a time. Counts are multiples of 64.
#include <stdatomic.h>
#include <stdio.h>

#include "bench.h"
#include "gonet.h"

static chan(long) a;
static chan(long) b;
static atomic_long total;

static void bounce(void *) {
    for (long value; chan_recv(a, &value);)
        chan_send(b, value + 1);
}

WORKLOAD(ping_pong) {
    a = chan_make(long, 0);
    b = chan_make(long, 0);
    go(bounce, nullptr);
    long value = 0;
    for (long i = 0; i < count; i++) {
        chan_send(a, value);
        chan_recv(b, &value);
    }
    check(value, count);
}

static void produce(long count) {
    for (long i = 0; i < count; i++)
        chan_send(a, 1);
}

static void consume(long count) {
    long sum = 0;
    for (long i = 0, value; i < count; i++) {
        chan_recv(a, &value);
        sum += value;
    }
    total += sum;
}

typedef struct {
    int copies;
    long count;
} Crowd;

static void produce_all(Crowd *crowd) {
    in_parallel(crowd->copies, produce, crowd->count);
}

static void through_buffer(int copies, long count) {
    a = chan_make(long, 128);
    go_copy(produce_all, (Crowd){copies, count});
    in_parallel(copies, consume, count);
    check(total, count);
}

WORKLOAD(buffered) {
    through_buffer(1, count);
}

WORKLOAD(many_to_many) {
    through_buffer(8, count);
}

static void feed(chan(long) *c) {
    for (;;)
        chan_send(*c, 1);
}

WORKLOAD(select) {
    chan(long) c[4];
    for (int i = 0; i < 4; i++) {
        c[i] = chan_make(long, 0);
        go_copy(feed, c[i]);
    }
    long sum = 0;
    for (long i = 0, value; i < count; i++, sum += value)
        chan_select(on_recv(c[0], &value), on_recv(c[1], &value), on_recv(c[2], &value),
                    on_recv(c[3], &value));
    check(sum, count);
}

WORKLOAD(spawn_join) {
    for (long round = 0; round < count / 64; round++) {
        WaitGroup done = {0};
        for (int i = 0; i < 64; i++) {
            wg_add(&done, 1);
            go(wg_done, &done);
        }
        wg_wait(&done);
    }
}

static Mutex mu;
static long counter;

static void increment(long count) {
    for (long i = 0; i < count; i++) {
        mutex_lock(&mu);
        counter++;
        mutex_unlock(&mu);
    }
}

WORKLOAD(mutex) {
    in_parallel(8, increment, count);
    check(counter, count);
}

// A timeout that is set, put off and not needed.
static void churn(long count) {
    long stopped = 0;
    for (long i = 0; i < count; i++) {
        Timer *t = timer_new(MINUTE);
        timer_reset(t, 2 * MINUTE);
        stopped += timer_stop(t);
        timer_free(t);
    }
    total += stopped;
}

WORKLOAD(timers) {
    in_parallel(8, churn, count);
    check(total, count);
}

static void compute(long count) {
    uint64_t x = 1;
    for (long i = 0; i < count; i++) {
        x ^= x << 13;
        x ^= x >> 7;
        x ^= x << 17;
    }
    total += x != 0;
}

WORKLOAD(compute) {
    in_parallel(64, compute, count);
    check(total, 64);
}

constexpr int MESSAGE = 64;
constexpr int CLIENTS = 16;
static char address[32];

static void echo(Socket *s) {
    char buffer[4096];
    for (long n; (n = tcp_read(s, buffer, sizeof buffer)) > 0;)
        tcp_write(s, buffer, n);
    tcp_free(s);
}

static void serve(Socket *listener) {
    for (Socket *s; (s = tcp_accept(listener));)
        go(echo, s);
}

static void ask(long count) {
    Socket *s = tcp_dial(address);
    char buffer[4096] = "";
    long received = 0;
    for (long i = 1; i <= count; i++) {
        check(tcp_write(s, buffer, MESSAGE), MESSAGE);
        for (long n; received < i * MESSAGE && (n = tcp_read(s, buffer, sizeof buffer)) > 0;)
            received += n;
    }
    total += received;
    tcp_free(s);
}

WORKLOAD(echo) {
    Socket *listener = tcp_listen("127.0.0.1:0");
    snprintf(address, sizeof address, "127.0.0.1:%d", tcp_port(listener));
    go(serve, listener);
    in_parallel(CLIENTS, ask, count);
    check(total, count * MESSAGE);
}
