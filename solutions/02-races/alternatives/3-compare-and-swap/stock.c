// No lock: a change is made only if the count is still what was read, and is otherwise tried again.
#include <stdatomic.h>
#include <stdlib.h>

#include "races.h"

struct Stock {
    atomic_int count;
};

Stock *stock_new(int count) {
    Stock *stock = calloc(1, sizeof *stock);
    atomic_init(&stock->count, count);
    return stock;
}

int stock_count(Stock *stock) {
    return atomic_load(&stock->count);
}

void restock(Stock *stock, int amount) {
    atomic_fetch_add(&stock->count, amount);
}

bool sell(Stock *stock, int amount) {
    int seen = atomic_load(&stock->count);
    while (seen >= amount)
        if (atomic_compare_exchange_strong(&stock->count, &seen, seen - amount))
            return true;
    return false;
}

void stock_free(Stock *stock) {
    free(stock);
}
