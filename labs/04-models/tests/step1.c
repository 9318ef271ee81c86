#include "ledger.h"

static Transfer x, y;

TEST(moves_money, "a transfer moves money that is there, and refuses otherwise") {
    Bank *bank = open_bank(3, 10);
    int from = choose(0, 2), to = (from + 1) % 3, amount = one_of(3, 10);
    doing("trying to move 11 out of an account that holds 10");
    expect(!bank_transfer(bank, from, to, 11), "moving 11 out of 10 must return false");
    doing("moving %d, after a transfer had been refused", amount);
    expect(bank_transfer(bank, from, to, amount), "moving %d out of 10 must return true", amount);
    doing("moving money from account %d to itself", to);
    expect(!bank_transfer(bank, to, to, 1), "a transfer to the same account must return false");
    doing("reading the balances and the total");
    expect_eq(ledger.disk.calls.total, 1, "calls of `record` after one transfer and two refusals");
    expect_eq(bank_balance(bank, from), 10 - amount, "the payer's balance");
    expect_eq(bank_balance(bank, to), 10 + amount, "the payee's balance");
    expect_eq(bank_total(bank), 30, "the total of three accounts that opened with 10");
    audit_and_free(bank, 3);
}

TEST(no_half_transfer, "a balance that is read during a transfer shows all of it or none") {
    Bank *bank = open_bank(2, 10);
    int first = choose(0, 1);
    doing("reading both balances during a transfer");
    start_transfer(&x, bank, 0, 1, 4);
    bool seen = bank_balance(bank, first) != 10;
    bool seen_later = bank_balance(bank, 1 - first) != 10;
    expect(seen_later || !seen, "account %d showed the transfer, and after that account %d did not",
           first, 1 - first);
    finish_transfer(&x);
    audit_and_free(bank, 2);
}

TEST(crossing, "two customers may pay each other at the same time") {
    Bank *bank = open_bank(2, 10);
    doing("moving money from 0 to 1 and from 1 to 0 at once");
    start_transfer(&x, bank, 0, 1, 3);
    start_transfer(&y, bank, 1, 0, 5);
    expect(finish_transfer(&x) && finish_transfer(&y), "both transfers are covered, and succeed");
    audit_and_free(bank, 2);
}

TEST(spends_once, "of two transfers that want the same money, one gets it") {
    Bank *bank = open_bank(3, 10);
    int from = choose(0, 2);
    doing("making two transfers of 7 at once, from an account that holds 10");
    start_transfer(&x, bank, from, (from + 1) % 3, 7);
    start_transfer(&y, bank, from, (from + 2) % 3, 7);
    expect_eq(finish_transfer(&x) + finish_transfer(&y), 1, "transfers that return true");
    audit_and_free(bank, 3);
}

TEST(total_holds, "the total is the same at every instant") {
    Bank *bank = open_bank(3, 10);
    int from = choose(0, 2), to = (from + choose(1, 2)) % 3;
    doing("adding up the accounts during a transfer from %d to %d", from, to);
    start_transfer(&x, bank, from, to, 4);
    expect_eq(bank_total(bank), 30, "the total while 4 moves from account %d to %d", from, to);
    finish_transfer(&x);
    audit_and_free(bank, 3);
}

TEST(strangers_overlap, "transfers with no account in common do not wait for each other") {
    static const int pairs[][4] = {{0, 1, 2, 3}, {0, 2, 3, 1}, {4, 0, 8, 16}};
    const int *p = pairs[choose(0, 2)];
    Bank *bank = open_bank(17, 10);
    ledger.disk.latency = SECOND;
    int64_t began = time_now();
    doing("moving money from %d to %d and from %d to %d at once", p[0], p[1], p[2], p[3]);
    start_transfer(&x, bank, p[0], p[1], 1);
    start_transfer(&y, bank, p[2], p[3], 2);
    wait_blocked();
    doing("reading the balance of an account that neither transfer uses");
    bank_balance(bank, 5);
    expect_time(time_now() - began, 0, "the wait for the balance of an account that is not in use");
    finish_transfer(&x);
    finish_transfer(&y);
    expect_time(time_now() - began, SECOND,
                "the time for two transfers among four accounts, when `record` takes 1s");
    bank_free(bank);
}

TEST(strangers_pass, "a transfer that has to wait does not hold up strangers") {
    static Transfer z;
    Bank *bank = open_bank(4, 10);
    ledger.disk.latency = SECOND;
    int busy = one_of(0, 2), other = 2 - busy;
    int64_t began = time_now();
    doing("making two transfers between %d and %d, and then one between %d and %d", busy, busy + 1,
          other, other + 1);
    start_transfer(&x, bank, busy, busy + 1, 1);
    start_transfer(&y, bank, busy, busy + 1, 2);
    wait_blocked();
    start_transfer(&z, bank, other, other + 1, 3);
    finish_transfer(&z);
    expect_time(time_now() - began, SECOND,
                "the time for a transfer whose accounts nobody else uses, when `record` takes 1s");
    finish_transfer(&x);
    finish_transfer(&y);
    bank_free(bank);
}

TEST(waits_quietly, "a transfer blocks until its account is free, and no longer") {
    Bank *bank = open_bank(3, 10);
    int64_t latency = ledger.disk.latency = one_of(SECOND + 1, 7 * MILLISECOND + 1);
    int64_t began = time_now();
    doing("making two transfers into one account at once");
    start_transfer(&x, bank, 0, 1, 1);
    start_transfer(&y, bank, 2, 1, 2);
    expect(wait_blocked(), "a transfer that has to wait must block, but it spins");
    expect(finish_transfer(&x) && finish_transfer(&y), "both transfers are covered, and succeed");
    expect(time_now() - began == 2 * latency,
           "the second transfer must go on as soon as the first has ended. Does it sleep?");
    audit_and_free(bank, 3);
}

TEST(rush_hour, "a thousand transfers at once lose no money", .schedules = 3) {
    constexpr int TRANSFERS = 1000;
    static Transfer all[TRANSFERS];
    Bank *bank = open_bank(MOST_ACCOUNTS, 20);
    doing("making %d transfers at once", TRANSFERS);
    for (int i = 0; i < TRANSFERS; i++)
        start_transfer(&all[i], bank, i * 7 % MOST_ACCOUNTS, i / 3 % MOST_ACCOUNTS, 1 + i % 15);
    expect_eq(bank_total(bank), 20 * MOST_ACCOUNTS, "the total in the middle of it all");
    int succeeded = 0;
    for (int i = 0; i < TRANSFERS; i++)
        succeeded += finish_transfer(&all[i]);
    expect_eq(ledger.disk.calls.total, succeeded, "one entry for each transfer that succeeded");
    audit_and_free(bank, MOST_ACCOUNTS);
}
