// A mutex and a condition variable. A place is reserved under the lock, and dialled outside it.
#include "conns.h"

#include <stdlib.h>

#include "list.h"

struct ConnPool {
    Dialer dialer;
    Mutex mu;
    Cond available;
    int free_places;
    List idle;
};

ConnPool *conns_new(Dialer dialer, int limit) {
    ConnPool *p = malloc(sizeof *p);
    *p = (ConnPool){dialer, .free_places = limit};
    return p;
}

// Returns an idle connection, or nullptr once it has reserved a place.
static Conn *take(ConnPool *p) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    while (p->idle.count == 0 && p->free_places == 0)
        cond_wait(&p->available, &p->mu);
    if (p->idle.count > 0)
        return list_pop(&p->idle);
    p->free_places--;
    return nullptr;
}

static void free_place(ConnPool *p) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    p->free_places++;
    cond_signal(&p->available);
}

Conn *conns_get(ConnPool *p) {
    Conn *conn = take(p);
    if (!conn)
        conn = p->dialer.dial(p->dialer.context);
    if (!conn)
        free_place(p);
    return conn;
}

void conns_put(ConnPool *p, Conn *conn) {
    mutex_lock(&p->mu);
    defer_unlock(&p->mu);
    list_push(&p->idle, conn);
    cond_signal(&p->available);
}

void conns_discard(ConnPool *p, Conn *conn) {
    p->dialer.hang_up(p->dialer.context, conn);
    free_place(p);
}

void conns_free(ConnPool *p) {
    while (p->idle.count > 0)
        p->dialer.hang_up(p->dialer.context, list_pop(&p->idle));
    list_free(&p->idle);
    free(p);
}
