// Step 2.
#include "step2.h"

TEST(seat_taken, "after one customer is turned away, the next is served") {
    Hall *hall = hall_new();
    expect_book(hall, 3, 1, SEAT_OK);
    doing("waiting for customer 2, who asks for the same seat");
    expect(!succeeded(arrive(booker, hall, 3, 2)), "seat 3 is taken, but was booked again");
    expect_book(hall, 4, 3, SEAT_OK);
    expect_book(hall, 4, 3, SEAT_TAKEN);
    hall_free(hall);
}

TEST(refusals, "a call that is refused changes nothing, and leaves the hall usable") {
    Hall *hall = hall_new();
    int nowhere = one_of(SEATS, -1);
    expect_book(hall, 0, 1, SEAT_OK);
    expect_cancel(hall, 0, 2, SEAT_NOT_YOURS);
    expect_cancel(hall, 1, 1, SEAT_NOT_YOURS);
    expect_cancel(hall, nowhere, 1, NO_SUCH_SEAT);
    expect_book(hall, nowhere, 1, NO_SUCH_SEAT);
    expect_cancel(hall, 0, 1, SEAT_OK);
    expect_book(hall, 0, 2, SEAT_OK);
    hall_free(hall);
}

TEST(finds, "find_seat leaves the hall usable, whether or not it finds a seat") {
    Hall *hall = hall_new();
    expect_find(hall, 1, -1);
    expect_book(hall, SEATS - 1, 1, SEAT_OK);
    expect_find(hall, 1, SEATS - 1);
    expect_book(hall, 2, 1, SEAT_OK);
    expect_find(hall, 1, 2);
    hall_free(hall);
}

TEST(slow_printer, "while one ticket is being printed, other customers are served") {
    Hall *hall = hall_new();
    Customer *first = arrive(booker, hall, 5, 1);
    time_sleep(SECOND);
    int64_t start = time_now();
    expect_find(hall, 1, 5);
    expect_book(hall, 5, 2, SEAT_TAKEN);
    expect_time(time_now() - start, 0, "how long others wait while a ticket is being printed");
    expect_book(hall, 6, 2, SEAT_OK);
    expect_time(time_now() - start, TICKET_TIME, "how long a booking takes, with its own ticket");
    expect(succeeded(first), "seat 5 was free, but was not booked");
    hall_free(hall);
}

TEST(one_winner, "of two customers who want one seat, exactly one gets it") {
    Hall *hall = hall_new();
    Customer *a = arrive(booker, hall, 2, 1), *b = arrive(booker, hall, 2, 2);
    doing("looking for customer 1's seat, while customers 1 and 2 both book seat 2");
    int found = find_seat(hall, 1);
    expect_eq(succeeded(a) + succeeded(b), 1, "how many customers got seat 2");
    expect_eq(log_count(&mock_tickets, LOG_ANY, LOG_ANY), 1, "the tickets printed");
    expect(found == -1 || (found == 2 && succeeded(a)), "customer 1 never held seat %d", found);
    expect_find(hall, succeeded(a) ? 1 : 2, 2);
    hall_free(hall);
}

TEST(changes_hands, "a seat is cancelled once, even while someone else books it") {
    Hall *hall = hall_new();
    expect_book(hall, 7, 1, SEAT_OK);
    Customer *a = arrive(canceller, hall, 7, 1), *b = arrive(canceller, hall, 7, 1);
    Customer *next = arrive(booker, hall, 7, 2);
    doing("waiting for two cancellations of seat 7, and a booking of it");
    expect_eq(succeeded(a) + succeeded(b), 1, "how many of the two cancellations succeed");
    expect_find(hall, 2, succeeded(next) ? 7 : -1);
    expect_find(hall, 1, -1);
    hall_free(hall);
}

static void give_up_if_moved(Customer *c) {
    if (find_seat(c->hall, c->id) < c->seat)
        canceller(c);
}

TEST(always_seated, "find_seat sees the whole hall at one moment, while a customer changes seats") {
    Hall *hall = hall_new();
    expect_book(hall, 1, 1, SEAT_OK);
    Customer *a = arrive(booker, hall, 0, 1), *b = arrive(give_up_if_moved, hall, 1, 1);
    doing("looking for customer 1, who gets seat 0 and only then gives up seat 1");
    int found = find_seat(hall, 1);
    expect(found == 0 || found == 1,
           "customer 1 held a seat at every moment, but find_seat returned %d: hold the lock for "
           "the whole search",
           found);
    task_wait(a->task);
    task_wait(b->task);
    hall_free(hall);
}
