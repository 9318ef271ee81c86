// Step 1.
#include <limits.h>

#include "history.h"

static Sender senders[10];
static Receiver receivers[10];

TEST(first_in_first_out, "values come out in the order in which they went in", .must_free = true) {
    int capacity = one_of(1, 2, 5);
    Channel *c = channel_new(capacity);
    doing("filling a channel of capacity %d, with no other thread about", capacity);
    for (int i = 0; i < capacity; i++)
        expect_sent(c, i);
    doing("taking one value from a full channel and putting one in, over and over");
    for (int i = 0; i <= capacity; i++) {
        expect_received(c, i, "the oldest value");
        expect_sent(c, capacity + i);
    }
    doing("freeing a channel that is not empty");
    channel_free(c);
}

TEST(any_value, "every int can be sent, and the same one twice") {
    static const int values[] = {0, -1, -1, INT_MIN, INT_MAX, 0};
    constexpr int COUNT = sizeof values / sizeof *values;
    Channel *c = channel_new(COUNT);
    doing("passing values that might be mistaken for an empty slot or an error");
    for (int i = 0; i < COUNT; i++)
        expect_sent(c, values[i]);
    for (int i = 0; i < COUNT; i++)
        expect_received(c, values[i], "the next value in the order sent");
    channel_free(c);
}

TEST(any_capacity, "a large channel holds as many values as its capacity", .schedules = 1) {
    constexpr int CAPACITY = 5000;
    Channel *c = channel_new(CAPACITY);
    doing("filling a channel of capacity %d, with no other thread about", CAPACITY);
    for (int i = 0; i < CAPACITY; i++)
        expect_sent(c, i);
    doing("emptying a channel of capacity %d", CAPACITY);
    for (int i = 0; i < CAPACITY; i++)
        expect_received(c, i, "the next value in the order sent");
    channel_free(c);
}

TEST(receiver_waits, "a receive sleeps until there is a value, even if it is woken for no reason") {
    Channel *c = channel_new(choose(1, 2));
    start_receiver(&receivers[0], c, 1);
    doing("leaving a receiver to wait on an empty channel");
    settle();
    expect(!task_done(receivers[0].task), "a receive returned though nothing had been sent");
    start_sender(&senders[0], c, 7, 1);
    doing("sending to a receiver that waits");
    settle();
    expect(task_done(receivers[0].task), "a value has been sent, but the receiver still waits");
    expect_all_delivered(senders, 1, receivers, 1);
    channel_free(c);
}

TEST(sender_waits, "a send sleeps until there is room, even if it is woken for no reason") {
    int capacity = choose(1, 3);
    Channel *c = channel_new(capacity);
    doing("sending %d values on a channel of capacity %d", capacity + 1, capacity);
    for (int i = 0; i < capacity; i++)
        expect_sent(c, i);
    start_sender(&senders[0], c, capacity, 1);
    settle();
    expect(!task_done(senders[0].task), "a send returned though the channel was full");
    doing("receiving from a full channel on which a sender waits");
    expect_received(c, 0, "the oldest value");
    settle();
    expect(task_done(senders[0].task), "there is room now, but the sender still waits");
    for (int i = 1; i <= capacity; i++)
        expect_received(c, i, "the next value in the order sent");
    task_wait(senders[0].task);
    channel_free(c);
}

TEST(wakes_enough, "two values wake two receivers, and two free slots wake two senders") {
    Channel *c = channel_new(2);
    if (choose(0, 1) == 0) {
        start_receiver(&receivers[0], c, 1);
        start_receiver(&receivers[1], c, 1);
        settle();
        doing("sending two values to two receivers that wait");
        start_sender(&senders[0], c, 10, 2);
        expect_all_delivered(senders, 1, receivers, 2);
    } else {
        expect_sent(c, 1);
        expect_sent(c, 2);
        start_sender(&senders[0], c, 10, 1);
        start_sender(&senders[1], c, 20, 1);
        settle();
        doing("making room for two senders that wait");
        expect_received(c, 1, "the oldest value");
        expect_received(c, 2, "the next value");
        task_wait(senders[0].task);
        task_wait(senders[1].task);
    }
    channel_free(c);
}

TEST(two_by_two, "with two senders and two receivers, each value arrives once, in order") {
    Channel *c = channel_new(choose(1, 2));
    doing("waiting for two senders and two receivers to pass two values each");
    for (int i = 0; i < 2; i++) {
        start_sender(&senders[i], c, 10 * (i + 1), 2);
        start_receiver(&receivers[i], c, 2);
    }
    expect_all_delivered(senders, 2, receivers, 2);
    channel_free(c);
}

TEST(busy_channel, "twenty threads pass a thousand values", .schedules = 4) {
    Channel *c = channel_new(one_of(3, 200));
    doing("waiting for ten senders and ten receivers to pass a hundred values each");
    for (int i = 0; i < 10; i++)
        start_sender(&senders[i], c, 100 * i, 100);
    for (int i = 0; i < 10; i++)
        start_receiver(&receivers[i], c, 100);
    expect_all_delivered(senders, 10, receivers, 10);
    channel_free(c);
}
