// Values are dealt to the workers in turn, and the results are picked up in the same turn.
#include "pipeline.h"

void serve_items(chan(Item) items) {
    for (Item item; chan_recv(items, &item);)
        chan_send(item.next, item.handler(item.value));
}

typedef struct {
    chan(Item) items;
    chan(int) results;
} Lane;

typedef struct {
    chan(int) in;
    Handler *handler;
    Lane *lanes;
    int count;
} Dealer;

static void work(Lane *lane) {
    serve_items(lane->items);
    chan_close(lane->results);
}

static void deal(Dealer *d) {
    for (int value, turn = 0; chan_recv(d->in, &value); turn = (turn + 1) % d->count)
        chan_send(d->lanes[turn].items, (Item){value, d->handler, d->lanes[turn].results});
    for (int i = 0; i < d->count; i++)
        chan_close(d->lanes[i].items);
}

void fan_out(chan(int) in, chan(int) out, Handler *handler, int workers) {
    Lane lanes[workers];
    for (int i = 0; i < workers; i++) {
        lanes[i] = (Lane){chan_make(Item, 0), chan_make(int, 0)};
        go(work, &lanes[i]);
    }
    go_copy(deal, (Dealer){in, handler, lanes, workers});
    for (int result, turn = 0; chan_recv(lanes[turn].results, &result); turn = (turn + 1) % workers)
        chan_send(out, result);
    chan_close(out);
    for (int i = 0; i < workers; i++) {
        chan_recv(lanes[i].results, nullptr);
        chan_release(lanes[i].items);
        chan_release(lanes[i].results);
    }
}
