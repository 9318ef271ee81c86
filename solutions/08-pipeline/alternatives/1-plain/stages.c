// Step 1: a chain of stages, each in a goroutine of its own.
#include "pipeline.h"
#include "todo.h"

typedef struct {
    chan(int) in;
    chan(int) out;
    Handler *handler;
    WaitGroup *running;
} Stage;

static void run_stage(Stage *s) {
    for (int value; chan_recv(s->in, &value);)
        chan_send(s->out, s->handler(value));
    chan_close(s->out);
    wg_done(s->running);
}

void pipeline(chan(int) in, chan(int) out, Handler *const handlers[], int count) {
    chan(int) links[count + 1]; // stage i reads links[i] and writes links[i + 1]
    links[0] = in;
    for (int i = 1; i < count; i++)
        links[i] = chan_make(int, 0);
    links[count] = out;

    WaitGroup running = {};
    wg_add(&running, count);
    for (int i = 0; i < count; i++)
        go_copy(run_stage, (Stage){links[i], links[i + 1], handlers[i], &running});
    wg_wait(&running);
    for (int i = 1; i < count; i++)
        chan_release(links[i]);
}

void pipeline_until(chan(int) in, chan(int) out, Handler *const handlers[], int count,
                    chan(Token) done) {
    // TODO (step 3)
    todo("run the stages as pipeline does, but let each of them end when done is closed");
}
