// Step 3: how many of an item a shop has.
#include <stdlib.h>

#include "races.h"

struct Stock {
    Mutex mu; // held from reading `count` until whatever depends on that reading is done
    int count;
};

Stock *stock_new(int count) {
    Stock *stock = calloc(1, sizeof *stock);
    stock->count = count;
    return stock;
}

int stock_count(Stock *stock) {
    mutex_lock(&stock->mu);
    defer_unlock(&stock->mu);
    return stock->count;
}

void restock(Stock *stock, int amount) {
    mutex_lock(&stock->mu);
    defer_unlock(&stock->mu);
    stock->count += amount;
}

bool sell(Stock *stock, int amount) {
    mutex_lock(&stock->mu);
    defer_unlock(&stock->mu);
    if (stock->count < amount)
        return false;
    stock->count -= amount;
    return true;
}

void stock_free(Stock *stock) {
    free(stock);
}
