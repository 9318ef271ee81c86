// The happens-before edges of channels and timers: each is there, and no more than it.
#include "script.h"

// ---- Unbuffered: both ways, between that send and that receive ----

TEST(send_before_receive, "pass") {
    play(0, "write maybe_sleep send", "maybe_sleep receive read");
}

TEST(receive_before_send_ends, "pass") {
    play(0, "write maybe_sleep receive", "maybe_sleep send read");
}

TEST(after_a_blocked_send, "race: data_race") {
    play(0, "send write", "sleep receive sleep read");
}

TEST(after_a_send_to_a_blocked_receiver, "race: data_race") {
    play(0, "sleep send write", "receive sleep read");
}

TEST(after_a_blocked_receive, "race: data_race") {
    play(0, "receive write", "sleep send sleep read");
}

TEST(after_a_receive_from_a_blocked_sender, "race: data_race") {
    play(0, "sleep receive write", "send sleep read");
}

TEST(two_exchanges_are_unordered, "race: data_race") {
    play(0, "write send", "receive", "sleep send", "sleep receive read");
}

TEST(a_queued_sender_is_not_met, "race: data_race") {
    play(0, "send", "write sleep send", "sleep sleep receive read", "sleep sleep sleep receive");
}

TEST(through_a_third, "pass") {
    play(0, "write send", "receive sleep send", "sleep receive read");
}

// ---- Buffered: send k before receive k, and receive k before send k + capacity ----

TEST(buffered_send_before_receive, "pass") {
    play(choose(1, 2), "write maybe_sleep send", "maybe_sleep receive read");
}

TEST(a_blocked_send_before_its_receive, "pass") {
    play(1, "send write send", "sleep receive receive read");
}

TEST(receive_is_not_before_its_send, "race: data_race") {
    play(1, "write receive", "sleep send read");
}

TEST(send_two_is_not_before_receive_one, "race: data_race") {
    play(2, "send write send", "sleep receive read");
}

TEST(a_blocked_send_is_not_before_the_receive_that_frees_it, "race: data_race") {
    play(1, "send write send", "sleep receive read");
}

TEST(receive_before_the_send_that_needs_its_room, "pass") {
    play(1, "write maybe_sleep receive", "maybe_sleep send send read");
}

TEST(receive_one_before_send_three, "pass") {
    play(2, "write maybe_sleep receive", "maybe_sleep send send send read");
}

TEST(receive_one_is_not_before_send_two, "race: data_race") {
    play(2, "send sleep send read", "write receive");
}

TEST(nor_when_it_was_blocked, "race: data_race") {
    play(2, "sleep send send read", "write receive");
}

TEST(capacity_one_is_a_lock, "pass") {
    play(1, "send write receive", "send write receive", "send write receive");
}

TEST(capacity_two_is_not, "race: data_race") {
    play(2, "send write receive", "sleep send write receive");
}

TEST(senders_are_unordered, "race: data_race") {
    play(2, "write send", "sleep send read");
}

TEST(receivers_are_unordered, "race: data_race") {
    play(2, "send send", "write receive", "sleep receive read");
}

// ---- Close ----

TEST(close_before_the_receive_that_sees_it, "pass") {
    play(choose(0, 1), "write maybe_sleep close", "maybe_sleep receive read", "receive read");
}

TEST(close_is_not_before_a_buffered_value, "race: data_race") {
    play(1, "send write close", "sleep receive read");
}

TEST(close_before_the_receive_after_the_buffer, "pass") {
    play(1, "send write close", "sleep receive receive read");
}

TEST(after_close, "race: data_race") {
    play(0, "sleep close write", "receive sleep read");
}

TEST(a_blocked_receive_is_not_before_close, "race: data_race") {
    play(0, "write receive", "sleep close read");
}

TEST(those_who_see_the_closure_are_unordered, "race: data_race") {
    play(0, "close", "write receive", "sleep receive read");
}

TEST(send_then_unordered_close, "race: close_race") {
    play(1, "send", "sleep close");
}

TEST(failed_send_then_unordered_close, "race: close_race") {
    play(0, "fail_to_send", "sleep close");
}

TEST(close_under_a_blocked_sender, "race: close_race") {
    play(0, "send", "sleep close");
}

TEST(send_then_ordered_close, "pass") {
    play(choose(0, 1), "send", "receive close");
}

TEST(receive_and_close_need_no_order, "pass") {
    play(1, "send sleep close", "receive len");
}

// ---- No edge ----

TEST(len_orders_nothing, "race: data_race") {
    play(1, "write send len", "sleep len read");
}

TEST(a_failed_receive_orders_nothing, "race: data_race") {
    play(1, "write send receive fail_to_receive", "sleep fail_to_receive read");
}

TEST(a_failed_send_orders_nothing, "race: data_race") {
    play(1, "write send fail_to_send", "sleep fail_to_send read");
}

TEST(references_order_nothing, "race: data_race") {
    play(0, "write retain release", "sleep retain release read");
}

TEST(a_case_not_taken_orders_nothing, "race: data_race") {
    play(0, "write reset timer_or_receive", "sleep sleep sleep fail_to_send read");
}

// ---- Timers: creation or reset before it fires ----

TEST(creation_before_firing, "pass") {
    play(0, "write new_timer", "sleep maybe_sleep maybe_sleep its_value read");
}

TEST(after_creation, "race: data_race") {
    play(0, "new_timer write", "sleep its_value read");
}

TEST(reset_before_firing, "pass") {
    play(0, "write maybe_sleep reset", "maybe_sleep sleep sleep fired read");
}

TEST(reset_before_a_blocked_receiver, "pass") {
    play(0, "sleep write reset", "fired read");
}

TEST(after_reset, "race: data_race") {
    play(0, "reset write", "fired read");
}

TEST(after_reset_with_a_late_receiver, "race: data_race") {
    play(0, "reset write", "sleep sleep sleep fired read");
}

TEST(whoever_runs_as_it_fires_is_unordered, "race: data_race") {
    play(0, "reset fired read", "sleep write");
}

TEST(stop_orders_nothing, "race: data_race") {
    play(0, "write reset stop", "sleep stop read");
}

TEST(reset_before_each_tick, "pass") {
    play(0, "write start_ticks", "tick read", "sleep sleep sleep tick read stop_ticks");
}

TEST(receivers_of_ticks_are_unordered, "race: data_race") {
    play(0, "start_ticks write tick", "sleep sleep sleep tick read stop_ticks");
}

// ---- The variables that an operation fills ----

static bool ok;

static void receive_into_shared(void *) {
    chan_select(on_recv_ok(c, nullptr, &ok));
    chan_recv(c, &shared);
}

TEST(a_receive_writes_its_variable, "race: data_race") {
    play(0, "send send", "sleep read");
    go(receive_into_shared, nullptr);
}

TEST(a_select_writes_its_flag, "race: data_race") {
    play(0, "send send");
    go(receive_into_shared, nullptr);
    time_sleep(SECOND);
    expect(ok, "a value came");
}

TEST(the_receiver_writes_it_and_not_the_sender, "pass") {
    play(choose(0, 1), "send maybe_sleep send");
    receive_into_shared(nullptr);
    shared++;
}
