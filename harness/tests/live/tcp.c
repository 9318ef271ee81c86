// gonet.h, over loopback.
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gonet.h"
#include "gotest.h"

static WaitGroup wg;
static Socket *listener;
static char address[32];

static void start_listening(void) {
    listener = tcp_listen(":0");
    expect(listener, "tcp_listen: %s", strerror(errno));
    snprintf(address, sizeof address, "127.0.0.1:%d", tcp_port(listener));
}

static Socket *near, *far;

static void connect_pair(void) {
    start_listening();
    near = tcp_dial(address);
    far = tcp_accept(listener);
    expect(near && far, "connecting: %s", strerror(errno));
}

static void echo(Socket *s) {
    char buffer[1000];
    for (long n; (n = tcp_read(s, buffer, sizeof buffer)) > 0;)
        expect_eq(tcp_write(s, buffer, n), n, "bytes written");
    tcp_free(s);
}

static void serve(void *) {
    for (Socket *s; (s = tcp_accept(listener));)
        go(echo, s);
    expect_eq(errno, ECANCELED, "why accepting ended");
    wg_done(&wg);
}

static void ask(const int *self) {
    Socket *s = tcp_dial(address);
    for (int i = 0; i < 20; i++) {
        char sent = (char)(*self + i);
        char got[8];
        tcp_write(s, &sent, 1);
        expect(tcp_read(s, got, sizeof got) == 1 && got[0] == sent, "the byte comes back");
    }
    tcp_free(s);
    wg_done(&wg);
}

TEST(many_clients_at_once, "pass") {
    start_listening();
    go(serve, nullptr);
    for (int round = 0; round < 2; round++) {
        wg_add(&wg, 50);
        for (int i = 0; i < 50; i++)
            go_copy(ask, i);
        wg_wait(&wg);
    }
    wg_add(&wg, 1);
    tcp_close(listener);
    wg_wait(&wg);
    tcp_free(listener);
}

constexpr int LARGE = 6 << 20; // more than the kernel buffers

static void write_large(const char *letter) {
    char *bytes = memset(malloc(LARGE), *letter, LARGE);
    expect_eq(tcp_write(near, bytes, LARGE), LARGE, "bytes written");
    free(bytes);
}

TEST(large_writes_are_whole_and_not_interleaved, "pass") {
    connect_pair();
    go(write_large, "a");
    go(write_large, "b");
    char *bytes = malloc(2 * LARGE);
    for (long have = 0, n; have < 2 * LARGE; have += n)
        expect_ge(n = tcp_read(far, bytes + have, 2 * LARGE - have), 1, "bytes read");
    expect(!memchr(bytes, bytes[LARGE], LARGE) && !memchr(bytes + LARGE, bytes[0], LARGE),
           "each half has one letter");
}

TEST(the_end_follows_a_short_read, "pass") {
    connect_pair();
    tcp_write(near, "bye", 3);
    tcp_close_write(near);
    time_sleep(MILLISECOND);
    char got[8];
    expect_eq(tcp_read(far, got, sizeof got), 3, "bytes read");
    expect_eq(tcp_read(far, got, sizeof got), 0, "the end");
    expect_eq(tcp_read(far, got, sizeof got), 0, "the end again");
    tcp_write(far, "ok", 2);
    expect_eq(tcp_read(near, got, sizeof got), 2, "the other direction still works");
}

static void read_fails(const int *reason) {
    char byte = 0;
    expect_eq(tcp_read(near, &byte, 1), -1, "the result");
    expect_eq(errno, *reason, "errno");
    wg_done(&wg);
}

static void start_readers(int reason) {
    connect_pair();
    wg_add(&wg, 2);
    go_copy(read_fails, reason);
    go_copy(read_fails, reason);
    time_sleep(2 * MILLISECOND);
}

TEST(closing_wakes_all_that_wait, "pass") {
    start_readers(ECANCELED);
    tcp_close(near);
    tcp_close(near);
    wg_wait(&wg);
    expect(tcp_write(near, "x", 1) == -1 && errno == ECANCELED, "writing fails too");
    expect_eq(tcp_read(far, &(char){0}, 1), 0, "the peer sees the end");
}

TEST(a_deadline_reaches_those_that_wait_and_can_be_lifted, "pass") {
    start_readers(ETIMEDOUT);
    int64_t deadline = time_now() + 2 * MILLISECOND;
    tcp_set_deadline(near, deadline);
    wg_wait(&wg);
    expect_time_ge(time_now(), deadline, "when they gave up");
    tcp_set_deadline(near, 0);
    tcp_write(far, "x", 1);
    expect_eq(tcp_read(near, &(char){0}, 1), 1, "bytes read");
}

TEST(writing_to_a_peer_that_has_gone_is_an_error_and_no_signal, "pass") {
    connect_pair();
    tcp_free(far);
    while (tcp_write(near, "x", 1) == 1) {
    }
    expect(errno == EPIPE || errno == ECONNRESET, "errno is %s", strerror(errno));
}

TEST(refused_and_in_use, "pass") {
    connect_pair();
    expect(!tcp_listen(address) && errno == EADDRINUSE, "the port is taken");
    snprintf(address, sizeof address, ":%d", tcp_port(near)); // ours, and not listening
    expect(!tcp_dial_timeout(address, HOUR) && errno == ECONNREFUSED, "it is refused");
}

TEST(bad_addresses, "pass") {
    const char *bad[] = {
        nullptr, "", "80", "127.0.0.1", "127.0.0.1:", ":65536", ":-1", ":http", ":1x"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        expect(!tcp_listen(bad[i]) && errno == EINVAL, "address %zu is refused", i);
}

static atomic_bool stop;

static void spin(void *) {
    while (!stop) {
    }
}

static void write_later(void *) {
    time_sleep(MILLISECOND);
    tcp_write(far, "x", 1);
    for (int i = 0; i < 4; i++)
        go(spin, nullptr);
}

TEST(busy_ps_do_not_starve_the_network, "pass") {
    connect_pair();
    go(write_later, nullptr);
    expect_eq(tcp_read(near, &(char){0}, 1), 1, "bytes read");
    stop = true;
}

TEST(a_deadlock_once_nothing_waits_for_the_network, "deadlock: goroutine 1 [chan receive (nil") {
    start_listening();
    go(tcp_close, listener);
    tcp_accept(listener);
    chan_recv((chan(int))nullptr, nullptr);
}

TEST(use_after_free, "memory: use of a Socket after tcp_free") {
    start_listening();
    tcp_free(listener);
    tcp_accept(listener);
}
