// A pipeline is its first stage in front of a shorter pipeline. The links have a small buffer.
#include "pipeline.h"

typedef struct {
    chan(int) in;
    chan(int) out;
    Handler *const *handlers;
    int count;
    chan(Token) ended;
} Rest;

static void run_rest(Rest *rest) {
    pipeline(rest->in, rest->out, rest->handlers, rest->count);
    chan_send(rest->ended, (Token){});
}

void pipeline(chan(int) in, chan(int) out, Handler *const handlers[], int count) {
    if (count == 1) {
        for (int value; chan_recv(in, &value);)
            chan_send(out, handlers[0](value));
        chan_close(out);
        return;
    }
    Rest rest = {chan_make(int, 2), out, handlers + 1, count - 1, chan_make(Token, 0)};
    go(run_rest, &rest);
    pipeline(in, rest.in, handlers, 1);
    chan_recv(rest.ended, nullptr);
    chan_release(rest.in);
    chan_release(rest.ended);
}
