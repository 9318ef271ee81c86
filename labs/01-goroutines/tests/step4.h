// What the tests of step 4 share.
#pragma once

#include "goroutines.h"
#include "gotest.h"

constexpr int MOST_PRICES = 8;

// Sends `count` prices, one every `interval`, and then closes the channel if told to.
typedef struct {
    int count;
    int64_t interval;
    bool closes;
    chan(int) quotes;
} Shops;

static inline int price_of(int shop) {
    return shop == 1 ? 0 : 40 + shop; // one is free, so that 0 cannot be taken for a close
}

static inline void run_shops(Shops *s) {
    for (int shop = 0; shop < s->count; shop++) {
        time_sleep(s->interval);
        chan_send(s->quotes, price_of(shop));
    }
    if (s->closes)
        chan_close(s->quotes);
}

typedef struct {
    int count;
    int64_t took;
} Collected;

// Also checks that every price was either collected, in order, or left in the channel.
static inline Collected collect_from(Shops setup, int wanted, int64_t timeout) {
    static Shops shops;
    static int prices[MOST_PRICES];
    shops = setup;
    shops.quotes = chan_make(int, MOST_PRICES);
    int64_t start = time_now();
    Task *task = task_start(run_shops, &shops);
    doing("collecting %d prices within %lld ms, while %d come, one every %lld ms%s", wanted,
          (long long)(timeout / MILLISECOND), shops.count,
          (long long)(shops.interval / MILLISECOND), shops.closes ? ", and then a close" : "");
    int count = collect(shops.quotes, prices, wanted, timeout);
    int64_t took = time_now() - start;
    expect(timers_running() == 0, "collect has returned, but left a timer running: timer_free it");
    expect(count >= 0 && count <= wanted && count <= shops.count,
           "collect returned %d, but %d prices were wanted and %d were sent", count, wanted,
           shops.count);
    for (int i = 0; i < count; i++)
        expect_eq(prices[i], price_of(i), "prices[%d]", i);
    task_wait(task);
    expect_eq(chan_len(shops.quotes), shops.count - count,
              "the prices left in the channel, when collect says that it took %d", count);
    chan_release(shops.quotes);
    return (Collected){count, took};
}

static inline void expect_collected(Collected got, int count, int64_t took) {
    expect_eq(got.count, count, "the number of prices collected");
    expect_time(got.took, took, "how long collect takes");
}
