// Step 3.
#include "step3.h"

static const int readings[] = {12, 0, -1, 7};

TEST(sends_then_closes, "send_readings passes on each reading at once, and then closes") {
    static Sender s;
    int count = one_of(4, 1, 0);
    s = (Sender){{readings, count, SECOND}, chan_make(int, one_of(0, 2))};
    int64_t start = time_now();
    Task *task = task_start(run_sender, &s);
    int value;
    for (int i = 0; i < count; i++) {
        doing("waiting for reading %d of %d", i + 1, count);
        expect(chan_recv(s.c, &value), "`out` is closed, but the sensor has more readings");
        expect_eq(value, readings[i], "the reading received");
        expect_time(time_now() - start, (i + 1) * SECOND, "when it arrives, at one a second");
    }
    doing("waiting for `out` to be closed, as the sensor has no more readings");
    expect(!chan_recv(s.c, &value), "there are no more readings, but %d was sent on `out`", value);
    task_wait(task);
    chan_release(s.c);
}

TEST(slow_receiver, "send_readings waits for a slow receiver, and loses nothing") {
    static Sender s;
    s = (Sender){{readings, 4}, chan_make(int, one_of(0, 2))};
    Task *task = task_start(run_sender, &s);
    for (int i = 0; i < 4; i++) {
        expect(wait_blocked(), "while nobody receives, send_readings must block, but it spins");
        doing("receiving reading %d of 4, after a pause", i + 1);
        int value;
        expect(chan_recv(s.c, &value), "`out` is closed, but a reading has not been delivered");
        expect_eq(value, readings[i], "the reading received");
    }
    task_wait(task);
}

TEST(drains, "summarize takes what is still in a closed channel, 0 and -1 included") {
    int count = one_of(4, 1, 0);
    chan(int) c = chan_make(int, 4);
    for (int i = 0; i < count; i++)
        chan_send(c, readings[i]);
    chan_close(c);
    doing("calling summarize on a closed channel that holds the first %d of 12, 0, -1, 7", count);
    expect_summary(summarize(c), readings, count);
    chan_release(c);
}

TEST(waits_for_more, "an empty channel is not a closed one: summarize waits") {
    static Receiver r;
    r.c = chan_make(int, one_of(0, 2));
    Task *task = task_start(run_receiver, &r);
    for (int i = 0; i < 4; i++) {
        expect(wait_blocked(), "while the channel is empty, summarize must block, but it spins");
        time_sleep(MINUTE + NANOSECOND);
        expect(!task_done(task), "summarize has returned, but its channel is still open");
        doing("sending %d to summarize", readings[i]);
        chan_send(r.c, readings[i]);
    }
    chan_close(r.c);
    int64_t closed = time_now();
    doing("waiting for summarize to return, after closing its channel");
    task_wait(task);
    expect_time(time_now() - closed, 0, "how long after the close summarize returns");
    expect_summary(r.summary, readings, 4);
}

TEST(tells_everyone, "one close ends every receiver", .stall = HOUR) {
    check_together((Sensor){readings, 4}, one_of(0, 2), 2);
}
