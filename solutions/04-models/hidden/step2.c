#include "customers.h"

TEST(freeze_meets_transfer, "a transfer that races with a freeze happens wholly or not at all") {
    Actor *a = account_spawn(40), *b = account_spawn(7);
    Actor *customer = request(a, TRANSFER, 25, b);
    expect_answer(request(b, FREEZE, 0, nullptr), DONE, "FREEZE");
    doing("waiting for the answer to a TRANSFER whose payee was being frozen");
    int moved = inbox_take(customer).kind == DONE ? 25 : 0;
    expect_balance(a, 40 - moved, "of the payer agrees with the answer");
    expect_balance(b, 7 + moved, "of the payee agrees with the answer");
    stop(a);
    stop(b);
}

TEST(separate_accounts, "freezing one account leaves another open, and a refund thaws nothing") {
    Actor *a = account_spawn(9), *b = account_spawn(1), *payee = inbox_new();
    Actor *customer = request(a, TRANSFER, 9, payee);
    expect_answer(request(a, FREEZE, 0, nullptr), DONE, "FREEZE");
    expect_answer(request(b, DEPOSIT, 2, nullptr), DONE,
                  "a DEPOSIT while another account is frozen");
    actor_send(expect_deposit(payee, 9), (Message){REFUSED, 123});
    expect_answer(customer, REFUSED, "a TRANSFER whose payee has answered REFUSED");
    expect_answer(request(a, DEPOSIT, 3, nullptr), REFUSED, "a DEPOSIT after FREEZE and a refund");
    expect_balance(a, 9, "after a refund");
    stop(a);
    stop(b);
}
