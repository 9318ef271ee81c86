#include "wiring.h"

static Process a, b;

static void expect_rest(void) {
    expect(wait_blocked(), "an account that has nothing to do must block, but it spins. Is there "
                           "an on_default?");
}

TEST(keeps_balance, "an account takes deposits, tells its balance, and ends when told") {
    int64_t began = time_now();
    start_account(&a, 10);
    expect_rest();
    if (choose(0, 1))
        expect_statement(&a, 10, "of a new account");
    deposit(&a, 5, "into an idle account");
    deposit(&a, 2, "into an idle account");
    expect_statement(&a, 17, "after deposits of 5 and 2 into 10");
    close_account(&a, 17);
    expect_time(time_now() - began, 0, "the time that an account spends asleep");
    expect(chan_select(on_recv(a.ports.statements, nullptr), on_default) == 1,
           "an account closes nothing, but `statements` is closed");
}

TEST(pays, "an order is paid if the money is there, and refused otherwise") {
    start_account(&a, 10);
    chan(int) till = chan_make(int, 0);
    int amount = one_of(3, 10);
    expect_answer(place_order(&a, 11, till), false, "an order for 11 out of 10");
    expect_answer(place_order(&a, 1, a.ports.deposits), false, "an order to pay itself");
    chan(bool) answer = place_order(&a, amount, till);
    expect_payment(till, amount);
    expect_answer(answer, true, "an order that has been paid");
    expect_statement(&a, 10 - amount, "after a payment out of 10");
    expect_rest();
    expect(chan_select(on_recv(till, nullptr), on_default) == 1, "one order is paid only once");
    expect_eq(chan_len(answer), 0, "further answers to an order that has had its answer");
    close_account(&a, 10 - amount);
}

TEST(serves_while_paying,
     "an account that waits to pay still takes deposits, and keeps the money") {
    start_account(&a, 10);
    chan(int) till = chan_make(int, 0);
    chan(bool) answer = place_order(&a, 7, till);
    expect_rest();
    int64_t began = time_now();
    expect_eq(chan_len(answer), 0, "answers to an order whose money nobody has received yet");
    expect_statement(&a, 10, "of an account with 10 that waits to pay 7");
    deposit(&a, 5, "into an account that waits to pay");
    expect_statement(&a, 15, "after a deposit of 5 into an account that still waits to pay");
    expect_payment(till, 7);
    expect_answer(answer, true, "an order that has been paid");
    close_account(&a, 8);
    expect_time(time_now() - began, 0, "the time that an account spends asleep");
}

TEST(one_order_at_a_time, "an account takes no order while it waits to pay another") {
    start_account(&a, 10);
    chan(int) till = chan_make(int, 0);
    chan(bool) first = place_order(&a, 7, till);
    expect_rest();
    Order second = {7, till, chan_make(bool, 1)};
    expect(chan_select(on_send(a.ports.orders, second), on_default) == 1,
           "the account took a second order before it had answered the first");
    expect_payment(till, 7);
    expect_answer(place_order(&a, 7, till), false, "a second order for 7 out of 10");
    expect_answer(first, true, "the first order");
    close_account(&a, 3);
}

TEST(finishes_order, "an account that is told to end first pays the order that it has taken") {
    start_account(&a, 10);
    chan(int) till = chan_make(int, 0);
    chan(bool) answer = place_order(&a, 4, till);
    chan_close(a.ports.orders);
    expect_rest();
    expect(!task_done(a.task), "the account returned with an order still unpaid");
    deposit(&a, 1, "into an account that waits to pay its last order");
    expect_payment(till, 4);
    expect_answer(answer, true, "the last order");
    expect_end(&a, 7);
}

TEST(processes_crossing, "two accounts may pay each other at the same time", .stall = HOUR) {
    start_account(&a, 10);
    start_account(&b, 10);
    chan(bool) one = place_order(&a, 3, b.ports.deposits);
    chan(bool) other = place_order(&b, 5, a.ports.deposits);
    expect_answer(one, true, "an order that crosses another");
    expect_answer(other, true, "an order that crosses another");
    close_account(&a, 12);
    close_account(&b, 8);
}

TEST(ring, "a thousand accounts in a ring each pay the next", .schedules = 3) {
    constexpr int ACCOUNTS = 1000;
    static Process all[ACCOUNTS];
    static chan(bool) answers[ACCOUNTS];
    for (int i = 0; i < ACCOUNTS; i++)
        start_account(&all[i], ACCOUNTS);
    for (int i = 0; i < ACCOUNTS; i++)
        answers[i] = place_order(&all[i], i + 1, all[(i + 1) % ACCOUNTS].ports.deposits);
    for (int i = 0; i < ACCOUNTS; i++)
        expect_answer(answers[i], true, "one of a thousand orders");
    for (int i = 0; i < ACCOUNTS; i++)
        close_account(&all[i], i == 0 ? 2 * ACCOUNTS - 1 : ACCOUNTS - 1);
}
