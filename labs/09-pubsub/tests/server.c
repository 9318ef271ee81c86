// Steps 1 and 2. Both servers keep the same contract.
#include <stdlib.h>

#include "actors.h"

static Subscriber a, b;

TEST(delivers, "every subscriber gets every event, in order, and then a closed channel") {
    Server *s = server_new();
    int count = choose(0, 3);
    join(s, &a, 0);
    join(s, &b, choose(0, 1));
    doing("publishing to two subscribers that keep receiving");
    publish_all(&(Publisher){s, 10, count});
    doing("cancelling both");
    expect_eq(cancel(s, a.c), PUBSUB_OK, "cancelling a subscriber returns PUBSUB_OK");
    expect_eq(cancel(s, b.c), PUBSUB_OK, "cancelling a subscriber returns PUBSUB_OK");
    await_close(&a);
    await_close(&b);
    expect_run(&a, 10, count, "the first subscriber gets what was published before its cancel");
    expect_run(&b, 10, count, "the second subscriber gets what was published before its cancel");
    for (int i = 0; i < count; i++)
        expect(a.events[i].topic == i && a.events[i].missed == 0, "events arrive unchanged");
    doing("freeing the server");
    server_free(s);
}

TEST(comes_and_goes, "a subscriber gets what is published between its subscribe and its cancel") {
    Server *s = server_new();
    doing("publishing with nobody subscribed");
    publish(s, (Event){.value = 1});
    doing("publishing while subscribers come and go");
    join(s, &a, 0);
    publish(s, (Event){.value = 2});
    join(s, &b, 0);
    publish(s, (Event){.value = 3});
    cancel(s, a.c);
    publish(s, (Event){.value = 4});
    doing("freeing a server that still has a subscriber");
    server_free(s);
    await_close(&a);
    await_close(&b);
    expect_run(&a, 2, 2, "the subscriber that came after event 1 and left after event 3");
    expect_run(&b, 3, 2, "the subscriber that came after event 2 and stayed to the end");
}

TEST(reports_misuse, "subscribing twice, or cancelling a stranger, is an error and does no harm") {
    Server *s = server_new();
    chan(Event) stranger = chan_make(Event, 1);
    join(s, &a, 0);
    doing("subscribing the same channel again");
    expect_eq(subscribe(s, a.c), PUBSUB_ALREADY_SUBSCRIBED,
              "a second subscribe returns PUBSUB_ALREADY_SUBSCRIBED");
    doing("cancelling a channel that was never subscribed");
    expect_eq(cancel(s, stranger), PUBSUB_NOT_SUBSCRIBED,
              "cancelling a stranger returns PUBSUB_NOT_SUBSCRIBED");
    doing("going on with the server after it has returned errors");
    publish(s, (Event){.value = 5});
    cancel(s, a.c);
    expect_eq(cancel(s, a.c), PUBSUB_NOT_SUBSCRIBED,
              "a second cancel returns PUBSUB_NOT_SUBSCRIBED");
    server_free(s);
    await_close(&a);
    expect_run(&a, 5, 1, "a channel that was subscribed twice gets each event once");
    expect(chan_select(on_recv(stranger, nullptr), on_default) == 1,
           "a channel that was never subscribed is neither sent to nor closed");
}

TEST(one_order, "with two publishers at once, all subscribers see the same order") {
    Server *s = server_new();
    static Publisher p, q;
    p = (Publisher){s, 10, 2};
    q = (Publisher){s, 20, choose(1, 2)};
    int buffer = choose(0, 2);
    join(s, &a, buffer);
    join(s, &b, buffer);
    doing("running two publishers at once");
    Task *other = task_start(publish_all, &q);
    publish_all(&p);
    task_wait(other);
    server_free(s);
    await_close(&a);
    await_close(&b);
    expect_publisher_order(&a, &p);
    expect_publisher_order(&a, &q);
    expect_ints(b.values, b.count, a.values, a.count,
                "the second subscriber sees the order that the first saw");
}

