// Load for three labs' reference solutions.
#include <stdatomic.h>

#include "../../labs/09-pubsub/pubsub.h"
#include "../../labs/10-scheduler/scheduler.h"
#include "../../labs/12-mux/mux.h"
#include "bench.h"

static atomic_long total;
static WaitGroup running;

typedef struct {
    chan(Event) in;
    chan(Event) out;
} Subscriber;

static void help(Subscriber *s) {
    queue_events(s->in, s->out);
}

static void listen_to(Subscriber *s) {
    long sum = 0;
    for (Event e; chan_recv(s->out, &e);)
        sum += e.value;
    total += sum;
    wg_done(&running);
}

// The loop server, and four subscribers that each have a queueing helper.
WORKLOAD(pubsub) {
    Server *server = server_new();
    wg_add(&running, 4);
    for (int i = 0; i < 4; i++) {
        Subscriber s = {chan_make(Event, 0), chan_make(Event, 0)};
        go_copy(help, s);
        go_copy(listen_to, s);
        subscribe(server, s.in);
    }
    for (long i = 0; i < count; i++)
        publish(server, (Event){.value = 1});
    server_free(server);
    wg_wait(&running);
    check(total, 4 * count);
}

constexpr int TASKS = 64;
constexpr int SERVERS = 8;

// One task in eight fails at its first attempt.
static bool attempt(void *context, int server, int task) {
    int *attempts = context;
    return attempts[task]++ > 0 || task % 8 != 0;
}

WORKLOAD(scheduler) {
    for (long job = 0; job < count / TASKS; job++) {
        chan(int) servers = chan_make(int, SERVERS);
        for (int i = 0; i < SERVERS; i++)
            chan_send(servers, i);
        int attempts[TASKS] = {0};
        schedule(servers, (Job){TASKS, attempt, attempts});
        check(attempts[0] + attempts[TASKS - 1], 3);
        chan_release(servers);
    }
}

// A link whose far end sends each message straight back.
static chan(Message) wire;
static Mux *mux;

static bool send_message(void *self, const Message *message) {
    chan_send(wire, *message);
    return true;
}

static bool receive_message(void *self, Message *message) {
    return chan_recv(wire, message);
}

static void close_wire(void *self) {
    chan_close(wire);
}

static void call(long count) {
    static atomic_uint callers;
    Message request = {.tag = callers++};
    for (long i = 0; i < count; i++) {
        Message reply;
        check(mux_call(mux, &request, &reply, MINUTE), MUX_OK);
        check(reply.tag, request.tag);
    }
}

WORKLOAD(mux) {
    wire = chan_make(Message, 16);
    mux = mux_new((Link){send_message, receive_message, close_wire, nullptr});
    in_parallel(16, call, count);
    mux_free(mux);
}
