// Twenty goroutines share one loopback TCP connection to a server that puts text in capitals.
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "framer.h"
#include "gonet.h"
#include "mux.h"

constexpr int CALLERS = 20, QUICK_CALLS = 100;

// The first byte of a request says what the server is to do with the rest.
constexpr char QUICKLY = 'q', SLOWLY = 's', IGNORE = 'i', HANG_UP = 'h';

static void require(bool condition, const char *what) {
    if (!condition)
        panic("the demo expected that %s", what);
}

// ---- A socket as a stream, and a framer as a link ----

static Socket *opened(Socket *s) {
    if (!s)
        panic("cannot use a loopback TCP port: %s", strerror(errno));
    return s;
}

static int socket_read(void *self, char *buffer, int size) {
    return size > 0 ? (int)tcp_read(self, buffer, size) : 0;
}

static int socket_write(void *self, const char *bytes, int size) {
    return (int)tcp_write(self, bytes, size);
}

static void socket_close(void *self) {
    tcp_close(self);
}

static Framer *framer_on(Socket *s) {
    return framer_new((Stream){socket_read, socket_write, socket_close, s});
}

static bool link_send(void *self, const Message *message) {
    return framer_send(self, message);
}

static bool link_recv(void *self, Message *message) {
    return framer_recv(self, message);
}

static void link_close(void *self) {
    framer_close(self);
}

// ---- The server: a goroutine for each request, all replying on one framer ----

typedef struct {
    Framer *framer;
    WaitGroup *handlers;
    Message message;
} Job;

static WaitGroup serving;

static int64_t slow_work(uint32_t tag) {
    return (1 + tag * 7 % CALLERS) * (5 * MILLISECOND);
}

static void handle(Job *job) {
    Message *message = &job->message;
    if (message->body[0] == SLOWLY)
        time_sleep(slow_work(message->tag));
    for (int i = 1; i < message->length; i++)
        message->body[i] = (char)toupper((unsigned char)message->body[i]);
    framer_send(job->framer, message);
    wg_done(job->handlers);
}

static void serve(Socket *listener) {
    Socket *connection = opened(tcp_accept(listener));
    WaitGroup handlers = {};
    Job job = {framer_on(connection), &handlers};
    while (framer_recv(job.framer, &job.message) && job.message.body[0] != HANG_UP) {
        if (job.message.body[0] != IGNORE) {
            wg_add(&handlers, 1);
            go_copy(handle, job);
        }
    }
    wg_wait(&handlers);
    framer_close(job.framer);
    framer_free(job.framer);
    tcp_free(connection);
    wg_done(&serving);
}

// ---- The client ----

static MuxResult call(Mux *m, uint32_t tag, char how, int64_t timeout) {
    Message request = {tag}, reply;
    char expected[BODY_MAX];
    request.length = snprintf(request.body, BODY_MAX, "%crequest number %u", how, tag);
    snprintf(expected, BODY_MAX, "%cREQUEST NUMBER %u", how, tag);
    MuxResult result = mux_call(m, &request, &reply, timeout);
    if (result == MUX_OK)
        require(reply.length == request.length && memcmp(reply.body, expected, reply.length) == 0,
                "each call gets its own reply");
    return result;
}

typedef struct {
    Mux *mux;
    int number;
    chan(int) finished;
} Caller;

static void call_slowly(Caller *c) {
    require(call(c->mux, c->number, SLOWLY, MINUTE) == MUX_OK, "a slow call succeeds");
    chan_send(c->finished, c->number);
}

static void call_often(Caller *c) {
    for (int i = 1; i <= QUICK_CALLS; i++)
        require(call(c->mux, i * CALLERS + c->number, QUICKLY, MINUTE) == MUX_OK,
                "a quick call succeeds");
    chan_send(c->finished, c->number);
}

// Runs all the callers at once, notes the order in which they finish, and returns the milliseconds.
static int run_callers(Mux *m, void (*caller)(Caller *), int order[CALLERS]) {
    chan(int) finished = chan_make(int, 0);
    int64_t began = time_now();
    for (int i = 0; i < CALLERS; i++)
        go_copy(caller, (Caller){m, i, finished});
    for (int i = 0; i < CALLERS; i++)
        chan_recv(finished, &order[i]);
    chan_release(finished);
    return (int)((time_now() - began) / MILLISECOND);
}

static void use(Mux *m) {
    int order[CALLERS], took = run_callers(m, call_slowly, order);
    int64_t work = 0;
    printf("The replies to %d slow calls came in this order:\n ", CALLERS);
    for (int i = 0; i < CALLERS; i++) {
        printf(" %d", order[i]);
        work += slow_work(i);
    }
    printf("\nThey took %d ms. One at a time, they would take %d ms.\n", took,
           (int)(work / MILLISECOND));

    took = run_callers(m, call_often, order);
    printf("%d quick calls took %d ms, and each got its own reply.\n", CALLERS * QUICK_CALLS, took);

    require(call(m, 0, IGNORE, 20 * MILLISECOND) == MUX_TIMEOUT, "an ignored call times out");
    printf("A call that the server ignored returned MUX_TIMEOUT.\n");
    require(call(m, 1, HANG_UP, MINUTE) == MUX_CLOSED, "a call ends when the server hangs up");
    printf("A call that was waiting when the server hung up returned MUX_CLOSED.\n");
}

int main(void) {
    Socket *listener = opened(tcp_listen("127.0.0.1:0"));
    wg_add(&serving, 1);
    go(serve, listener);

    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", tcp_port(listener));
    Socket *connection = opened(tcp_dial(address));
    printf("%d goroutines share one TCP connection to %s.\n", CALLERS, address);
    Framer *framer = framer_on(connection);
    Mux *m = mux_new((Link){link_send, link_recv, link_close, framer});
    use(m);

    mux_free(m);
    framer_free(framer);
    tcp_free(connection);
    wg_wait(&serving);
    tcp_free(listener);
}
