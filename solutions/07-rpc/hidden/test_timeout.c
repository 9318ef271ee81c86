// Step 3.
#include "hasty.h"

TEST(all_give_up, "every handler is given up on, and all come back", .must_free = true) {
    int handlers = choose(2, 3);
    Server *s = server_start(handlers);
    for (int i = 0; i < handlers; i++)
        start_timed_call(i, s, 50 * MILLISECOND, (i + 1) * MILLISECOND);
    for (int i = 0; i < handlers; i++)
        expect_timeout(&callers[i], "a call whose function is far too slow");
    time_sleep(SECOND);
    expect_le(goroutines_alive(), handlers + 1, "the server's goroutines, after the timeouts");
    for (int i = 10; i < 10 + handlers; i++)
        start_timed_call(i, s, 5 * MILLISECOND, 6 * MILLISECOND);
    for (int i = 10; i < 10 + handlers; i++)
        expect_status(&callers[i], RPC_OK, "a call made when every handler should be free again");
    stop(s);
    expect_status(start_timed_call(20, s, 0, HOUR), RPC_STOPPED, "a timed call after server_stop");
    server_free(s);
}
