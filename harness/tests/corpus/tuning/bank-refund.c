// Payments lock the customer and then the shop. The one refund, after twenty balance checks, locks
// them the other way round.
// Kind: lock order
// Verdict: deadlock
#include <assert.h>
#include <pthread.h>

typedef struct {
    pthread_mutex_t mu;
    int balance;
} Account;

static Account customer = {PTHREAD_MUTEX_INITIALIZER, 100}, shop = {PTHREAD_MUTEX_INITIALIZER, 0};

static void transfer(Account *from, Account *to, int amount) {
#ifdef FIXED
    Account *first = &customer, *second = &shop;
#else
    Account *first = from, *second = to;
#endif
    pthread_mutex_lock(&first->mu);
    pthread_mutex_lock(&second->mu);
    from->balance -= amount;
    to->balance += amount;
    pthread_mutex_unlock(&second->mu);
    pthread_mutex_unlock(&first->mu);
}

static void *pay(void *) {
    for (int i = 0; i < 3; i++)
        transfer(&customer, &shop, 10);
    return nullptr;
}

static void *refund(void *) {
    for (int i = 0; i < 20; i++) {
        pthread_mutex_lock(&shop.mu);
        assert(shop.balance >= 0);
        pthread_mutex_unlock(&shop.mu);
    }
    transfer(&shop, &customer, 5);
    return nullptr;
}

int main(void) {
    pthread_t payer, clerk;
    pthread_create(&payer, nullptr, pay, nullptr);
    pthread_create(&clerk, nullptr, refund, nullptr);
    pthread_join(payer, nullptr);
    pthread_join(clerk, nullptr);
    assert(customer.balance == 75 && shop.balance == 25);
}
