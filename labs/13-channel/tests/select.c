// Step 3.
#include <stdlib.h>

#include "history.h"

static Sender senders[2];
static Receiver receivers[2];

static void expect_select(Channel *a, Channel *b, int index, int expected, bool open) {
    int value = UNSET;
    bool ok = !open;
    expect_eq(channel_select(a, b, &value, &ok), index, "the index of the only ready channel");
    expect(ok == open, "*ok must be %s",
           open ? "true for a value" : "false for a channel that is closed and empty");
    expect_eq(value, expected, "the value that the select stores");
}

TEST(takes_the_ready_one, "a select takes the channel that is ready, and ignores nullptr",
     .must_free = true) {
    Channel *ready = channel_new(2), *idle = channel_new(choose(0, 1));
    int index = choose(0, 1);
    Channel *both[2];
    both[index] = ready;
    both[1 - index] = choose(0, 1) ? nullptr : idle;
    expect_sent(ready, 4);
    expect_sent(ready, 0);
    doing("selecting when channel %d holds a value", index);
    expect_select(both[0], both[1], index, 4, true);
    channel_close(ready);
    doing("selecting when channel %d is closed", index);
    expect_select(both[0], both[1], index, 0, true);
    expect_select(both[0], both[1], index, 0, false);
    channel_free(ready);
    channel_free(idle);
}

TEST(select_waits, "a select sleeps until a send or a close on either channel", .must_free = true) {
    int capacity = choose(0, 1), index = choose(0, 1);
    Channel *both[] = {channel_new(capacity), channel_new(capacity)};
    start_selector(&receivers[0], both[0], both[1], 1);
    settle();
    expect(!task_done(receivers[0].task), "a select returned though neither channel was ready");
    bool closes = choose(0, 1);
    doing("%s channel %d of a select that waits", closes ? "closing" : "sending on", index);
    if (closes)
        channel_close(both[index]);
    else
        start_sender(&senders[0], both[index], 7, 1);
    settle();
    expect(task_done(receivers[0].task), "channel %d is ready, but the select still waits", index);
    expect_all_delivered(senders, !closes, receivers, 1);
    expect_eq(receivers[0].chosen, index, "the index that the select returns");
    doing("closing both channels after the select has returned");
    for (int i = 0; i < 2; i++) {
        channel_close(both[i]);
        channel_free(both[i]);
    }
}

TEST(value_then_close, "a select that is woken by a value gets it, though a close follows") {
    int index = choose(0, 1);
    Channel *both[] = {channel_new(1), channel_new(1)};
    start_selector(&receivers[0], both[0], both[1], 1);
    settle();
    doing("sending on channel %d of a select that waits, and closing it at once", index);
    expect_sent(both[index], 7);
    channel_close(both[index]);
    task_wait(receivers[0].task);
    expect(receivers[0].count == 1, "the select reported a close, though 7 was sent before it");
    expect_eq(receivers[0].values[0], 7, "the value that the select stores");
    channel_free(both[0]);
    channel_free(both[1]);
}

TEST(takes_only_one, "when both channels get a value, a select takes one and leaves the other") {
    int capacity = choose(0, 1);
    Channel *both[] = {channel_new(capacity), channel_new(capacity)};
    start_sender(&senders[0], both[0], 10, 1);
    start_sender(&senders[1], both[1], 11, 1);
    doing("selecting while both channels are being sent on");
    int value = UNSET;
    bool ok = false;
    int chosen = channel_select(both[0], both[1], &value, &ok);
    expect(chosen == 0 || chosen == 1, "a select returns 0 or 1, not %d", chosen);
    expect(ok, "*ok must be true for a value");
    expect_eq(value, 10 + chosen, "the value of channel %d, which the select chose", chosen);
    settle();
    expect(capacity > 0 || !task_done(senders[1 - chosen].task),
           "the unbuffered send on the channel that was not chosen has returned");
    doing("receiving the value that the select did not choose");
    expect_received(both[1 - chosen], 11 - chosen, "the value that the select did not choose");
    task_wait(senders[0].task);
    task_wait(senders[1].task);
    channel_free(both[0]);
    channel_free(both[1]);
}

TEST(no_lost_wakeup, "a send that comes just as the select goes to sleep still wakes it") {
    Channel *a = channel_new(choose(0, 1)), *b = channel_new(0);
    int shape = choose(0, 2);
    doing("sending two values to a thread that selects twice%s",
          shape == 2 ? ", with one channel on both sides" : "");
    start_selector(&receivers[0], shape == 1 ? b : a, shape == 0 ? b : a, 2);
    start_sender(&senders[0], a, 10, 2);
    expect_all_delivered(senders, 1, receivers, 1);
    channel_free(a);
    channel_free(b);
}

