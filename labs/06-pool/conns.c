// Step 4: a pool of connections.
#include "conns.h"

#include <stdlib.h>

#include "list.h"
#include "todo.h"

struct ConnPool {
    Dialer dialer;
    int limit;
    // TODO: add somewhere to keep idle connections, and a way to wait for a place.
};

ConnPool *conns_new(Dialer dialer, int limit) {
    ConnPool *p = calloc(1, sizeof *p);
    p->dialer = dialer;
    p->limit = limit;
    return p;
}

Conn *conns_get(ConnPool *p) {
    // TODO: a new connection comes from p->dialer.dial(p->dialer.context).
    todo("lend an idle connection, or else dial one, or else wait until you can do either");
}

void conns_put(ConnPool *p, Conn *conn) {
    // TODO
    todo("keep the connection for the next borrower");
}

void conns_discard(ConnPool *p, Conn *conn) {
    // TODO
    todo("hang up, and free the connection's place");
}

void conns_free(ConnPool *p) {
    // TODO
    todo("hang up the idle connections, and free the pool");
}
