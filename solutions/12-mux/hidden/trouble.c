#include "callers.h"

TEST(one_tag_one_winner, "of two calls that begin with one tag, one is sent", .must_free = true) {
    Wire *w = open_wire();
    bool stuck = choose(0, 1);
    if (stuck)
        stick(w);
    Call *a = start(w, UINT32_MAX), *b = start(w, UINT32_MAX);
    settle();
    expect_eq(task_done(a->task) + task_done(b->task), 1, "calls that are refused at once");
    Call *loser = task_done(a->task) ? a : b, *winner = loser == a ? b : a;
    finish(loser, MUX_DUPLICATE_TAG, "the call that came second");
    unstick(w);
    answer(w, settled_request_of(winner));
    finish_settled(winner, MUX_OK, "the call that came first");
    expect_nothing_sent(w, "a call that is refused must send nothing");
    wind_up(w);
}

TEST(free_with_stuck_send, "a timed-out request may still be in the link at mux_free",
     .must_free = true) {
    Wire *w = open_wire();
    stick(w);
    Call *a = start_later(w, 20, 3 * MS, 0), *b = start_later(w, 21, 7 * MS, 0);
    await(a, "a call on a stuck link");
    await(b, "a call on a stuck link");
    expect_result(a, MUX_TIMEOUT, "a call on a stuck link");
    expect_result(b, MUX_TIMEOUT, "a call on a stuck link");
    set_linger(w, MS);
    free_mux(w);
}

TEST(down_alone, "a mux that goes down takes no other with it", .must_free = true) {
    Wire *failing = open_wire(), *w = open_wire();
    stick(failing);
    Call *c = start(failing, 6);
    settle();
    chan_close(failing->replies);
    finish_settled(c, MUX_CLOSED, "a call on a stuck link whose peer has hung up");
    free_mux(failing);
    round_trip(w, 6, "a call on another mux");
    mux_shutdown(w->mux);
    free_mux(w);
}
