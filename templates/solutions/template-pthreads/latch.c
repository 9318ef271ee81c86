#include "latch.h"

#include <pthread.h>
#include <stdlib.h>

struct Latch {
    pthread_mutex_t mu; // guards count
    pthread_cond_t opened;
    int count;
};

Latch *latch_new(int count) {
    Latch *latch = malloc(sizeof *latch);
    pthread_mutex_init(&latch->mu, nullptr);
    pthread_cond_init(&latch->opened, nullptr);
    latch->count = count;
    return latch;
}

void latch_count_down(Latch *latch) {
    pthread_mutex_lock(&latch->mu);
    if (--latch->count == 0)
        pthread_cond_broadcast(&latch->opened);
    pthread_mutex_unlock(&latch->mu);
}

void latch_wait(Latch *latch) {
    pthread_mutex_lock(&latch->mu);
    while (latch->count > 0)
        pthread_cond_wait(&latch->opened, &latch->mu);
    pthread_mutex_unlock(&latch->mu);
}

void latch_free(Latch *latch) {
    pthread_cond_destroy(&latch->opened);
    pthread_mutex_destroy(&latch->mu);
    free(latch);
}
