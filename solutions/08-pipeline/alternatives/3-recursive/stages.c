// Each stage runs the ones before it in a goroutine, and puts `done` before any more work.
#include "pipeline.h"

typedef struct {
    chan(int) in;
    chan(int) out;
    Handler *const *handlers;
    int count;
    chan(Token) done;
    WaitGroup ended;
} Front;

static void run_front(Front *front) {
    pipeline_until(front->in, front->out, front->handlers, front->count, front->done);
    wg_done(&front->ended);
}

void pipeline(chan(int) in, chan(int) out, Handler *const handlers[], int count) {
    pipeline_until(in, out, handlers, count, nullptr); // the nil channel is never ready
}

void pipeline_until(chan(int) in, chan(int) out, Handler *const handlers[], int count,
                    chan(Token) done) {
    Front front = {in, nullptr, handlers, count - 1, done, {}};
    if (count > 1) {
        in = front.out = chan_make(int, 1);
        wg_add(&front.ended, 1);
        go(run_front, &front);
    }
    while (chan_select(on_recv(done, nullptr), on_default) == 1) {
        int value;
        bool open;
        if (chan_select(on_recv(done, nullptr), on_recv_ok(in, &value, &open)) == 0 || !open)
            break;
        chan_select(on_recv(done, nullptr), on_send(out, handlers[count - 1](value)));
    }
    wg_wait(&front.ended);
    chan_close(out);
    if (count > 1)
        chan_release(front.out);
}
