// Step 1 of the reference: the classic bounded buffer.
#include "channel.h"

#include <pthread.h>
#include <stdlib.h>

#include "containers.h"
#include "todo.h"

struct Channel {
    int capacity;
    pthread_mutex_t mu;
    pthread_cond_t has_room, has_value;
    IntQueue buffer;
};

Channel *channel_new(int capacity) {
    Channel *c = calloc(1, sizeof *c);
    c->capacity = capacity;
    pthread_mutex_init(&c->mu, nullptr);
    pthread_cond_init(&c->has_room, nullptr);
    pthread_cond_init(&c->has_value, nullptr);
    return c;
}

bool channel_send(Channel *c, int value) {
    pthread_mutex_lock(&c->mu);
    while (c->buffer.count == c->capacity)
        pthread_cond_wait(&c->has_room, &c->mu);
    queue_push(&c->buffer, value);
    pthread_cond_signal(&c->has_value);
    pthread_mutex_unlock(&c->mu);
    return true;
}

bool channel_recv(Channel *c, int *value) {
    pthread_mutex_lock(&c->mu);
    while (c->buffer.count == 0)
        pthread_cond_wait(&c->has_value, &c->mu);
    *value = queue_pop(&c->buffer);
    pthread_cond_signal(&c->has_room);
    pthread_mutex_unlock(&c->mu);
    return true;
}

void channel_free(Channel *c) {
    pthread_mutex_destroy(&c->mu);
    pthread_cond_destroy(&c->has_room);
    pthread_cond_destroy(&c->has_value);
    queue_free(&c->buffer);
    free(c);
}

void channel_close(Channel *c) {
    todo("step 2");
}

int channel_select(Channel *a, Channel *b, int *value, bool *ok) {
    todo("step 3");
}
