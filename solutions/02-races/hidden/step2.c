// Step 2.
#include "step2.h"

static void move_forward(Customer *c) {
    book_seat(c->hall, c->seat - 1, c->id);
    cancel_seat(c->hall, c->seat, c->id);
}

static void look_after_ticket(Customer *c) {
    time_sleep(TICKET_TIME);
    int seat = find_seat(c->hall, c->id);
    expect_eq(seat, c->seat - 1, "the lowest seat of a customer who is giving up a higher one");
}

TEST(two_halls, "two halls share no seats, and a search may meet a cancellation") {
    Hall *large = hall_new(), *small = hall_new();
    expect_book(large, 1, 4, SEAT_OK);
    expect_book(small, 1, 5, SEAT_OK);
    expect_book(small, 1, 4, SEAT_TAKEN);
    Customer *mover = arrive(move_forward, large, 1, 4);
    Customer *looker = arrive(look_after_ticket, large, 1, 4);
    doing("waiting for a customer who changes seats, and for a search for that customer");
    task_wait(mover->task);
    task_wait(looker->task);
    expect_find(small, 4, -1);
    expect_cancel(small, 1, 5, SEAT_OK);
    hall_free(large);
    hall_free(small);
}