TEST(churn, "subscribers may come and go in the middle of a publish") {
    Server *s = server_new();
    static Publisher p;
    p = (Publisher){s, 0, 3};
    join(s, &a, 0);
    doing("subscribing and cancelling while another goroutine publishes");
    Task *publisher = task_start(publish_all, &p);
    join(s, &b, 0);
    cancel(s, b.c);
    task_wait(publisher);
    server_free(s);
    await_close(&a);
    await_close(&b);
    expect_run(&a, 0, 3, "a subscriber that stays misses nothing while another comes and goes");
    expect_run(&b, b.values[0], b.count, "a subscriber that comes and goes gets an unbroken run");
}

typedef struct {
    Server *server;
    PubSubResult (*call)(Server *, chan(Event));
    PubSubResult result;
} Call;

static void make_call(Call *call) {
    call->result = call->call(call->server, a.c);
}

static int successes_of_two(Server *s, PubSubResult (*call)(Server *, chan(Event))) {
    Call calls[2] = {{s, call}, {s, call}};
    Task *other = task_start(make_call, &calls[1]);
    make_call(&calls[0]);
    task_wait(other);
    return (calls[0].result == PUBSUB_OK) + (calls[1].result == PUBSUB_OK);
}

TEST(one_winner, "of two goroutines that subscribe or cancel one channel at once, one succeeds") {
    Server *s = server_new();
    start_receiving(&a, chan_make(Event, 0));
    doing("subscribing one channel from two goroutines");
    expect_eq(successes_of_two(s, subscribe), 1, "subscribes that return PUBSUB_OK");
    doing("cancelling one channel from two goroutines");
    expect_eq(successes_of_two(s, cancel), 1, "cancels that return PUBSUB_OK");
    await_close(&a);
    server_free(s);
}

TEST(slows_publisher, "a subscriber that does not receive holds the publisher up, and loses none") {
    Server *s = server_new();
    static Publisher p;
    p = (Publisher){s, 0, 3};
    int buffer = choose(0, 1);
    chan(Event) slow = chan_make(Event, buffer);
    subscribe(s, slow);
    Task *publisher = task_start(publish_all, &p);
    time_sleep(one_of(SECOND, HOUR) + 1); // a moment at which no poll is likely to fall
    atomically {
        expect_le(p.finished, buffer + 1,
                  "publishes that return while a subscriber with a buffer of %d takes nothing",
                  buffer);
    }
    doing("receiving at last, so that the publisher can finish");
    int64_t resumed = time_now();
    start_receiving(&a, slow);
    task_wait(publisher);
    expect_time(time_now() - resumed, 0,
                "how long publish goes on waiting once the subscriber receives (does it poll?)");
    server_free(s);
    await_close(&a);
    expect_run(&a, 0, 3, "the slow subscriber gets everything in the end");
}

TEST(own_goroutine, "the server is a goroutine, which blocks when idle and ends with the server") {
    Server *s = server_new();
    expect(wait_blocked(), "an idle server must block, but it spins. Is there an on_default?");
    expect_ge(goroutines_alive(), 1, "goroutines that server_new has started");
    server_free(s);
    wait_blocked();
    expect_eq(goroutines_alive(), 0, "goroutines left after server_free");
}

TEST(crowd, "fifty subscribers each get a hundred events", .schedules = 8) {
    constexpr int SUBSCRIBERS = 50, EVENTS = 100;
    Server *s = server_new();
    Subscriber *subs = calloc(SUBSCRIBERS, sizeof *subs);
    for (int i = 0; i < SUBSCRIBERS; i++)
        join(s, &subs[i], i % 3);
    publish_all(&(Publisher){s, 0, EVENTS});
    server_free(s);
    for (int i = 0; i < SUBSCRIBERS; i++) {
        await_close(&subs[i]);
        expect_run(&subs[i], 0, EVENTS, "each of many subscribers gets every event");
    }
}

TEST(frees_all, "server_free frees all the memory and channels of the server", .must_free = true,
     .stall = HOUR) {
    Server *s = server_new();
    join(s, &a, 0);
    join(s, &b, 0);
    doing("using a server, and then freeing it");
    subscribe(s, a.c);
    publish(s, (Event){.value = 1});
    cancel(s, a.c);
    cancel(s, a.c);
    server_free(s);
    await_close(&a);
    await_close(&b);
    chan_release(a.c);
    chan_release(b.c);
}
