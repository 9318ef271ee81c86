// Step 2.
#include "session.h"

static Conn conns[2];

TEST(ping_fails, "a session ends cleanly when it is a ping that finds the client gone",
     .must_free = true) {
    conns[0] = (Conn){.requests = choose(0, 1), .linger = 7 * PING_PERIOD / 2};
    conns[0].takes = conns[0].requests;
    check_client(&conns[0]);
}

TEST(one_of_two_goes, "a client that goes does not disturb one that stays", .must_free = true) {
    conns[0] = (Conn){.requests = AT_ONCE, .takes = 0};
    conns[1] = (Conn){.requests = AT_ONCE + 1, .takes = ALWAYS, .linger = 3 * PING_PERIOD / 2};
    int64_t needed = time_needed(&conns[1]);
    connect_client(&conns[0]);
    connect_client(&conns[1]);
    let_time_pass(needed);
    expect_served(&conns[0]);
    expect_served(&conns[1]);
    expect_eq(conns[1].pings, 1, "the pings to the client that stays");
    expect_nothing_left();
}

TEST(stalls_then_goes, "a client may go while a backlog waits for it", .must_free = true,
     .schedules = 100) {
    conns[0] = (Conn){.requests = BACKLOG + 2, .takes = 0, .stall = 3 * PING_PERIOD / 2};
    int64_t needed = time_needed(&conns[0]);
    connect_client(&conns[0]);
    let_time_pass(PING_PERIOD);
    expect_le(conns[0].read, BACKLOG, "the requests read from a client that has taken no reply");
    let_time_pass(needed - PING_PERIOD);
    expect_served(&conns[0]);
    expect_nothing_left();
}

TEST(crowd_of_clients, "no session waits for another, not even for one whose client is slow",
     .must_free = true, .schedules = 2) {
    constexpr int CROWD = 100;
    static Conn quick[CROWD];
    conns[0] = (Conn){.requests = BACKLOG + 2, .takes = ALWAYS, .stall = SECOND};
    int64_t needed = time_needed(&conns[0]);
    connect_client(&conns[0]);
    let_time_pass(SECOND / 2);
    doing("serving %d clients at once, while another is slow to take a reply", CROWD);
    for (int i = 0; i < CROWD; i++) {
        quick[i] = (Conn){.requests = AT_ONCE, .takes = ALWAYS};
        connect_client(&quick[i]);
    }
    let_time_pass(ANSWER_TIME);
    for (int i = 0; i < CROWD; i++)
        expect_served(&quick[i]);
    let_time_pass(needed);
    expect_served(&conns[0]);
    expect_nothing_left();
}
