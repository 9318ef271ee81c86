// Steps 1 and 3: a chain of stages, each in a goroutine of its own.
#include "pipeline.h"

typedef struct {
    chan(int) in;
    chan(int) out;
    Handler *handler;
    chan(Token) done;
    WaitGroup *running;
} Stage;

// A stage blocks in these two places only. Each returns false if the stage should end.
static bool take(Stage *s, int *value) {
    bool open = false;
    chan_select(on_recv_ok(s->in, value, &open), on_recv(s->done, nullptr));
    return open;
}

static bool give(Stage *s, int value) {
    return chan_select(on_send(s->out, value), on_recv(s->done, nullptr)) == 0;
}

static void run_stage(Stage *s) {
    for (int value; take(s, &value);)
        if (!give(s, s->handler(value)))
            break;
    chan_close(s->out);
    wg_done(s->running);
}

void pipeline(chan(int) in, chan(int) out, Handler *const handlers[], int count) {
    pipeline_until(in, out, handlers, count, nullptr); // the nil channel is never ready
}

void pipeline_until(chan(int) in, chan(int) out, Handler *const handlers[], int count,
                    chan(Token) done) {
    chan(int) links[count + 1]; // stage i reads links[i] and writes links[i + 1]
    links[0] = in;
    for (int i = 1; i < count; i++)
        links[i] = chan_make(int, 0);
    links[count] = out;

    WaitGroup running = {};
    wg_add(&running, count);
    for (int i = 0; i < count; i++)
        go_copy(run_stage, (Stage){links[i], links[i + 1], handlers[i], done, &running});
    wg_wait(&running);
    for (int i = 1; i < count; i++)
        chan_release(links[i]);
}
