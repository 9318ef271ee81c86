// Step 2.
#pragma once

#include "given.h"

static inline void run_serve(Conn *conn) {
    serve(conn);
    conn->served = true;
}

static inline void connect_client(Conn *conn) {
    conn->connected_at = time_now();
    conn->serving = task_start(run_serve, conn);
}

// How long serve needs for this client.
static inline int64_t time_needed(const Conn *conn) {
    int rounds = (conn->requests + AT_ONCE - 1) / AT_ONCE;
    int64_t work = rounds * mock_answer_time + conn->stall;
    return work > conn->linger ? work : conn->linger;
}

static inline void let_time_pass(int64_t duration) {
    time_sleep(duration);
    expect(wait_blocked(), "a goroutine spins, where it should block");
}

static inline void expect_served(Conn *conn) {
    expect(task_done(conn->serving),
           "serve has not returned, though it has had time for all %d requests. It is stuck, or "
           "waits for something that it need not",
           conn->requests);
    task_wait(conn->serving);
    int taken = conn->takes - conn->pings;
    expect_eq(conn->replies, taken < conn->requests ? taken : conn->requests,
              "the replies that the client got");
}

static inline void expect_nothing_left(void) {
    expect_eq(goroutines_alive(), 0, "the goroutines left when serve has returned");
}

static inline void check_client(Conn *conn) {
    int64_t needed = time_needed(conn);
    connect_client(conn);
    let_time_pass(needed);
    expect_served(conn);
    expect_nothing_left();
}
