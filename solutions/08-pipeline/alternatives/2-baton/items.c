// No collector: each value has a goroutine, which sends its own result when the one before it has.
#include "pipeline.h"

void serve_items(chan(Item) items) {
    for (Item item; chan_recv(items, &item);)
        chan_send(item.next, item.handler(item.value));
}

typedef struct {
    Item item;
    chan(Token) slots;
    chan(Token) my_turn;
    chan(Token) next_turn;
} Runner;

static void await_turn(chan(Token) turn) {
    chan_recv(turn, nullptr);
    chan_release(turn);
}

static void run(Runner *r) {
    int result = r->item.handler(r->item.value);
    await_turn(r->my_turn);
    chan_send(r->item.next, result);
    chan_recv(r->slots, nullptr);
    chan_close(r->next_turn);
}

void fan_out(chan(int) in, chan(int) out, Handler *handler, int workers) {
    chan(Token) slots = chan_make(Token, workers);
    chan(Token) turn = chan_make(Token, 0);
    chan_close(turn);
    for (int value; chan_recv(in, &value);) {
        chan_send(slots, (Token){});
        Runner runner = {{value, handler, out}, slots, turn, chan_make(Token, 0)};
        go_copy(run, runner);
        turn = runner.next_turn;
    }
    await_turn(turn);
    chan_release(slots);
    chan_close(out);
}
