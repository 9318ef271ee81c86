// Step 1. The link in wire.h checks all along that no two sends and no two recvs overlap.
#include "callers.h"

constexpr char ANSWERED[] = "a call whose reply has arrived";

TEST(one_call, "a call sends its request once, and returns the reply") {
    Wire *w = open_wire_for(8);
    Call *c = start(w, 7);
    answer(w, request_of(c));
    finish(c, MUX_OK, ANSWERED);
    expect_nothing_sent(w, "one call must send one request, and no more");
    free_mux(w);
}

// The times are odd, so that no poll is likely to fall on them.
TEST(never_polls, "a request goes out at once, and a slow reply comes back at once") {
    Wire *w = open_wire();
    doing("leaving the mux idle");
    time_sleep(3 * MS + 1);
    int64_t began = time_now();
    Call *c = start(w, one_of(7, 0, UINT32_MAX));
    Message request = settled_request_of(c);
    expect_time(time_now() - began, 0, "how long a request takes to be sent (does the mux poll?)");
    time_sleep(MINUTE + 1);
    answer(w, request);
    finish_settled(c, MUX_OK, ANSWERED);
    free_mux(w);
}

TEST(any_order, "calls overlap, and each gets its own reply in whatever order they come") {
    Wire *w = open_wire();
    Call *calls[3];
    Message requests[3];
    for (int i = 0; i < 3; i++) {
        calls[i] = start(w, 10 + i);
        requests[i] = settled_request_of(calls[i]);
    }
    int first = choose(0, 2), step = choose(1, 2);
    for (int i = 0; i < 3; i++) {
        int next = (first + i * step) % 3;
        answer(w, requests[next]);
        finish_settled(calls[next], MUX_OK, ANSWERED);
    }
    wind_up(w);
}

TEST(one_send_at_a_time, "while one send is stuck in the link, the next waits its turn") {
    Wire *w = open_wire();
    stick(w);
    Call *a = start(w, 1);
    settle();
    Call *b = start(w, 2);
    doing("making a second call while the first is in the link's send");
    settle();
    unstick(w);
    Message first = settled_request_of(a), second = request_of(b);
    answer(w, first);
    finish_settled(a, MUX_OK, ANSWERED);
    answer(w, second);
    finish_settled(b, MUX_OK, ANSWERED);
    wind_up(w);
}

TEST(stuck_send, "a send that is stuck keeps no other call from its reply") {
    Wire *w = open_wire();
    Call *a = start(w, 1);
    Message request = settled_request_of(a);
    stick(w);
    Call *b = start(w, 2);
    settle();
    Call *c = start(w, 3);
    settle();
    answer(w, request);
    finish_settled(a, MUX_OK, "a call whose reply has arrived while another's send is stuck");
    unstick(w);
    doing("answering the calls that were stuck");
    for (int i = 0; i < 2; i++) {
        settle();
        answer(w, take_request(w));
    }
    finish_settled(b, MUX_OK, ANSWERED);
    finish(c, MUX_OK, ANSWERED);
    wind_up(w);
}

TEST(early_reply, "a reply that comes before its send has returned holds up no other") {
    Wire *w = open_wire();
    Call *a = start(w, 1);
    Message request = settled_request_of(a);
    stick(w);
    atomically {
        w->leaky = true;
    }
    Call *b = start(w, 2);
    answer(w, settled_request_of(b));
    settle();
    answer(w, request);
    finish_settled(a, MUX_OK, "a call whose reply came behind the reply to a send that is stuck");
    unstick(w);
    finish_settled(b, MUX_OK, "a call whose reply came before its send had returned");
    wind_up(w);
}

TEST(all_at_once, "calls may begin while replies arrive, and a tag may be used again") {
    Wire *w = open_wire();
    Call *a = start(w, 1), *b = start(w, 2);
    doing("answering two calls as fast as their requests come");
    answer(w, take_request(w));
    answer(w, take_request(w));
    finish(a, MUX_OK, ANSWERED);
    Call *again = start(w, 1);
    answer(w, request_of(again));
    finish(again, MUX_OK, "a call that uses the tag of one that has returned");
    finish(b, MUX_OK, ANSWERED);
    wind_up(w);
}

TEST(free_waits, "an idle mux blocks, and mux_free waits until it has finished with the link") {
    Wire *w = open_wire_for(8);
    set_linger(w, 5 * MS);
    if (choose(0, 1)) {
        expect(wait_blocked(), "an idle mux must block, but it spins. Is there an on_default?");
        expect_eq(timers_running(), 0, "timers that an idle mux has running (does it poll?)");
    }
    free_mux(w);
    settle();
    expect_eq(goroutines_alive(), 0, "goroutines left after mux_free");
}

TEST(thousand_calls, "a thousand calls are under way at once", .schedules = 2) {
    constexpr int CALLS = 1000;
    static Call calls[CALLS];
    static Message requests[CALLS];
    Wire *w = open_wire_for(CALLS);
    for (int i = 0; i < CALLS; i++) {
        calls[i] = (Call){w, i * 65536u, i + 1, HOUR};
        calls[i].task = task_start(make_call, &calls[i]);
    }
    doing("waiting for a thousand requests before answering any");
    for (int i = 0; i < CALLS; i++)
        requests[i] = take_request(w);
    for (int i = CALLS - 1; i >= 0; i--)
        answer(w, requests[i]);
    for (int i = 0; i < CALLS; i++) {
        await(&calls[i], ANSWERED);
        expect_result(&calls[i], MUX_OK, ANSWERED);
    }
    free_mux(w);
}
