// The caller is one of the workers. Each starts the next, and waits for it before it ends.
#include "jobs.h"

typedef struct {
    chan(Job) jobs;
    chan(Token) quit;
    int limit;
    Handler *handle;
    chan(Token) ended;
} Rest;

static void serve_rest(Rest *rest) {
    if (rest->limit > 0)
        serve_until(rest->jobs, rest->quit, rest->limit, rest->handle);
    chan_close(rest->ended);
}

void serve_until(chan(Job) jobs, chan(Token) quit, int limit, Handler *handle) {
    Rest rest = {jobs, quit, limit - 1, handle, chan_make(Token, 0)};
    go(serve_rest, &rest);
    while (chan_select(on_default, on_recv(quit, nullptr)) == 0) {
        Job job;
        bool open;
        if (chan_select(on_recv(quit, nullptr), on_recv_ok(jobs, &job, &open)) == 0 || !open)
            break;
        handle(job);
    }
    chan_recv(rest.ended, nullptr);
    chan_release(rest.ended);
}
