// The stages know nothing of `done`. A valve at the front stops feeding them, and the caller throws
// away what still comes out at the back.
#include "pipeline.h"

typedef struct {
    chan(int) in;
    chan(int) out;
    Handler *handler;
    chan(Token) done;
} Stage;

static void run_valve(Stage *s) {
    int value;
    bool open;
    while (chan_select(on_recv_ok(s->in, &value, &open), on_recv(s->done, nullptr)) == 0 && open)
        chan_send(s->out, value);
    chan_close(s->out);
}

static void run_stage(Stage *s) {
    for (int value; chan_recv(s->in, &value);)
        chan_send(s->out, s->handler(value));
    chan_release(s->in); // its sender has closed it, and so has finished with it
    chan_close(s->out);
}

void pipeline(chan(int) in, chan(int) out, Handler *const handlers[], int count) {
    pipeline_until(in, out, handlers, count, nullptr); // the nil channel is never ready
}

void pipeline_until(chan(int) in, chan(int) out, Handler *const handlers[], int count,
                    chan(Token) done) {
    chan(int) link = chan_make(int, 0);
    go_copy(run_valve, (Stage){.in = in, .out = link, .done = done});
    for (int i = 0; i < count; i++) {
        Stage stage = {.in = link, .out = chan_make(int, 0), .handler = handlers[i]};
        go_copy(run_stage, stage);
        link = stage.out;
    }
    bool wanted = true;
    for (int value; chan_recv(link, &value);)
        wanted = wanted && chan_select(on_send(out, value), on_recv(done, nullptr)) == 0;
    chan_release(link);
    chan_close(out);
}
