#include "wire.h"

TEST(two_muxes, "two muxes share nothing: not their tags, and not a stuck link") {
    Wire *stuck = open_wire(), *w = open_wire();
    stick(stuck);
    Call *slow = start(stuck, 0x80000000u);
    round_trip(w, 0x80000000u, "a call with a tag that is in use on another mux");
    free_mux(w);
    unstick(stuck);
    answer(stuck, request_of(slow));
    finish(slow, MUX_OK, "a call on a mux that has outlived another");
    free_mux(stuck);
}

TEST(slow_call_is_overtaken, "calls come and go while an earlier one is still waiting") {
    Wire *w = open_wire();
    Call *slow = start(w, 256);
    Message request = request_of(slow);
    for (int i = 0; i < 2; i++) {
        Call *quick = start(w, one_of(0, 512));
        answer(w, request_of(quick));
        finish(quick, MUX_OK, "a call that is answered before an earlier one");
    }
    answer(w, request);
    finish(slow, MUX_OK, "a call that is answered last");
    free_mux(w);
}
