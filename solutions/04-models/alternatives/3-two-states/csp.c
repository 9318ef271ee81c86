// Whether an order is being paid is kept in the code: each state has a select of its own.
#include "csp.h"

static int pay(Ports ports, int balance, Order order) {
    for (;;) {
        int deposit = 0;
        int ran = chan_select(on_send(order.to, order.amount), on_recv(ports.deposits, &deposit),
                              on_send(ports.statements, balance));
        if (ran == 0)
            return balance - order.amount;
        balance += deposit;
    }
}

int account_process(Ports ports, int balance) {
    for (;;) {
        int deposit = 0;
        Order order;
        bool open;
        int ran =
            chan_select(on_recv_ok(ports.orders, &order, &open), on_recv(ports.deposits, &deposit),
                        on_send(ports.statements, balance));
        balance += deposit;
        if (ran != 0)
            continue;
        if (!open)
            return balance;
        bool possible = order.amount <= balance && order.to != ports.deposits;
        if (possible)
            balance = pay(ports, balance, order);
        chan_send(order.answer, possible);
    }
}
