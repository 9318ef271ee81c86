// A token stands for an open connection, and a caller waits for either an idle one or a place.
#include "conns.h"

#include <stdlib.h>

struct ConnPool {
    Dialer dialer;
    chan(Token) places;
    chan(Conn *) idle;
};

ConnPool *conns_new(Dialer dialer, int limit) {
    ConnPool *p = malloc(sizeof *p);
    *p = (ConnPool){dialer, chan_make(Token, limit), chan_make(Conn *, limit)};
    return p;
}

Conn *conns_get(ConnPool *p) {
    Conn *conn;
    if (chan_select(on_recv(p->idle, &conn), on_default) == 0)
        return conn;
    if (chan_select(on_recv(p->idle, &conn), on_send(p->places, (Token){})) == 0)
        return conn;
    conn = p->dialer.dial(p->dialer.context);
    if (!conn)
        chan_recv(p->places, nullptr);
    return conn;
}

void conns_put(ConnPool *p, Conn *conn) {
    chan_send(p->idle, conn);
}

void conns_discard(ConnPool *p, Conn *conn) {
    p->dialer.hang_up(p->dialer.context, conn);
    chan_recv(p->places, nullptr);
}

void conns_free(ConnPool *p) {
    for (Conn *conn; chan_select(on_recv(p->idle, &conn), on_default) == 0;)
        conns_discard(p, conn);
    chan_release(p->idle);
    chan_release(p->places);
    free(p);
}
