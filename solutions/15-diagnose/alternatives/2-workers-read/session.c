// Fixed workers take turns to read too, and each learns of the end from conn_read itself.
#include "wiki.h"

typedef struct {
    Conn *conn;
    Mutex reading, writing;
    bool ended;
    chan(Token) all_read;
    WaitGroup wg;
} Session;

static void put(Session *s, int reply) {
    mutex_lock(&s->writing);
    defer_unlock(&s->writing);
    conn_write(s->conn, reply);
}

static bool next(Session *s, int *request) {
    mutex_lock(&s->reading);
    defer_unlock(&s->reading);
    if (conn_read(s->conn, request))
        return true;
    if (!s->ended)
        chan_close(s->all_read);
    s->ended = true;
    return false;
}

static void work(Session *s) {
    for (int request; next(s, &request);)
        put(s, answer(request));
    wg_done(&s->wg);
}

void serve(Conn *conn) {
    Session s = {.conn = conn, .all_read = chan_make(Token, 0)};
    wg_add(&s.wg, AT_ONCE);
    for (int i = 0; i < AT_ONCE; i++)
        go(work, &s);
    Ticker *ticker = ticker_new(PING_PERIOD);
    while (chan_select(on_recv(ticker->c, nullptr), on_recv(s.all_read, nullptr)) == 0)
        put(&s, PING);
    ticker_free(ticker);
    wg_wait(&s.wg);
    chan_release(s.all_read);
}
