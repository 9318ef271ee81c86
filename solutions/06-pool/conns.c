// Step 4: a pool of connections.
//
// A caller holds a ticket from the start of conns_get until it has given the connection back. It
// dials only if none is idle, that is, if each open connection is with some other ticket's holder.
// So there are never more connections than tickets.
#include "conns.h"

#include <stdlib.h>

struct ConnPool {
    Dialer dialer;
    chan(Token) tickets; // holds those that are taken
    chan(Conn *) idle;
};

ConnPool *conns_new(Dialer dialer, int limit) {
    ConnPool *p = malloc(sizeof *p);
    p->dialer = dialer;
    p->tickets = chan_make(Token, limit);
    p->idle = chan_make(Conn *, limit);
    return p;
}

Conn *conns_get(ConnPool *p) {
    chan_send(p->tickets, (Token){});
    Conn *conn;
    if (chan_select(on_recv(p->idle, &conn), on_default) == 0)
        return conn;
    conn = p->dialer.dial(p->dialer.context);
    if (!conn)
        chan_recv(p->tickets, nullptr);
    return conn;
}

void conns_put(ConnPool *p, Conn *conn) {
    chan_send(p->idle, conn); // first, so that the ticket's next holder finds it
    chan_recv(p->tickets, nullptr);
}

void conns_discard(ConnPool *p, Conn *conn) {
    p->dialer.hang_up(p->dialer.context, conn);
    chan_recv(p->tickets, nullptr);
}

void conns_free(ConnPool *p) {
    chan_close(p->idle);
    for (Conn *conn; chan_recv(p->idle, &conn);)
        p->dialer.hang_up(p->dialer.context, conn);
    chan_release(p->idle);
    chan_release(p->tickets);
    free(p);
}
