// Two threads take the same two locks in opposite orders.
#include <pthread.h>

typedef struct {
    pthread_mutex_t mu;
    int balance;
} Account;

static Account ada = {PTHREAD_MUTEX_INITIALIZER, 100};
static Account bob = {PTHREAD_MUTEX_INITIALIZER, 100};

static void transfer(Account *from, Account *to, int amount) {
    pthread_mutex_lock(&from->mu);
    pthread_mutex_lock(&to->mu);
    from->balance -= amount;
    to->balance += amount;
    pthread_mutex_unlock(&to->mu);
    pthread_mutex_unlock(&from->mu);
}

static void *pay_rent(void *arg) {
    transfer(&ada, &bob, 30);
    return nullptr;
}

static void *refund(void *arg) {
    transfer(&bob, &ada, 5);
    return nullptr;
}

int main(void) {
    pthread_t first;
    pthread_t second;
    pthread_create(&first, nullptr, pay_rent, nullptr);
    pthread_create(&second, nullptr, refund, nullptr);
    pthread_join(first, nullptr);
    pthread_join(second, nullptr);
}