TEST(steals_no_wakeup,
     "a select that takes its other channel leaves no receiver asleep by a value") {
    Channel *a = channel_new(1), *b = channel_new(1);
    bool rival_selects = choose(0, 1);
    start_selector(&receivers[0], a, b, 1);
    settle();
    if (rival_selects)
        start_selector(&receivers[1], a, nullptr, 1);
    else
        start_receiver(&receivers[1], a, 1);
    settle();
    int first = choose(0, 1);
    doing("sending once on each channel of a select, while another thread waits on channel 0 too");
    expect_sent(first ? b : a, 10 + first);
    expect_sent(first ? a : b, 11 - first);
    task_wait(receivers[0].task);
    if (receivers[0].chosen == 0)
        expect_sent(a, 10);
    doing("waiting for the other thread to take the value that is in channel 0");
    task_wait(receivers[1].task);
    expect_eq(receivers[1].values[0], 10, "the value that the other thread receives");
    channel_free(a);
    channel_free(b);
}

TEST(loser_sleeps_again, "of two selects that are offered one value, one goes back to sleep") {
    Channel *a = channel_new(1), *b = channel_new(0);
    start_selector(&receivers[0], a, b, 1);
    start_selector(&receivers[1], a, b, 1);
    settle();
    doing("sending one value to two selects that wait");
    start_sender(&senders[0], a, 10, 1);
    settle();
    expect_eq(task_done(receivers[0].task) + task_done(receivers[1].task), 1,
              "selects that have returned after one send");
    doing("sending on its other channel to the select that lost");
    start_sender(&senders[1], b, 20, 1);
    expect_all_delivered(senders, 2, receivers, 2);
    channel_free(a);
    channel_free(b);
}

TEST(opposite_orders, "one thread may select on a and b while another selects on b and a") {
    Channel *a = channel_new(0), *b = channel_new(choose(0, 1));
    doing("sending one value on each of two channels, to two selects");
    start_selector(&receivers[0], a, b, 1);
    start_selector(&receivers[1], b, a, 1);
    start_sender(&senders[0], a, 10, 1);
    start_sender(&senders[1], b, 20, 1);
    expect_all_delivered(senders, 2, receivers, 2);
    channel_free(a);
    channel_free(b);
}

TEST(crowd_selects, "any number of selects may wait on one channel", .schedules = 2) {
    Receiver *crowd = calloc(CROWD, sizeof *crowd);
    Channel *work = channel_new(1), *quit = channel_new(0);
    for (int i = 0; i < CROWD; i++)
        start_selector(&crowd[i], work, quit, 1);
    settle();
    doing("sending three values to %d selects that wait", CROWD);
    start_sender(&senders[0], work, 10, 3);
    settle();
    expect(task_done(senders[0].task), "%d selects wait, but so does the sender", CROWD);
    int returned = 0;
    for (int i = 0; i < CROWD; i++)
        returned += task_done(crowd[i].task);
    expect_eq(returned, 3, "selects that have returned after three sends");
    doing("closing the other channel of %d selects that wait", CROWD - 3);
    channel_close(quit);
    expect_all_delivered(senders, 1, crowd, CROWD);
    channel_free(work);
    channel_free(quit);
}

// The ways in which a channel can be ready for a hundred selects in a row.
constexpr int SELECTS = 100;
typedef enum { FULL, FULLER, CLOSED, SENDER_WAITS, WAYS } Way;

static Channel *ready_channel(Way way, Sender *s) {
    int held = way == FULL ? SELECTS : way == FULLER ? 3 * SELECTS : 0;
    Channel *c = channel_new(held);
    if (way == CLOSED)
        channel_close(c);
    start_sender(s, c, 0, held > 0 ? held : SELECTS);
    return c;
}

static void expect_both_chosen(Way a, Way b) {
    static const char *const is[] = {"holds 100 values", "holds 300 values", "is closed",
                                     "is unbuffered, with a sender waiting"};
    doing("selecting %d times, where a %s and b %s", SELECTS, is[a], is[b]);
    Channel *both[] = {ready_channel(a, &senders[0]), ready_channel(b, &senders[1])};
    int times[2] = {}, value;
    bool ok;
    for (int i = 0; i < SELECTS && !(times[0] && times[1]); i++) {
        settle();
        times[channel_select(both[0], both[1], &value, &ok) == 1]++;
    }
    expect(times[0] && times[1], "both channels were ready, but all %d selects chose %s", SELECTS,
           times[1] ? "b" : "a");
    for (int i = 0; i < 2; i++) {
        channel_close(both[i]);
        task_wait(senders[i].task);
        channel_free(both[i]);
    }
}

TEST(favours_neither, "a channel that is always ready does not starve the other", .schedules = 2) {
    for (Way a = 0; a < WAYS; a++)
        for (Way b = 0; b < WAYS; b++)
            expect_both_chosen(a, b);
}
