// Channels. The files of this folder need only go.h and expectations, so any scheduler can run
// them. The text beside each name is the verdict that it must get; grader/tests/stated.py has the
// form.
#include <limits.h>
#include <string.h>

#include "gotest.h"

typedef chan(int) Ints;

static WaitGroup wg;

static void send_five_and_close(Ints c) {
    for (int i = 1; i <= 5; i++)
        chan_send(c, i);
    chan_close(c);
}

static void expect_five_in_order(int capacity) {
    Ints c = chan_make(int, capacity);
    go(send_five_and_close, c);
    int count = 0;
    for (int value; chan_recv(c, &value);)
        expect_eq(value, ++count, "values keep their order");
    expect_eq(count, 5, "every value arrives");
}

TEST(unbuffered_is_fifo, "pass") {
    expect_five_in_order(0);
}

TEST(buffered_is_fifo, "pass") {
    expect_five_in_order(1);
    expect_five_in_order(3);
    expect_five_in_order(8);
}

TEST(buffer_wraps_round, "pass") {
    Ints c = chan_make(int, 3);
    chan_send(c, 0);
    for (int i = 0, value; i < 10; i++) {
        chan_send(c, i + 1);
        expect_eq(chan_len(c), 2, "two are buffered");
        chan_recv(c, &value);
        expect_eq(value, i, "the oldest comes out");
    }
    expect_eq(chan_cap(c), 3, "the capacity is fixed");
}

TEST(closed_drains_then_gives_zeros, "pass") {
    Ints c = chan_make(int, 2);
    chan_send(c, 7);
    chan_send(c, 8);
    chan_close(c);
    int value = 0;
    expect_eq(chan_len(c), 2, "close keeps the buffer");
    expect(chan_recv(c, &value) && value == 7, "the first buffered value");
    expect(chan_recv(c, nullptr), "the second is dropped, but was there");
    for (int i = 0; i < 3; i++) {
        value = -1;
        expect(!chan_recv(c, &value) && value == 0, "then zero and false");
    }
    expect(!chan_recv(c, nullptr), "with nowhere to store too");
}

static void receive_closure(Ints c) {
    int value = -1;
    expect(!chan_recv(c, &value) && value == 0, "a receiver sees the closure");
    wg_done(&wg);
}

TEST(close_wakes_every_receiver, "pass") {
    Ints c = chan_make(int, 0);
    wg_add(&wg, 3);
    for (int i = 0; i < 3; i++)
        go(receive_closure, c);
    chan_close(c);
    wg_wait(&wg);
}

static Ints work;
static int seen[6];

static void produce(const int *first) {
    for (int i = 0; i < 3; i++)
        chan_send(work, *first + i);
    wg_done(&wg);
}

static void consume(void *) {
    for (int i = 0, value; i < 3; i++) {
        chan_recv(work, &value);
        seen[value]++;
    }
    wg_done(&wg);
}

TEST(each_value_goes_to_one_receiver, "pass") {
    for (int capacity = 0; capacity < 3; capacity++) {
        work = chan_make(int, capacity);
        wg_add(&wg, 4);
        for (int i = 0; i < 2; i++) {
            go_copy(produce, 3 * i);
            go(consume, nullptr);
        }
        wg_wait(&wg);
        for (int i = 0; i < 6; i++)
            expect_eq(seen[i], capacity + 1, "times that %d was received", i);
    }
}

typedef struct {
    char text[301];
} Large;

