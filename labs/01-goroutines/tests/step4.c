// Step 4.
#include "step4.h"

// Not a round number, so that a loop that sleeps and looks again is late.
constexpr int64_t INTERVAL = 30 * MILLISECOND + NANOSECOND;

TEST(offer_until_full, "offer sends while the buffer has room, and then gives up at once") {
    int room = one_of(2, 0);
    chan(int) c = chan_make(int, room);
    int64_t start = time_now();
    for (int i = 0; i < room; i++)
        expect(offer(c, 10 + i), "the buffer has room, but offer returned false");
    doing("offering a price that nobody can take");
    expect(!offer(c, 99), "there is no room and no receiver, but offer returned true");
    expect_time(time_now() - start, 0, "how long offer waits");
    expect_eq(chan_len(c), room, "the number of prices in the buffer");
    for (int i = 0, price; i < room && chan_recv(c, &price); i++)
        expect_eq(price, 10 + i, "the price sent");
}

static void receive_seven(chan(int) c) {
    int price;
    chan_recv(c, &price);
    expect_eq(price, 7, "the price sent");
}

TEST(offer_to_receiver, "an unbuffered channel takes an offer if a receiver is waiting") {
    chan(int) c = chan_make(int, 0);
    task_start(receive_seven, c);
    wait_blocked();
    expect(offer(c, 7), "a receiver is waiting, so the send needs no buffer, but offer gave up");
}

TEST(collects_enough, "collect returns as soon as it has enough, and takes no more") {
    int wanted = one_of(2, 3, 0);
    expect_collected(collect_from((Shops){3, INTERVAL}, wanted, SECOND), wanted, wanted * INTERVAL);
}

TEST(times_out, "the timeout is for the whole call, however many prices come", .must_free = true) {
    int sent = one_of(0, 2, 5);
    expect_collected(collect_from((Shops){sent, INTERVAL}, 6, 100 * MILLISECOND),
                     sent < 3 ? sent : 3, 100 * MILLISECOND);
}

TEST(stops_at_close, "collect returns as soon as the channel is closed and empty") {
    int sent = one_of(2, 0);
    expect_collected(collect_from((Shops){sent, INTERVAL, .closes = true}, 4, SECOND), sent,
                     sent * INTERVAL);
}

TEST(dead_heat, "a price that comes just as the time is up is taken or left, but never lost") {
    Collected got = collect_from((Shops){3, INTERVAL}, 3, 2 * INTERVAL);
    expect_ge(got.count, 1, "the number of prices collected");
    expect_time(got.took, 2 * INTERVAL, "how long collect takes");
}
