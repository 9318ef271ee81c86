// Step 2: the connections.
// TODO: the number of goroutines goes up and never comes down. Run `chanlab run diagnose -- leak`,
// find the cause in the goroutine profile, and fix it in this file.
#include "wiki.h"

typedef struct {
    Conn *conn;
    chan(int) outbox;     // what is to be written
    chan(Token) slots;    // holds a token for each request that is being handled
    chan(Token) all_read; // closed when no more requests will come
    chan(Token) finished; // closed after the last write
    WaitGroup senders;    // those who may yet send to outbox
} Session;

typedef struct {
    Session *session;
    int request;
} Job;

static void write_replies(Session *s) {
    bool connected = true;
    for (int reply; connected && chan_recv(s->outbox, &reply);)
        connected = conn_write(s->conn, reply);
    chan_close(s->finished);
}

static void keep_alive(Session *s) {
    Ticker *ticker = ticker_new(PING_PERIOD);
    while (chan_select(on_recv(ticker->c, nullptr), on_recv(s->all_read, nullptr)) == 0)
        chan_select(on_send(s->outbox, PING), on_recv(s->all_read, nullptr));
    ticker_free(ticker);
    wg_done(&s->senders);
}

static void handle(const Job *job) {
    Session *s = job->session;
    int reply = answer(job->request);
    chan_send(s->outbox, reply);
    chan_recv(s->slots, nullptr);
    wg_done(&s->senders);
}

static void read_requests(Session *s) {
    for (int request; conn_read(s->conn, &request);) {
        chan_send(s->slots, (Token){});
        wg_add(&s->senders, 1);
        go_copy(handle, (Job){s, request});
    }
    chan_close(s->all_read);
}

void serve(Conn *conn) {
    Session s = {
        .conn = conn,
        .outbox = chan_make(int, 0),
        .slots = chan_make(Token, AT_ONCE),
        .all_read = chan_make(Token, 0),
        .finished = chan_make(Token, 0),
    };
    wg_add(&s.senders, 1);
    go(keep_alive, &s);
    go(write_replies, &s);
    read_requests(&s);

    wg_wait(&s.senders);
    chan_close(s.outbox);
    chan_recv(s.finished, nullptr);
    chan_release(s.outbox);
    chan_release(s.slots);
    chan_release(s.all_read);
    chan_release(s.finished);
}
