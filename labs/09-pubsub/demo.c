// Three sensors publish 300 readings to three slow displays, each behind a different helper.
#include <stdio.h>

#include "pubsub.h"

constexpr int SENSORS = 3, READINGS = 300, LIMIT = 10;

typedef struct {
    enum { QUEUE, DROP, COALESCE } policy;
    const char *name;
    chan(Event) in;
    chan(Event) out;
    int shown, missed;
    int64_t finished;
} Display;

static WaitGroup running;

static void help(Display *d) {
    if (d->policy == QUEUE)
        queue_events(d->in, d->out);
    else if (d->policy == DROP)
        drop_events(d->in, d->out, LIMIT);
    else
        coalesce_events(d->in, d->out);
    wg_done(&running);
}

static void show(Display *d) {
    for (Event e; chan_recv(d->out, &e); d->shown++) {
        d->missed += e.missed;
        time_sleep(5 * MILLISECOND);
    }
    d->finished = time_now();
    wg_done(&running);
}

int main(void) {
    Display displays[] = {{QUEUE, "queue"}, {DROP, "drop"}, {COALESCE, "coalesce"}};
    Server *s = server_new();
    for (Display *d = displays; d < displays + 3; d++) {
        d->in = chan_make(Event, 0);
        d->out = chan_make(Event, 0);
        wg_add(&running, 2);
        go(help, d);
        go(show, d);
        subscribe(s, d->in);
    }
    for (int i = 0; i < READINGS; i++) {
        publish(s, (Event){.topic = i % SENSORS, .value = i});
        time_sleep(MILLISECOND);
    }
    int64_t published = time_now();
    server_free(s);
    wg_wait(&running);

    printf("A reading comes every 1 ms, and a display takes 5 ms to show one.\n");
    for (Display *d = displays; d < displays + 3; d++) {
        printf("%-8s  showed %3d, missed %3d, and ended %4d ms behind\n", d->name, d->shown,
               d->missed, (int)((d->finished - published) / MILLISECOND));
        chan_release(d->in);
        chan_release(d->out);
    }
}
