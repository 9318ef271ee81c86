#include "prefer.h"

TEST(two_clients, "each client has its own preference, and call_any has none", .must_free = true) {
    Session a = open_session(2, 3 * MS), b = open_session(4, 20 * MS);
    doing("calling through two clients in turn");
    ask(a, 0, LATENCIES(SLOW, MS));
    int64_t third = one_of(MS, SLOW);
    int winner = ask(b, 0, LATENCIES(SLOW, SLOW, third, MS));
    ask(a, 1, LATENCIES(MS, MS));
    doing("using call_any on a client's servers");
    ask_any(b.cluster, LATENCIES(MS, MS, MS, MS));
    doing("calling through the second client again");
    ask(b, winner, LATENCIES(MS, MS, MS, MS));
    client_free(a.client);
    close_session(b);
}

TEST(tied_winner, "of two replies at one instant, it prefers the server whose reply it returned") {
    Session s = open_session(choose(1, 3), 6 * MS);
    int64_t first = one_of(8 * MS, 6 * MS);
    doing("making a call whose replies arrive together");
    int winner = ask(s, 0, LATENCIES(first, first - 6 * MS, MS));
    doing("calling again, after the reply of server %d was returned", winner);
    ask(s, winner, LATENCIES(MS, MS, MS));
    close_session(s);
}
