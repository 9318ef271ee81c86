// One select says all that the account is willing to do. A case on nullptr is switched off.
#include "csp.h"

int account_process(Ports ports, int balance) {
    Order order = {}; // being paid while `to` is set
    for (;;) {
        int deposit;
        bool open;
        switch (chan_select(on_recv(ports.deposits, &deposit), on_send(ports.statements, balance),
                            on_recv_ok(order.to ? nullptr : ports.orders, &order, &open),
                            on_send(order.to, order.amount))) {
        case 0:
            balance += deposit;
            break;
        case 2:
            if (!open)
                return balance;
            if (order.amount > balance || order.to == ports.deposits) {
                chan_send(order.answer, false);
                order.to = nullptr;
            }
            break;
        case 3:
            balance -= order.amount;
            chan_send(order.answer, true);
            order.to = nullptr;
            break;
        }
    }
}
