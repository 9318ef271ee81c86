// Step 1. The checks are in cluster.h: who is asked when, whose reply is returned, and how soon.
#include "cluster.h"

TEST(one_server, "a lone server's reply is returned, even one that takes no time",
     .may_leak = true) {
    Cluster *cluster = cluster_of(1, TIMEOUT);
    int64_t latency = one_of(0, 3 * MS, TIMEOUT);
    doing("calling one server, which replies after %d ms", (int)(latency / MS));
    ask_any(cluster, LATENCIES(latency));
    let_all_finish();
}

TEST(first_is_quick, "if server 0 replies in time, nobody else is asked", .may_leak = true) {
    Cluster *cluster = cluster_of(choose(2, 3), TIMEOUT);
    int64_t latency = one_of(3 * MS, 0, TIMEOUT - 1);
    doing("calling servers of which the first replies in time");
    ask_any(cluster, LATENCIES(latency, MS, MS));
    let_all_finish();
}

TEST(fails_over, "after each timeout, one more server is asked", .may_leak = true) {
    Cluster *cluster = cluster_of(3, TIMEOUT);
    int64_t second = one_of(3 * MS, SLOW, 0);
    doing("calling three servers, of which the first takes a minute");
    ask_any(cluster, LATENCIES(SLOW, second, 4 * MS + 1));
    let_all_finish();
}

TEST(late_reply_wins, "a server that has missed its timeout can still be the first to reply",
     .may_leak = true) {
    Cluster *cluster = cluster_of(3, TIMEOUT);
    int64_t first = one_of(13 * MS, 24 * MS, SLOW), second = one_of(SLOW, 17 * MS);
    doing("calling three servers that all miss their timeout");
    ask_any(cluster, LATENCIES(first, second, 2 * SLOW));
    let_all_finish();
}

TEST(all_are_slow, "when all have been asked, the call waits for whichever replies first",
     .may_leak = true) {
    int count = choose(1, 3), quickest = choose(0, count - 1);
    Cluster *cluster = cluster_of(count, TIMEOUT);
    static int64_t latency[3];
    for (int i = 0; i < count; i++)
        latency[i] = i == quickest ? SLOW + 1 : 2 * SLOW;
    doing("calling %d servers that all take a minute or more", count);
    ask_any(cluster, latency);
    let_all_finish();
}

TEST(blocks, "a call blocks while it waits, before and after the last server is asked",
     .may_leak = true) {
    Later call = {cluster_of(2, TIMEOUT), LATENCIES(SLOW, 25 * MS)};
    doing("calling two servers that both miss their timeout");
    Task *task = task_start(ask_any_later, &call);
    for (int at = 5; at < 35; at += 10) {
        time_sleep(at == 5 ? 5 * MS : TIMEOUT);
        expect(wait_blocked(), "%d ms into the call it must be blocked, but it spins", at);
    }
    task_wait(task);
    let_all_finish();
}

TEST(any_value, "a reply is a reply, even if its value is 0 or -1", .may_leak = true) {
    Cluster *cluster = cluster_of(2, TIMEOUT);
    first_value = one_of(0, -1);
    int64_t latency = one_of(3 * MS, 25 * MS);
    doing("calling two servers, of which the first replies with the value %d", first_value);
    ask_any(cluster, LATENCIES(latency, SECOND));
    let_all_finish();
}

TEST(same_instant, "replies and a timeout may all fall on one instant", .may_leak = true) {
    Cluster *cluster = cluster_of(choose(2, 3), TIMEOUT);
    int64_t first = one_of(TIMEOUT, 2 * TIMEOUT), second = one_of(TIMEOUT, 0);
    doing("calling servers that reply just as a timeout ends");
    ask_any(cluster, LATENCIES(first, second, 0));
    let_all_finish();
}

TEST(calls_stay_apart, "calls may overlap, and a late reply to one never answers another",
     .may_leak = true) {
    Cluster *cluster = cluster_of(2, TIMEOUT);
    Later other = {cluster, LATENCIES(SLOW, 2 * MS), one_of(0, 5 * MS)};
    doing("calling from two goroutines");
    Task *task = task_start(ask_any_later, &other);
    ask_any(cluster, LATENCIES(15 * MS, MS));
    doing("calling again while a reply to the call before is still on its way");
    ask_any(cluster, LATENCIES(8 * MS, MS));
    task_wait(task);
    let_all_finish();
}

TEST(many_servers, "the last of 300 servers is asked too", .schedules = 2, .may_leak = true) {
    Cluster *cluster = cluster_of(MANY, TIMEOUT);
    doing("calling %d servers, of which only the last is quick", MANY);
    ask_any(cluster, only_last_is_quick(MANY));
}

TEST(many_calls, "300 calls at once all keep their timetable", .schedules = 2, .may_leak = true) {
    Later call = {cluster_of(2, TIMEOUT), LATENCIES(SLOW, MS)};
    Task *tasks[MANY];
    doing("calling from %d goroutines", MANY);
    for (int i = 0; i < MANY; i++)
        tasks[i] = task_start(ask_any_later, &call);
    for (int i = 0; i < MANY; i++)
        task_wait(tasks[i]);
}