#define ROUND_TRIP(T, ...)                                                                         \
    do {                                                                                           \
        chan(T) c = chan_make(T, 2);                                                               \
        typeof(T) sent = __VA_ARGS__, got, zero;                                                   \
        memset(&zero, 0, sizeof zero);                                                             \
        chan_send(c, sent);                                                                        \
        chan_send(c, sent);                                                                        \
        chan_close(c);                                                                             \
        for (int i = 0; i < 2; i++)                                                                \
            expect(chan_recv(c, &got) && !memcmp(&got, &sent, sizeof got), "a whole " #T);         \
        expect(!chan_recv(c, &got) && !memcmp(&got, &zero, sizeof got), "a zero " #T);             \
    } while (0)

TEST(elements_of_any_size, "pass") {
    ROUND_TRIP(char, 'x');
    ROUND_TRIP(short, -2);
    ROUND_TRIP(int64_t, INT64_MIN + 1);
    ROUND_TRIP(__int128, (__int128)3 << 100);
    ROUND_TRIP(const char *, "text");
    ROUND_TRIP(Large, {.text = {[0] = 'a', [300] = 'z'}});
}

TEST(a_send_converts_and_copies, "pass") {
    chan(double) c = chan_make(double, 1);
    int original = 3;
    chan_send(c, original++);
    double value = 0;
    chan_recv(c, &value);
    expect(value == 3.0 && original == 4, "the value at the send, evaluated once");
}

static int lookups;

static Ints look_up(Ints c) {
    lookups++;
    return c;
}

TEST(the_channel_is_evaluated_once, "pass") {
    Ints c = chan_make(int, 2);
    int values[2];
    int at = 0;
    chan_send(look_up(c), 1);
    chan_select(on_send(look_up(c), 2));
    chan_recv(look_up(c), &values[at++]);
    chan_select(on_recv(look_up(c), &values[at++]));
    chan_len(look_up(c));
    chan_close(look_up(c));
    expect_eq(lookups, 6, "one evaluation an operation");
    expect_ints(values, at, (int[]){1, 2}, 2, "and one of the destination");
}

TEST(tokens_are_counted, "pass") {
    chan(Token) c = chan_make(Token, 2);
    chan_send(c, (Token){});
    chan_send(c, (Token){});
    expect_eq(chan_select(on_send(c, (Token){}), on_default), 1, "it is full");
    Token token;
    expect(chan_recv(c, &token), "a token arrives");
    expect_eq(chan_len(c), 1, "one is left");
}

static void answer(chan(Ints) requests) {
    Ints reply;
    chan_recv(requests, &reply);
    chan_send(reply, 42);
}

TEST(channels_carry_channels, "pass") {
    chan(Ints) requests = chan_make(Ints, 0);
    Ints reply = chan_make(int, 0);
    go(answer, requests);
    chan_send(requests, reply);
    int value = 0;
    chan_recv(reply, &value);
    expect_eq(value, 42, "the reply");
}

TEST(nil_has_no_length, "pass") {
    Ints nil = nullptr;
    expect_eq(chan_len(nil) + chan_cap(nil), 0, "len and cap of nil");
    chan_retain(nil);
    chan_release(nil);
}

static void send_and_release(Ints c) {
    chan_send(c, 1);
    chan_release(c);
    wg_done(&wg);
}

TEST(either_side_may_release_last, "pass", .must_free = true) {
    Ints c = chan_make(int, 0);
    chan_retain(c);
    wg_add(&wg, 1);
    go(send_and_release, c);
    chan_recv(c, nullptr);
    chan_release(c);
    wg_wait(&wg);
}

static void send_one(Ints c) {
    chan_send(c, 1);
}

static void offer_one(Ints c) {
    chan_select(on_send(c, 1), on_recv(c, nullptr));
}

TEST(a_finished_send_needs_no_reference, "pass", .must_free = true) {
    for (int i = 0; i < 4; i++) {
        Ints c = chan_make(int, i % 2);
        go(i < 2 ? send_one : offer_one, c);
        chan_recv(c, nullptr);
        chan_release(c);
    }
}

TEST(send_on_closed, "panic: send_on_closed") {
    Ints c = chan_make(int, 1);
    chan_close(c);
    chan_send(c, 1);
}

TEST(close_twice, "panic: close_of_closed") {
    Ints c = chan_make(int, 0);
    chan_close(c);
    chan_close(c);
}

TEST(close_nil, "panic: close_of_nil") {
    Ints nil = nullptr;
    chan_close(nil);
}

TEST(negative_capacity, "panic: channel_size") {
    chan_make(int, -1);
}

TEST(huge_capacity, "panic: channel_size") {
    chan_make(int, LONG_MAX);
}

TEST(unbuffered_send_alone, "deadlock: deadlock | [chan send]:") {
    chan_send(chan_make(int, 0), 1);
}

TEST(send_to_a_full_buffer, "deadlock: goroutine 1 [chan send]:") {
    Ints c = chan_make(int, 1);
    chan_send(c, 1);
    chan_send(c, 2);
}

TEST(receive_alone, "deadlock: goroutine 1 [chan receive]:") {
    chan_recv(chan_make(int, 1), nullptr);
}

TEST(send_on_nil, "deadlock: goroutine 1 [chan send (nil chan)]:") {
    Ints nil = nullptr;
    chan_send(nil, 1);
}

TEST(receive_from_nil, "deadlock: goroutine 1 [chan receive (nil chan)]:") {
    Ints nil = nullptr;
    chan_recv(nil, nullptr);
}
