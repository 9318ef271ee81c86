// All three steps: a channel made of pthread mutexes and condition variables.
#include "channel.h"

#include <pthread.h>
#include <stdlib.h>

#include "containers.h"
#include "todo.h"

struct Channel {
    int capacity;
    IntQueue buffer;
    // TODO (step 1): a lock, and what threads wait on.
};

Channel *channel_new(int capacity) {
    Channel *c = calloc(1, sizeof *c);
    c->capacity = capacity;
    // TODO (step 1): initialise what you have added.
    return c;
}

bool channel_send(Channel *c, int value) {
    // TODO (step 1)
    todo("wait for room, add the value, and wake a thread that waits for one");
}

bool channel_recv(Channel *c, int *value) {
    // TODO (step 1)
    todo("wait for a value, take it, and wake a thread that waits for room");
}

void channel_free(Channel *c) {
    // TODO (step 1): destroy what you have added.
    queue_free(&c->buffer);
    free(c);
}

void channel_close(Channel *c) {
    // TODO (step 2)
    todo("mark the channel as closed, and tell those who wait");
}

int channel_select(Channel *a, Channel *b, int *value, bool *ok) {
    // TODO (step 3)
    todo("sleep until either channel is ready, and receive from that one only");
}
