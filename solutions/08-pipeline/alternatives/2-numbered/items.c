// One loop numbers the values, starts a goroutine for each, and sorts the results in a ring.
#include "pipeline.h"

void serve_items(chan(Item) items) {
    for (Item item; chan_recv(items, &item);)
        chan_send(item.next, item.handler(item.value));
}

typedef struct {
    int number, value;
    bool ready;
} Numbered;

typedef struct {
    Numbered n;
    Handler *handler;
    chan(Numbered) results;
} Assignment;

static void work(Assignment *a) {
    chan_send(a->results, (Numbered){a->n.number, a->handler(a->n.value), true});
}

void fan_out(chan(int) in, chan(int) out, Handler *handler, int workers) {
    int size = MOST_INSIDE(workers), taken = 0, sent = 0, running = 0;
    Numbered ring[size];
    chan(Numbered) results = chan_make(Numbered, 0);
    while (in || sent < taken) {
        bool room = running < workers && taken - sent < size, open;
        Numbered front = sent < taken ? ring[sent % size] : (Numbered){};
        Numbered n = {.number = taken};
        int ran =
            chan_select(on_recv_ok(room ? in : nullptr, &n.value, &open), on_recv(results, &n),
                        on_send(front.ready ? out : nullptr, front.value));
        if (ran == 0 && !open) {
            in = nullptr;
        } else if (ran == 0) {
            ring[taken++ % size] = n;
            running++;
            go_copy(work, (Assignment){n, handler, results});
        } else if (ran == 1) {
            ring[n.number % size] = n;
            running--;
        } else {
            sent++;
        }
    }
    chan_close(out);
    chan_release(results);
}
