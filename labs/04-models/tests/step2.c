#include "customers.h"

TEST(takes_deposits, "an account adds up its deposits, and answers each message once") {
    int opening = one_of(10, 0);
    Actor *account = account_spawn(opening), *me = inbox_new();
    actor_send(account, (Message){DEPOSIT, 5, me});
    actor_send(account, (Message){BALANCE, 0, me});
    expect_answer(me, DONE, "a DEPOSIT");
    expect_eq(expect_answer(me, DONE, "BALANCE"), opening + 5, "the balance after a deposit of 5");
    stop(account);
    expect_no_mail(me, "two requests got more than two answers");
}

TEST(transfers, "a transfer moves money that is there, and is refused otherwise", .stall = HOUR) {
    Actor *a = account_spawn(10), *b = account_spawn(20);
    int amount = one_of(3, 10);
    expect_answer(request(a, TRANSFER, 11, b), REFUSED, "a TRANSFER of 11 out of 10");
    expect_answer(request(a, TRANSFER, 1, a), REFUSED, "a TRANSFER to the same account");
    expect_answer(request(a, TRANSFER, amount, b), DONE, "a TRANSFER that is covered");
    expect_balance(b, 20 + amount, "of the payee");
    expect_balance(a, 10 - amount, "of the payer");
    stop(a);
    stop(b);
}

TEST(freezes, "a frozen account moves no money until it is thawed") {
    Actor *account = account_spawn(10), *payee = inbox_new();
    for (int times = choose(1, 2); times > 0; times--)
        expect_answer(request(account, FREEZE, 0, nullptr), DONE, "FREEZE");
    expect_answer(request(account, DEPOSIT, 1, nullptr), REFUSED,
                  "a DEPOSIT into a frozen account");
    expect_answer(request(account, TRANSFER, 2, payee), REFUSED, "a frozen account's TRANSFER");
    expect_balance(account, 10, "of a frozen account");
    for (int times = choose(1, 2); times > 0; times--)
        expect_answer(request(account, THAW, 0, nullptr), DONE, "THAW");
    expect_answer(request(account, DEPOSIT, 4, nullptr), DONE, "a DEPOSIT after a THAW");
    stop(account);
    expect_no_mail(payee, "a transfer that the payer refuses must not reach the payee");
}

TEST(keeps_serving, "an account answers others while a payee takes its time") {
    Actor *account = account_spawn(10), *payee = inbox_new();
    Actor *customer = request(account, TRANSFER, 7, payee);
    Actor *clerk = expect_deposit(payee, 7);
    expect_no_mail(customer, "the transfer was answered before the payee had answered");
    expect_answer(request(account, TRANSFER, 7, payee), REFUSED,
                  "a second TRANSFER of 7 out of 10, while the first waits for its payee");
    expect_balance(account, 3, "while 7 out of 10 is on its way");
    actor_send(clerk, (Message){DONE});
    expect_answer(customer, DONE, "a TRANSFER whose payee has answered DONE");
    stop(account);
    expect_no_mail(customer, "the transfer was answered twice");
    expect_no_mail(payee, "the payee got a second message for one transfer");
}

TEST(refunds, "money that the payee refuses comes back, even to an account that is now frozen") {
    Actor *account = account_spawn(10), *payee = inbox_new();
    Actor *customer = request(account, TRANSFER, 6, payee);
    Actor *clerk = expect_deposit(payee, 6);
    bool frozen = choose(0, 1);
    if (frozen)
        expect_answer(request(account, FREEZE, 0, nullptr), DONE, "FREEZE");
    actor_send(clerk, (Message){REFUSED});
    expect_answer(customer, REFUSED, "a TRANSFER whose payee has answered REFUSED");
    expect_balance(account, 10,
                   frozen ? "after a refused transfer, of a payer that was frozen meanwhile"
                          : "just after the customer has heard that its transfer was refused");
    stop(account);
    expect_no_mail(customer, "the transfer was answered twice");
}

TEST(refund_meets_deposit, "a refund and a deposit may reach an account at the same time") {
    Actor *account = account_spawn(10), *payee = inbox_new();
    Actor *customer = request(account, TRANSFER, 6, payee);
    actor_send(expect_deposit(payee, 6), (Message){REFUSED});
    expect_answer(request(account, DEPOSIT, 1, nullptr), DONE, "a DEPOSIT during a refund");
    expect_answer(customer, REFUSED, "a TRANSFER whose payee has answered REFUSED");
    expect_balance(account, 11, "after a refused transfer and a deposit of 1");
    stop(account);
}

TEST(two_under_way, "two transfers are under way at once, and each gets its own outcome") {
    Actor *account = account_spawn(10), *willing = inbox_new(), *unwilling = inbox_new();
    Actor *lucky = request(account, TRANSFER, 2, willing);
    Actor *unlucky = request(account, TRANSFER, 5, unwilling);
    Actor *yes = expect_deposit(willing, 2), *no = expect_deposit(unwilling, 5);
    actor_send(no, (Message){REFUSED});
    expect_answer(unlucky, REFUSED, "the second TRANSFER, whose payee refused first");
    actor_send(yes, (Message){DONE});
    expect_answer(lucky, DONE, "the first TRANSFER, whose payee accepted later");
    expect_balance(account, 8, "after 2 out of 10 was accepted and 5 was refused");
    stop(account);
}

TEST(actors_crossing, "two accounts may pay each other at the same time") {
    Actor *a = account_spawn(10), *b = account_spawn(10);
    Actor *one = request(a, TRANSFER, 3, b), *other = request(b, TRANSFER, 5, a);
    expect_answer(one, DONE, "a TRANSFER that crosses another");
    expect_answer(other, DONE, "a TRANSFER that crosses another");
    expect_balance(a, 12, "after paying 3 and getting 5");
    expect_balance(b, 8, "after paying 5 and getting 3");
    stop(a);
    stop(b);
}

TEST(payday, "one account has a thousand transfers under way", .schedules = 3) {
    constexpr int STAFF = 1000;
    Actor *firm = account_spawn(STAFF), *payee = inbox_new(), *me = inbox_new();
    static Actor *clerks[STAFF];
    for (int i = 0; i < STAFF; i++)
        actor_send(firm, (Message){TRANSFER, 1, me, payee});
    for (int i = 0; i < STAFF; i++)
        clerks[i] = expect_deposit(payee, 1);
    for (int i = 0; i < STAFF; i++) {
        Kind kind = i % 4 ? DONE : REFUSED;
        actor_send(clerks[i], (Message){kind});
        expect_answer(me, kind, "one of a thousand transfers");
    }
    expect_balance(firm, STAFF / 4, "after a quarter of the transfers were refused");
    stop(firm);
}
