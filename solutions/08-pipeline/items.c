// Steps 1 and 2: items that say what to do with them, and a stage with several workers.
//
// In fan_out each value gets a channel for its result. Those channels queue up in the order of the
// input, and the queue's size is the bound on how far the workers can run ahead.
#include "pipeline.h"

void serve_items(chan(Item) items) {
    for (Item item; chan_recv(items, &item);)
        chan_send(item.next, item.handler(item.value));
}

typedef struct {
    chan(Item) items;
    chan(chan(int)) order;
    chan(int) out;
    WaitGroup running;
} Fan;

static void work(Fan *fan) {
    serve_items(fan->items);
    wg_done(&fan->running);
}

static void collect(Fan *fan) {
    for (chan(int) slot; chan_recv(fan->order, &slot);) {
        int result;
        chan_recv(slot, &result);
        chan_release(slot);
        chan_send(fan->out, result);
    }
    chan_close(fan->out);
    wg_done(&fan->running);
}

void fan_out(chan(int) in, chan(int) out, Handler *handler, int workers) {
    Fan fan = {.items = chan_make(Item, 0), .order = chan_make(chan(int), workers), .out = out};
    wg_add(&fan.running, workers + 1);
    for (int i = 0; i < workers; i++)
        go(work, &fan);
    go(collect, &fan);

    for (int value; chan_recv(in, &value);) {
        chan(int) slot = chan_make(int, 1); // so that a worker can move on before its turn
        chan_send(fan.order, slot);
        chan_send(fan.items, (Item){value, handler, slot});
    }
    chan_close(fan.items);
    chan_close(fan.order);
    wg_wait(&fan.running);
    chan_release(fan.items);
    chan_release(fan.order);
}
