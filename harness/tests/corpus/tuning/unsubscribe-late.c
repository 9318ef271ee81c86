// A publisher copies the list of thirty subscribers, unlocks, and sends. One subscriber leaves
// after reading its backlog, between the copy and the send, and gets news after it has left.
// Kind: atomicity violation, in a crowd
// Verdict: wrong
#include <assert.h>
#include <stdatomic.h>

#include "go.h"

enum { SUBSCRIBERS = 30, LEAVER = 0, BACKLOG = 12 };

static Mutex mu;
static chan(int) inboxes[SUBSCRIBERS];
static atomic_int articles_read;
static int unread_on_leaving;
static WaitGroup wg;

static void subscriber(int *id) {
    for (int i = 0; i < (*id == LEAVER ? BACKLOG : 1); i++)
        atomic_fetch_add(&articles_read, 1);
    if (*id == LEAVER) {
        mutex_lock(&mu);
        unread_on_leaving = chan_len(inboxes[*id]);
        inboxes[*id] = nullptr;
        mutex_unlock(&mu);
    }
    wg_done(&wg);
}

static void publish(int news) {
    chan(int) copy[SUBSCRIBERS];
    mutex_lock(&mu);
    for (int i = 0; i < SUBSCRIBERS; i++)
        copy[i] = inboxes[i];
#ifdef FIXED
    defer_unlock(&mu);
#else
    mutex_unlock(&mu);
#endif
    for (int i = 0; i < SUBSCRIBERS; i++)
        if (copy[i])
            chan_send(copy[i], news);
}

int main(void) {
    for (int i = 0; i < SUBSCRIBERS; i++)
        inboxes[i] = chan_make(int, 1);
    chan(int) leavers_inbox = inboxes[LEAVER];
    wg_add(&wg, SUBSCRIBERS);
    for (int i = 0; i < SUBSCRIBERS; i++)
        go_copy(subscriber, i);
    publish(1);
    wg_wait(&wg);
    assert(chan_len(leavers_inbox) == unread_on_leaving);
}
