// Fifty threads each add a name and then, under another lock, its index. The auditor's check fails
// only while some name is in and no index is.
// Kind: atomicity violation, in a crowd
// Verdict: wrong
#include <assert.h>
#include <pthread.h>

enum { CLIENTS = 50 };

static pthread_mutex_t names_mu = PTHREAD_MUTEX_INITIALIZER, index_mu = PTHREAD_MUTEX_INITIALIZER;
static int names, indexed;

static void increment(pthread_mutex_t *mu, int *count) {
    pthread_mutex_lock(mu);
    ++*count;
    pthread_mutex_unlock(mu);
}

static int value(pthread_mutex_t *mu, const int *count) {
    pthread_mutex_lock(mu);
    int seen = *count;
    pthread_mutex_unlock(mu);
    return seen;
}

static void *enrol(void *) {
#ifdef FIXED
    increment(&index_mu, &indexed);
    increment(&names_mu, &names);
#else
    increment(&names_mu, &names);
    increment(&index_mu, &indexed);
#endif
    return nullptr;
}

static void *audit(void *) {
    if (value(&names_mu, &names) > 0)
        assert(value(&index_mu, &indexed) > 0);
    return nullptr;
}

int main(void) {
    pthread_t threads[CLIENTS + 1];
    for (int i = 0; i <= CLIENTS; i++)
        pthread_create(&threads[i], nullptr, i < CLIENTS ? enrol : audit, nullptr);
    for (int i = 0; i <= CLIENTS; i++)
        pthread_join(threads[i], nullptr);
}
