// Step 4.
#include "step4.h"

typedef struct {
    chan(int) quotes;
    int successes;
} Rival;

static void offer_one(Rival *r) {
    r->successes = offer(r->quotes, 5);
}

static void collect_one(Rival *r) {
    int price;
    r->successes = collect(r->quotes, &price, 1, 7 * SECOND);
}

static void expect_one_winner(void (*run)(Rival *), chan(int) quotes) {
    static Rival first, second;
    first.quotes = second.quotes = quotes;
    Task *other = task_start(run, &first);
    run(&second);
    task_wait(other);
    expect_eq(first.successes + second.successes, 1, "how many of the two succeed");
}

TEST(last_slot, "of two offers for the last slot, one gives up") {
    doing("making two offers at once, to a channel with room for one");
    expect_one_winner(offer_one, chan_make(int, 1));
}

TEST(last_price, "of two calls of collect for the last price, one times out") {
    chan(int) quotes = chan_make(int, 1);
    chan_send(quotes, -3);
    doing("calling collect twice at once, on a channel that holds one price");
    expect_one_winner(collect_one, quotes);
}

static void send_late(chan(int) quotes) {
    time_sleep(SECOND + NANOSECOND);
    chan_send(quotes, 8);
}

TEST(unbuffered_quotes, "collect works on an unbuffered channel") {
    static Rival r;
    r.quotes = chan_make(int, 0);
    Task *task = task_start(collect_one, &r);
    expect(wait_blocked(), "while no price comes, collect must block, but it spins");
    doing("sending a price to collect");
    send_late(r.quotes);
    task_wait(task);
    expect_eq(r.successes, 1, "the number of prices collected");
}
