// Step 1.
#include "chain.h"

static void run(Stream *s) {
    pipeline(s->in, s->out, appenders, s->size);
}

TEST(flows, "stages that append the digits 1, 2 and 3 turn 0 into 123, and then `out` is closed",
     .must_free = true, .stall = HOUR) {
    check_flows(run);
}

TEST(overlaps, "the stages work at the same time, and keep the values in order") {
    check_overlaps(run, 3);
}

TEST(pushes_back, "a consumer that stops receiving slows the producer") {
    check_pushes_back(run);
}

static void run_long(Stream *s) {
    pipeline(s->in, s->out, incrementers(), s->size);
}

TEST(long_stream, "a thousand values go through five stages", .schedules = 2, .must_free = true) {
    Stream *s = start_stream(run_long, 5, 1000);
    put(s, 1000);
    chan_close(s->in);
    for (int value = 0; value < 1000; value++)
        expect_result(s, value + 5);
    expect_end(s);
}

static void run_items(void *items) {
    serve_items(items);
}

TEST(items_find_their_way, "each item gets its own handler and destination", .must_free = true) {
    chan(Item) items = chan_make(Item, 0);
    chan(int) nexts[] = {chan_make(int, 0), chan_make(int, 1)};
    Task *server = task_start(run_items, items);
    for (int i = 0, count = choose(0, 3); i < count; i++) {
        Item item = {5 * i, i % 2 ? increment : negate, nexts[choose(0, 1)]};
        doing("sending item %d to serve_items", i + 1);
        chan_send(items, item);
        settle();
        doing("waiting for the result of item %d on its `next`", i + 1);
        int result;
        expect(chan_recv(item.next, &result), "`next` is closed, and the result has not come");
        expect_eq(result, item.handler(item.value), "the result of item %d", i + 1);
        settle();
        expect(chan_select(on_recv(item.next, nullptr), on_default) == 1,
               "serve_items closed `next`, or sent twice: other items may need that channel");
    }
    chan_close(items);
    doing("waiting for serve_items to return, now that `items` is closed");
    task_wait(server);
    chan_release(items);
    chan_release(nexts[0]);
    chan_release(nexts[1]);
}

static int slowly_negate(int value) {
    time_sleep(SECOND);
    return -value;
}

TEST(items_shared, "each goroutine in serve_items does one item at a time") {
    int count = choose(1, 2);
    chan(Item) items = chan_make(Item, 4);
    chan(int) next = chan_make(int, 4);
    for (int value = 1; value <= 4; value++)
        chan_send(items, (Item){value, slowly_negate, next});
    chan_close(items);
    int64_t began = time_now();
    Task *servers[2];
    for (int i = 0; i < count; i++)
        servers[i] = task_start(run_items, items);
    doing("waiting for serve_items to work through a closed channel of 4 items");
    for (int i = 0; i < count; i++)
        task_wait(servers[i]);
    expect_eq(chan_len(next), 4, "results sent by the time that serve_items returns");
    expect_time(time_now() - began, 4 / count * SECOND,
                "the time for 4 items of 1s each, with serve_items running %s",
                count == 1 ? "once" : "twice");
}

TEST(items_pass_by, "an item whose result nobody takes does not hold up another goroutine's") {
    chan(Item) items = chan_make(Item, 2);
    chan(int) stuck = chan_make(int, 0);
    chan(int) next = chan_make(int, 1);
    chan_send(items, (Item){1, negate, stuck});
    chan_send(items, (Item){2, negate, next});
    chan_close(items);
    doing("running serve_items on two items, while nobody receives the first result");
    Task *first = task_start(run_items, items);
    settle();
    expect_eq(chan_len(items), 1, "items left in the channel, for another goroutine to take");
    Task *second = task_start(run_items, items);
    doing("waiting for a second serve_items to do the second item, while the first is stuck");
    task_wait(second);
    expect_eq(chan_len(next), 1, "results that the second serve_items has sent");
    doing("receiving the first result at last");
    chan_recv(stuck, nullptr);
    task_wait(first);
}

TEST(keeps_nothing, "memory does not grow over thousands of values", .schedules = 1) {
    check_keeps_nothing(run);
}
