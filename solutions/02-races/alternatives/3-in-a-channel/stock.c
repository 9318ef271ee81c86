// The count lives in a channel with one slot. Whoever has taken it out has it to themselves.
#include <stdlib.h>

#include "races.h"

struct Stock {
    chan(int) count;
};

Stock *stock_new(int count) {
    Stock *stock = calloc(1, sizeof *stock);
    stock->count = chan_make(int, 1);
    chan_send(stock->count, count);
    return stock;
}

// Returns the count as it was. A change that would make it negative is not made.
static int change(Stock *stock, int by) {
    int count;
    chan_recv(stock->count, &count);
    chan_send(stock->count, count + by < 0 ? count : count + by);
    return count;
}

int stock_count(Stock *stock) {
    return change(stock, 0);
}

void restock(Stock *stock, int amount) {
    change(stock, amount);
}

bool sell(Stock *stock, int amount) {
    return change(stock, -amount) >= amount;
}

void stock_free(Stock *stock) {
    chan_release(stock->count);
    free(stock);
}
