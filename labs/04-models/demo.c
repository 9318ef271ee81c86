// The same day's business in all three banks: each of six customers pays each of the others, and
// all do so at once. The balances must come out the same.
#include <stdio.h>

#include "actors.h"
#include "csp.h"
#include "locks.h"

constexpr int CUSTOMERS = 6, OPENING = 500, ROUNDS = 10;

typedef struct {
    int balances[CUSTOMERS];
} Books;

typedef struct {
    int number;
    bool (*pay)(int from, int to, int amount);
} Customer;

static WaitGroup shopping, serving;

static void shop(Customer *c) {
    for (int round = 0; round < ROUNDS; round++)
        for (int to = 0; to < CUSTOMERS; to++)
            if (to != c->number && !c->pay(c->number, to, c->number + 1))
                panic("a transfer that was covered has been refused");
    wg_done(&shopping);
}

static void do_business(bool (*pay)(int, int, int)) {
    wg_add(&shopping, CUSTOMERS);
    for (int i = 0; i < CUSTOMERS; i++)
        go_copy(shop, (Customer){i, pay});
    wg_wait(&shopping);
}

static Bank *bank;

static void record(Entry e) {
    time_sleep(100 * MICROSECOND);
}

static bool pay_under_locks(int from, int to, int amount) {
    return bank_transfer(bank, from, to, amount);
}

static Books with_locks(void) {
    Books books;
    bank = bank_new(CUSTOMERS, OPENING, record);
    do_business(pay_under_locks);
    for (int i = 0; i < CUSTOMERS; i++)
        books.balances[i] = bank_balance(bank, i);
    bank_free(bank);
    return books;
}

static Actor *actors[CUSTOMERS];

static bool pay_by_message(int from, int to, int amount) {
    return actor_ask(actors[from], (Message){TRANSFER, amount, .payee = actors[to]}).kind == DONE;
}

static Books with_actors(void) {
    Books books;
    for (int i = 0; i < CUSTOMERS; i++)
        actors[i] = account_spawn(OPENING);
    do_business(pay_by_message);
    for (int i = 0; i < CUSTOMERS; i++) {
        books.balances[i] = actor_ask(actors[i], (Message){BALANCE}).amount;
        actor_send(actors[i], (Message){STOP});
    }
    return books;
}

static Ports ports[CUSTOMERS];

static void serve(Ports *p) {
    account_process(*p, OPENING);
    chan_release(p->deposits);
    chan_release(p->statements);
    chan_release(p->orders);
    wg_done(&serving);
}

static bool pay_over_channels(int from, int to, int amount) {
    Order order = {amount, ports[to].deposits, chan_make(bool, 1)};
    bool paid;
    chan_send(ports[from].orders, order);
    chan_recv(order.answer, &paid);
    chan_release(order.answer);
    return paid;
}

static Books with_processes(void) {
    Books books;
    wg_add(&serving, CUSTOMERS);
    for (int i = 0; i < CUSTOMERS; i++) {
        ports[i] = (Ports){chan_make(int, 0), chan_make(int, 0), chan_make(Order, 0)};
        go(serve, &ports[i]);
    }
    do_business(pay_over_channels);
    for (int i = 0; i < CUSTOMERS; i++) {
        chan_recv(ports[i].statements, &books.balances[i]);
        chan_close(ports[i].orders);
    }
    wg_wait(&serving);
    return books;
}

static bool report(const char *model, Books books) {
    bool right = true;
    printf("%-7s", model);
    for (int i = 0; i < CUSTOMERS; i++) {
        int all_fees = CUSTOMERS * (CUSTOMERS + 1) / 2;
        right &= books.balances[i] == OPENING + ROUNDS * (all_fees - CUSTOMERS * (i + 1));
        printf(" %4d", books.balances[i]);
    }
    puts(right ? "" : "  WRONG");
    return right;
}

int main(void) {
    printf("%d customers open with %d each. Customer n pays n to each of the others, %d times.\n",
           CUSTOMERS, OPENING, ROUNDS);
    bool right = report("locks", with_locks());
    right &= report("actors", with_actors());
    right &= report("CSP", with_processes());
    return !right;
}
