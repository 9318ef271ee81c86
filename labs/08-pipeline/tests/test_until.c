// Step 3.
#include "stopping.h"

TEST(until_flows, "if `done` stays open, the stream runs to its end", .must_free = true) {
    check_flows(run);
}

TEST(until_overlaps, "the stages still work at the same time") {
    check_overlaps(run, 2);
}

TEST(until_pushes_back, "a slow consumer still slows the producer") {
    check_pushes_back(run);
}

TEST(stops_when_full, "stages that are blocked sending end", .must_free = true) {
    int size = choose(1, STAGES), values = MOST_INSIDE(size) + 1;
    Stream *s = start_stream(run, size, values);
    put(s, values);
    expect_results(s, choose(0, 1));
    settle();
    chan_close(s->done);
    expect_stopped(s, "when the consumer had stopped receiving, and every stage held a value");
}

TEST(stops_when_dry, "stages that are waiting for input end", .must_free = true) {
    Stream *s = start_stream(run, choose(1, STAGES), 0);
    put(s, choose(0, 1));
    expect_results(s, s->sent);
    settle();
    int64_t began = time_now();
    chan_close(s->done);
    expect_stopped(s, "while `in` was open, with no more values coming");
    expect_time(time_now() - began, 0, "the time taken to stop, with no handler running");
}

TEST(waits_for_handler, "a handler that is running is waited for", .must_free = true) {
    static Gate gate;
    int size = choose(1, STAGES), busy = choose(0, size - 1);
    stages[busy].gate = &gate;
    Stream *s = start_stream(run, size, 0);
    put(s, 1);
    settle();
    doing("closing `done` while handlers[%d] is running", busy);
    chan_close(s->done);
    settle();
    expect(!task_done(s->task), "pipeline_until returned while handlers[%d] was running", busy);
    gate_open(&gate);
    expect_stopped(s, "while a handler was running, which has now returned");
    expect_eq(handled[busy], 1, "finished calls of handlers[%d]", busy);
}

TEST(leaves_no_gap, "whatever still comes after `done` is closed follows on without a gap",
     .stall = HOUR) {
    Stream *s = start_stream(run, choose(1, 2), 3);
    put(s, 3);
    chan_close(s->done);
    doing("receiving from `out` until it is closed, having closed `done`");
    for (int result; chan_recv(s->out, &result); s->received++)
        expect_eq(result, result_for(s, s->received),
                  "the next result, which should be that for value %d (a stage that drops a value "
                  "must send no more)",
                  s->received);
    expect_stopped(s, "while values were on their way");
}

TEST(until_keeps_nothing, "memory does not grow over thousands of values", .schedules = 1) {
    check_keeps_nothing(run);
}

static Stream flood;

// This handler plays both ends too, so that in every schedule `in` has a value and `out` has room.
static int keep_flooding(int value) {
    chan_select(on_send(flood.in, 0), on_default);
    chan_select(on_recv(flood.out, nullptr), on_default);
    if (++handled[0] == 1)
        chan_close(flood.done);
    return value;
}

static void run_flooded(Stream *s) {
    static Handler *const handlers[] = {keep_flooding};
    pipeline_until(s->in, s->out, handlers, 1, s->done);
}

// No number of values is too many, since a select may pick the same case time after time. But one
// that has a case for `done` picks it in the end.
TEST(stops_in_a_flood, "stages that never have to wait end too") {
    constexpr int ROOM = MOST_INSIDE(1) + 2;
    flood = (Stream){chan_make(int, ROOM), chan_make(int, ROOM), chan_make(Token, 0)};
    put(&flood, ROOM);
    flood.task = task_start(run_flooded, &flood);
    doing("waiting for pipeline_until to return: `done` is closed, but `in` always has a value and "
          "`out` always has room");
    task_wait(flood.task);
    release_stream(&flood);
}
