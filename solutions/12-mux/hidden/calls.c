#include "callers.h"

TEST(two_muxes, "two muxes share nothing: not their tags, and not a stuck link") {
    Wire *stuck = open_wire(), *w = open_wire();
    stick(stuck);
    Call *slow = start(stuck, 0x80000000u);
    settle();
    round_trip(w, 0x80000000u, "a call with a tag that is in use on another mux");
    wind_up(w);
    unstick(stuck);
    answer(stuck, settled_request_of(slow));
    finish_settled(slow, MUX_OK, "a call on a mux that has outlived another");
    wind_up(stuck);
}

TEST(slow_call_is_overtaken, "calls come and go while an earlier one is still waiting") {
    Wire *w = open_wire();
    Call *slow = start(w, 256);
    Message request = settled_request_of(slow);
    for (int i = 0; i < 2; i++) {
        Call *quick = start(w, one_of(0, 512));
        answer(w, settled_request_of(quick));
        finish_settled(quick, MUX_OK, "a call that is answered before an earlier one");
    }
    answer(w, request);
    finish_settled(slow, MUX_OK, "a call that is answered last");
    wind_up(w);
}
