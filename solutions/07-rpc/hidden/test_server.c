// Step 2.
#include "callers.h"

TEST(two_servers, "a server that is busy or stopped does not affect another", .must_free = true) {
    Server *busy = server_start(1), *other = server_start(choose(1, 3));
    Caller *held = start_held_call(7, busy);
    settle();
    expect_status(start_call(8, other, SECOND), RPC_OK, "a call while another server is busy");
    doing("stopping an idle server while another is busy");
    server_stop(other);
    server_free(other);
    Caller *waiting = start_call(9, busy, 0);
    gate_open(&held->gate);
    expect_status(held, RPC_OK, "a call that was running when another server stopped");
    expect_status(waiting, RPC_OK, "a call made after another server stopped");
    stop_and_free(busy);
}
