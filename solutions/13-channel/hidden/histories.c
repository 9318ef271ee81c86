#include "history.h"

static Sender senders[3];
static Receiver receivers[3];

TEST(two_channels, "threads that wait on one channel do not take the wake-ups of another") {
    Channel *a = channel_new(1), *b = channel_new(4);
    start_receiver(&receivers[0], a, 2);
    start_receiver(&receivers[1], b, 1);
    doing("passing values on two channels, one after the other");
    start_sender(&senders[1], b, -50, 1);
    expect_all_delivered(&senders[1], 1, &receivers[1], 1);
    channel_free(b);
    start_sender(&senders[0], a, 0, 2);
    expect_all_delivered(senders, 1, receivers, 1);
    channel_free(a);
}

TEST(three_to_one, "three senders that wait for one slot all get through") {
    Channel *c = channel_new(1);
    for (int i = 0; i < 3; i++)
        start_sender(&senders[i], c, 100 * i, 1 + i % 2);
    doing("receiving four values from three senders");
    start_receiver(&receivers[0], c, 4);
    expect_all_delivered(senders, 3, receivers, 1);
    channel_free(c);
}

TEST(receiver_closes, "a value that is taken just before the close counts as sent") {
    Channel *c = channel_new(0);
    start_sender(&senders[0], c, 40, 1);
    start_sender(&senders[1], c, 41, 1);
    doing("receiving once from two senders, and closing at once");
    int value = UNSET;
    channel_recv(c, &value);
    channel_close(c);
    expect_closed(c, "from an unbuffered channel that is closed");
    for (int i = 0; i < 2; i++) {
        task_wait(senders[i].task);
        expect_eq(senders[i].accepted, value == 40 + i,
                  "what the send of %d returns, when %d was received", 40 + i, value);
    }
    channel_free(c);
}

TEST(sender_closes, "receivers get all that was sent before the close, and then all end") {
    Channel *c = channel_new(one_of(0, 3));
    start_receiver(&receivers[0], c, 5);
    start_receiver(&receivers[1], c, 5);
    doing("sending two values to two receivers, and closing");
    start_sender(&senders[0], c, 0, 2);
    task_wait(senders[0].task);
    channel_close(c);
    expect_all_delivered(senders, 1, receivers, 2);
    channel_free(c);
}

TEST(quit_channel, "closing one channel ends every select on it, and loses no value of the other") {
    Channel *work = channel_new(0), *quit = channel_new(0);
    start_selector(&receivers[0], work, quit, 3);
    start_selector(&receivers[1], quit, work, 3);
    start_sender(&senders[0], work, 70, 1);
    doing("closing a channel on which two threads select");
    channel_close(quit);
    task_wait(receivers[0].task);
    task_wait(receivers[1].task);
    doing("closing the other channel after both selects have returned");
    channel_close(work);
    expect_history(senders, 1, receivers, 2);
    channel_free(work);
    channel_free(quit);
}

TEST(busy_selects, "three selects share a thousand values", .schedules = 3, .must_free = true) {
    Channel *a = channel_new(0), *b = channel_new(7);
    start_sender(&senders[0], a, 0, 400);
    start_sender(&senders[1], b, 1000, 600);
    doing("waiting for three threads to select a thousand values between them");
    for (int i = 0; i < 3; i++)
        start_selector(&receivers[i], i ? a : b, i ? b : a, i ? 300 : 400);
    expect_all_delivered(senders, 2, receivers, 3);
    channel_free(a);
    channel_free(b);
}
