#include "wiring.h"

static Process a, b;
static chan(int) booth;

static void take_toll(void *) {
    int amount;
    chan_recv(booth, &amount);
    chan_send(b.ports.deposits, amount - 1);
}

TEST(go_between, "an account cannot tell that another process has been put in the way") {
    start_account(&a, 30);
    start_account(&b, 0);
    booth = chan_make(int, 0);
    Task *toll = task_start(take_toll, nullptr);
    expect_answer(place_order(&b, 1, booth), false, "an order to an empty account");
    expect_answer(place_order(&a, 12, booth), true, "an order to pay through a toll booth");
    task_wait(toll);
    expect_statement(&b, 11, "of the payee behind the toll booth");
    expect_answer(place_order(&b, 11, a.ports.deposits), true, "an order to spend a deposit");
    close_account(&a, 29);
    close_account(&b, 0);
}

TEST(never_in_flight, "money is in the payee's account as soon as it has left the payer's") {
    start_account(&a, 20);
    start_account(&b, 1);
    chan(bool) answer = place_order(&a, 8, b.ports.deposits);
    doing("reading both statements during a payment");
    int payer, payee;
    chan_recv(a.ports.statements, &payer);
    chan_recv(b.ports.statements, &payee);
    expect(payer == 20 || payee == 9, "the payer showed %d, and after that the payee showed %d",
           payer, payee);
    expect_answer(answer, true, "an order that is covered");
    close_account(&a, 12);
    close_account(&b, 9);
}
