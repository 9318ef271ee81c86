// After the timeout nobody is left to take the answer.
#include "go.h"

static void fetch(void *arg) {
    chan(int) answer = arg;
    time_sleep(3 * SECOND);
    chan_send(answer, 42);
}

int main(void) {
    chan(int) answer = chan_make(int, 0);
    go(fetch, answer);
    Timer *timeout = timer_new(SECOND);
    chan_select(on_recv(answer, nullptr), on_recv(timeout->c, nullptr));
    timer_free(timeout);
}
