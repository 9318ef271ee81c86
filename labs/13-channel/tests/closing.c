// Step 2.
#include <stdlib.h>

#include "history.h"

static Sender senders[2];
static Receiver receivers[2];

TEST(drains_then_ends, "a closed channel gives up its buffer, and takes nothing more",
     .must_free = true) {
    int capacity = choose(0, 2), held = choose(0, capacity);
    Channel *c = channel_new(capacity);
    doing("closing a channel of capacity %d that holds %d", capacity, held);
    for (int i = 0; i < held; i++)
        expect_sent(c, 10 + i);
    for (int times = choose(1, 2); times > 0; times--)
        channel_close(c);
    doing("sending on a closed channel");
    expect(!channel_send(c, 99), "a send on a closed channel must return false");
    doing("receiving what was sent before the close");
    for (int i = 0; i < held; i++)
        expect_received(c, 10 + i, "a value that was in the buffer at the close");
    expect_closed(c, "from a channel that is closed and empty");
    expect_closed(c, "a second time from a channel that is closed and empty");
    channel_free(c);
}

TEST(rendezvous, "on an unbuffered channel, whoever comes first waits for the other",
     .must_free = true) {
    Channel *c = channel_new(0);
    if (choose(0, 1) == 0) {
        start_sender(&senders[0], c, 7, 1);
        settle();
        expect(!task_done(senders[0].task), "an unbuffered send returned with no receiver about");
        start_receiver(&receivers[0], c, 1);
    } else {
        start_receiver(&receivers[0], c, 1);
        settle();
        expect(!task_done(receivers[0].task), "a receive returned though nothing had been sent");
        start_sender(&senders[0], c, 7, 1);
    }
    doing("letting a sender and a receiver meet on an unbuffered channel");
    settle();
    expect(task_done(receivers[0].task), "the two have met, but the receiver still waits");
    expect(task_done(senders[0].task), "its value has been taken, but the sender still waits");
    expect_all_delivered(senders, 1, receivers, 1);
    channel_free(c);
}

TEST(right_sender_goes, "of two unbuffered senders, the one whose value was taken returns") {
    Channel *c = channel_new(0);
    start_sender(&senders[0], c, 1, 1);
    start_sender(&senders[1], c, 2, 1);
    doing("receiving once from two senders");
    int value = UNSET;
    channel_recv(c, &value);
    expect(value == 1 || value == 2, "1 and 2 were sent, but %d was received", value);
    settle();
    expect(task_done(senders[value - 1].task), "%d has been received, but its sender still waits",
           value);
    expect(!task_done(senders[2 - value].task),
           "the sender of %d returned, but nobody has taken it", 3 - value);
    doing("receiving from the other sender");
    expect_received(c, 3 - value, "the other sender's value");
    task_wait(senders[0].task);
    task_wait(senders[1].task);
    channel_free(c);
}

TEST(equal_values, "two unbuffered senders of the same value return one at a time") {
    Channel *c = channel_new(0);
    int value = one_of(7, 0, -1);
    start_sender(&senders[0], c, value, 1);
    start_sender(&senders[1], c, value, 1);
    for (int taken = 1; taken <= 2; taken++) {
        doing("receiving from two threads that both send %d", value);
        expect_received(c, value, "the value that both send");
        settle();
        expect_eq(task_done(senders[0].task) + task_done(senders[1].task), taken,
                  "sends of %d that have returned after %d receive(s)", value, taken);
    }
    task_wait(senders[0].task);
    task_wait(senders[1].task);
    channel_free(c);
}

TEST(close_wakes_receivers, "a close wakes every receiver that waits") {
    Channel *c = channel_new(choose(0, 1));
    start_receiver(&receivers[0], c, 1);
    start_receiver(&receivers[1], c, 1);
    settle();
    doing("closing a channel on which two receivers wait");
    channel_close(c);
    expect_history(senders, 0, receivers, 2);
    channel_free(c);
}

TEST(close_wakes_senders, "a close fails every send that waits, and drops their values") {
    static Sender waiting[3];
    int capacity = choose(0, 1);
    Channel *c = channel_new(capacity);
    if (capacity > 0)
        expect_sent(c, 5);
    for (int i = 0; i < 3; i++)
        start_sender(&waiting[i], c, 10 + i, 1);
    settle();
    doing("closing a channel of capacity %d on which three senders wait", capacity);
    channel_close(c);
    bool drains_first = choose(0, 1);
    for (int i = 0; i < 3 && !drains_first; i++)
        task_wait(waiting[i].task);
    if (capacity > 0)
        expect_received(c, 5, "the value that was in the buffer at the close");
    expect_closed(c, "after a close that has failed the waiting sends");
    doing("waiting for three senders to return after the close");
    for (int i = 0; i < 3; i++) {
        task_wait(waiting[i].task);
        expect(waiting[i].accepted == 0, "a send that waited until the close must return false");
    }
    channel_free(c);
}

TEST(close_wakes_a_crowd, "a close wakes all who wait, however many they are", .schedules = 2) {
    Sender *sending = calloc(CROWD, sizeof *sending);
    Receiver *receiving = calloc(CROWD, sizeof *receiving);
    Channel *unread = channel_new(0), *unwritten = channel_new(0);
    for (int i = 0; i < CROWD; i++) {
        start_sender(&sending[i], unread, i, 1);
        start_receiver(&receiving[i], unwritten, 1);
    }
    settle();
    doing("closing a channel on which %d receivers wait", CROWD);
    channel_close(unwritten);
    expect_history(sending, 0, receiving, CROWD);
    doing("closing a channel on which %d senders wait", CROWD);
    channel_close(unread);
    expect_history(sending, CROWD, receiving, 0);
    channel_free(unread);
    channel_free(unwritten);
}

TEST(close_races, "whenever the close comes, a send returns true just if its value is received") {
    Channel *c = channel_new(choose(0, 1));
    start_sender(&senders[0], c, 10, 2);
    start_receiver(&receivers[0], c, 3);
    doing("closing a channel while one thread sends and another receives");
    channel_close(c);
    expect_history(senders, 1, receivers, 1);
    channel_free(c);
}

TEST(unbuffered_two_by_two, "two senders and two receivers share an unbuffered channel") {
    Channel *c = channel_new(0);
    doing("waiting for two senders and two receivers to pass three values, with no buffer");
    for (int i = 0; i < 2; i++) {
        start_sender(&senders[i], c, 10 * (i + 1), 1 + i);
        start_receiver(&receivers[i], c, 1 + i);
    }
    expect_all_delivered(senders, 2, receivers, 2);
    channel_free(c);
}
