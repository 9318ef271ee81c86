// One goroutine takes the lock, and the other forgets to.
#include "go.h"

static Mutex mu;
static WaitGroup wg;
static int balance;

static void deposit(void *arg) {
    mutex_lock(&mu);
    balance += 10;
    mutex_unlock(&mu);
    wg_done(&wg);
}

static void withdraw(void *arg) {
    balance -= 5;
    wg_done(&wg);
}

int main(void) {
    wg_add(&wg, 2);
    go(deposit, nullptr);
    go(withdraw, nullptr);
    wg_wait(&wg);
}
