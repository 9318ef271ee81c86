// There is no writer to lose: fixed workers take turns at the connection.
#include "wiki.h"

typedef struct {
    Conn *conn;
    Mutex writing;
    chan(int) requests;
    chan(Token) all_read;
    WaitGroup running;
} Session;

static void write_reply(Session *s, int reply) {
    mutex_lock(&s->writing);
    defer_unlock(&s->writing);
    conn_write(s->conn, reply);
}

static void keep_alive(Session *s) {
    Ticker *ticker = ticker_new(PING_PERIOD);
    while (chan_select(on_recv(ticker->c, nullptr), on_recv(s->all_read, nullptr)) == 0)
        write_reply(s, PING);
    ticker_free(ticker);
    wg_done(&s->running);
}

static void work(Session *s) {
    for (int request; chan_recv(s->requests, &request);)
        write_reply(s, answer(request));
    wg_done(&s->running);
}

void serve(Conn *conn) {
    Session s = {.conn = conn, .requests = chan_make(int, 0), .all_read = chan_make(Token, 0)};
    wg_add(&s.running, 1 + AT_ONCE);
    go(keep_alive, &s);
    for (int i = 0; i < AT_ONCE; i++)
        go(work, &s);
    for (int request; conn_read(conn, &request);)
        chan_send(s.requests, request);
    chan_close(s.requests);
    chan_close(s.all_read);
    wg_wait(&s.running);
    chan_release(s.requests);
    chan_release(s.all_read);
}
