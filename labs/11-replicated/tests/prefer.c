// Step 3.
#include "prefer.h"

TEST(remembers, "a call begins with the server that answered the call before", .must_free = true) {
    Session s = open_session(3, TIMEOUT);
    int64_t first = one_of(SLOW, MS), second = one_of(MS, SLOW);
    doing("making a first call");
    int winner = ask(s, 0, LATENCIES(first, second, MS));
    doing("calling twice more, after server %d answered the first call", winner);
    ask(s, winner, LATENCIES(MS, MS, MS));
    ask(s, winner, LATENCIES(MS, MS, MS));
    close_session(s);
}

TEST(goes_round, "after the last server comes server 0", .must_free = true) {
    Session s = open_session(3, TIMEOUT);
    doing("making a call that server 1 answers");
    ask(s, 0, LATENCIES(SLOW, MS, MS));
    doing("calling when the preferred server 1 has become slow, and server 2 as well");
    int64_t first = one_of(MS, 2 * SLOW);
    int winner = ask(s, 1, LATENCIES(first, 3 * SLOW, SLOW));
    doing("calling again, after server %d answered", winner);
    ask(s, winner, LATENCIES(MS, MS, MS));
    close_session(s);
}

TEST(prefers_the_winner, "it prefers the server that won, not the last asked or the last heard") {
    Session s = open_session(3, TIMEOUT);
    int64_t first = one_of(25 * MS, 40 * MS), second = one_of(15 * MS, 45 * MS);
    doing("making a call in which all three servers are asked");
    int winner = ask(s, 0, LATENCIES(first, second, 50 * MS));
    time_sleep(one_of(SECOND, 0));
    doing("calling again, after server %d won the first call", winner);
    ask(s, winner, LATENCIES(MS, MS, MS));
    close_session(s);
}

TEST(calls_overlap, "a slow call holds up no other, and keeps its own order of servers") {
    Session s = open_session(3, TIMEOUT);
    // The slow call is between its second and third servers when the quick one changes the
    // preference. It returns last, so its winner is the one to be remembered.
    int64_t first = one_of(SLOW, 27 * MS);
    Caller slow = {s, LATENCIES(first, SLOW, 9 * MS), .first = 0};
    doing("making a quick call while a slow one is under way");
    Task *task = task_start(ask_later, &slow);
    time_sleep(2 * MS);
    ask(s, 0, LATENCIES(SLOW, MS, MS));
    task_wait(task);
    doing("calling again, after the slow call returned the reply of server %d", slow.winner);
    ask(s, slow.winner, LATENCIES(MS, MS, MS));
    close_session(s);
}

TEST(calls_collide, "calls may begin and end at the same instant", .must_free = true) {
    Session s = open_session(2, TIMEOUT);
    Caller other = {s, LATENCIES(SLOW, MS), one_of(0, TIMEOUT + MS), ANY_SERVER};
    doing("calling from two goroutines");
    Task *task = task_start(ask_later, &other);
    ask(s, 0, LATENCIES(SLOW, MS));
    task_wait(task);
    doing("calling again, after server 1 answered both");
    ask(s, 1, LATENCIES(MS, MS));
    close_session(s);
}

TEST(outlives_client, "a client may be freed while servers are being asked", .must_free = true) {
    Session s = open_session(2, TIMEOUT);
    int64_t first = one_of(SLOW, TIMEOUT), second = one_of(MS, 0);
    doing("making one call");
    ask(s, 0, LATENCIES(first, second));
    close_session(s);
}

TEST(prefers_any, "any of 300 servers can be preferred", .schedules = 2, .must_free = true) {
    Session s = open_session(MANY, TIMEOUT);
    const int64_t *latency = only_last_is_quick(MANY);
    doing("calling %d servers twice, of which only the last is quick", MANY);
    ask(s, 0, latency);
    ask(s, MANY - 1, latency);
    close_session(s);
}

TEST(thousand_callers, "a thousand calls at once", .schedules = 2, .must_free = true) {
    constexpr int CALLERS = 1000;
    static Caller callers[CALLERS];
    static Task *tasks[CALLERS];
    Session s = open_session(3, TIMEOUT);
    const int64_t *latency = LATENCIES(SLOW, 4 * MS, MS);
    doing("making a thousand calls, half of them after server 1 has become the preferred one");
    for (int i = 0; i < CALLERS; i++) {
        callers[i] = (Caller){s, latency, i % 2 * 15 * MS + i, i % 2};
        tasks[i] = task_start(ask_later, &callers[i]);
    }
    for (int i = 0; i < CALLERS; i++)
        task_wait(tasks[i]);
    wait_blocked();
    close_session(s);
}
