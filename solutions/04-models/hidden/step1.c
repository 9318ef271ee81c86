#include "ledger.h"

static Transfer round_trip[3];

TEST(circle_of_three, "three customers may pay each other in a circle while the total is taken") {
    Bank *bank = open_bank(3, 6);
    int stride = choose(1, 2);
    doing("moving money round a circle of three accounts, and adding them up");
    for (int i = 0; i < 3; i++)
        start_transfer(&round_trip[i], bank, i, (i + stride) % 3, 4 + i);
    expect_eq(bank_total(bank), 18, "the total during the transfers");
    for (int i = 0; i < 3; i++)
        expect(finish_transfer(&round_trip[i]), "a transfer that is covered succeeds");
    audit_and_free(bank, 3);
}

static void record_nothing(Entry e) {}

TEST(two_banks, "one bank's slow ledger does not hold up another bank") {
    static Gate gate;
    ledger.disk.gate = &gate;
    Bank *slow = open_bank(2, 5), *quick = bank_new(2, 8, record_nothing);
    start_transfer(&round_trip[0], slow, 0, 1, 5);
    wait_blocked();
    doing("using one bank while the ledger of another hangs");
    expect(bank_transfer(quick, 1, 0, 8), "a transfer that is covered succeeds");
    expect_eq(bank_total(quick), 16, "the total of the second bank");
    expect(!task_done(round_trip[0].task), "a transfer returns only after `record` has");
    gate_open(&gate);
    finish_transfer(&round_trip[0]);
    bank_free(quick);
    audit_and_free(slow, 2);
}
