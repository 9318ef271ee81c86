// Everyone waits on one condition, and is woken after the unlock. The buffer is a plain array.
#include "channel.h"

#include <pthread.h>
#include <stdlib.h>

#include "todo.h"

struct Channel {
    pthread_mutex_t mu;
    pthread_cond_t changed;
    long capacity, sent, received;
    int slots[];
};

Channel *channel_new(int capacity) {
    Channel *c = malloc(sizeof *c + capacity * sizeof(int));
    *c = (Channel){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, capacity};
    return c;
}

bool channel_send(Channel *c, int value) {
    pthread_mutex_lock(&c->mu);
    while (c->sent - c->received == c->capacity)
        pthread_cond_wait(&c->changed, &c->mu);
    c->slots[c->sent++ % c->capacity] = value;
    pthread_mutex_unlock(&c->mu);
    pthread_cond_broadcast(&c->changed);
    return true;
}

bool channel_recv(Channel *c, int *value) {
    pthread_mutex_lock(&c->mu);
    while (c->sent == c->received)
        pthread_cond_wait(&c->changed, &c->mu);
    *value = c->slots[c->received++ % c->capacity];
    pthread_mutex_unlock(&c->mu);
    pthread_cond_broadcast(&c->changed);
    return true;
}

void channel_free(Channel *c) {
    free(c);
}

void channel_close(Channel *c) {
    todo("step 2");
}

int channel_select(Channel *a, Channel *b, int *value, bool *ok) {
    todo("step 3");
}
