#include "actors.h"

static Subscriber subs[3];

TEST(two_servers, "two servers share nothing, and one that is stuck does not hold up the other") {
    Server *stuck = server_new();
    Server *s = server_new();
    static Publisher blocked;
    blocked = (Publisher){stuck, 70, 2};
    chan(Event) slow = chan_make(Event, 0);
    subscribe(stuck, slow);
    Task *task = task_start(publish_all, &blocked);
    doing("using one server while another waits for a slow subscriber");
    join(s, &subs[0], 1);
    expect_eq(cancel(s, slow), PUBSUB_NOT_SUBSCRIBED, "cancelling another server's subscriber");
    publish_all(&(Publisher){s, -3, 2});
    server_free(s);
    start_receiving(&subs[1], slow);
    task_wait(task);
    server_free(stuck);
    await_close(&subs[0]);
    await_close(&subs[1]);
    expect_run(&subs[0], -3, 2, "what the free server's subscriber got");
    expect_run(&subs[1], 70, 2, "what the stuck server's subscriber got");
}

TEST(three_by_three, "three publishers give three subscribers one order") {
    Server *s = server_new();
    static Publisher publishers[3];
    Task *tasks[3];
    for (int i = 0; i < 3; i++)
        join(s, &subs[i], 3 - i);
    for (int i = 0; i < 3; i++) {
        publishers[i] = (Publisher){s, 100 * i, 1};
        tasks[i] = task_start(publish_all, &publishers[i]);
    }
    for (int i = 0; i < 3; i++)
        task_wait(tasks[i]);
    server_free(s);
    for (int i = 0; i < 3; i++) {
        await_close(&subs[i]);
        expect_eq(subs[i].count, 3, "events that each subscriber gets");
        expect_ints(subs[i].values, 3, subs[0].values, 3, "all see the order that the first saw");
    }
}
