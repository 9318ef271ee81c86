// Step 2.
#include "session.h"

static Conn conn;

TEST(replies, "a client that has sent its last request still gets every reply", .must_free = true) {
    conn = (Conn){.requests = choose(0, 2), .takes = ALWAYS};
    check_client(&conn);
}

TEST(three_at_once, "AT_ONCE requests are answered at a time, and no more") {
    conn = (Conn){.requests = 2 * AT_ONCE + 1, .takes = ALWAYS};
    check_client(&conn);
    expect_eq(mock_answers.peak, AT_ONCE, "the most calls of answer at one time");
}

TEST(pings, "a quiet client is pinged") {
    conn = (Conn){.takes = ALWAYS, .linger = 5 * PING_PERIOD / 2};
    check_client(&conn);
    expect_eq(conn.pings, 2, "the pings in two and a half periods");
}

// Each reply is ready at the very moment of a ping.
TEST(busy_pings, "a client is pinged while its requests are being answered") {
    mock_answer_time = PING_PERIOD;
    conn = (Conn){.requests = one_of(1, AT_ONCE + 1), .takes = ALWAYS};
    conn.linger = 5 * PING_PERIOD / 2;
    check_client(&conn);
    expect_eq(conn.pings, 2, "the pings in two and a half periods, to a client that sent requests");
}

TEST(slow_client, "a slow client loses no reply, and reading waits for it", .schedules = 100) {
    conn = (Conn){.requests = BACKLOG + 2, .takes = ALWAYS, .stall = 2 * PING_PERIOD};
    int64_t needed = time_needed(&conn);
    doing("serving a client that takes a minute over its first reply");
    connect_client(&conn);
    let_time_pass(PING_PERIOD / 2);
    expect_le(conn.read, BACKLOG, "the requests read from a client that has taken no reply");
    expect_le(timers_running(), 1,
              "the timers running while a client is slow. Pings need one, and any other is a poll "
              "or a timeout");
    let_time_pass(needed - PING_PERIOD / 2);
    expect_served(&conn);
}

TEST(client_goes, "nothing is left of a session whose client has gone", .must_free = true) {
    conn = (Conn){.requests = choose(2, 3), .takes = choose(0, 1)};
    doing("serving a client that sends %d requests and takes %d replies", conn.requests,
          conn.takes);
    connect_client(&conn);
    time_sleep(SECOND);
    if (task_done(conn.serving)) // if not, the report of the leak says more than this could
        expect_served(&conn);
}

TEST(goes_in_a_burst, "nothing is left of a session whose client sent many requests and went",
     .must_free = true, .schedules = 100) {
    conn = (Conn){.requests = 2 * BACKLOG, .takes = one_of(0, AT_ONCE + 1)};
    doing("serving a client that sends %d requests and takes %d replies", conn.requests,
          conn.takes);
    check_client(&conn);
}
