// What the tests of step 2 share.
#pragma once

#include "given.h"

static inline const char *name_of(SeatResult result) {
    static const char *const names[] = {"SEAT_OK", "NO_SUCH_SEAT", "SEAT_TAKEN", "SEAT_NOT_YOURS"};
    return result <= SEAT_NOT_YOURS ? names[result] : "no SeatResult";
}

static inline void expect_book(Hall *hall, int seat, int customer, SeatResult expected) {
    doing("booking seat %d for customer %d", seat, customer);
    int tickets = log_count(&mock_tickets, seat, customer);
    expect_str(name_of(book_seat(hall, seat, customer)), name_of(expected),
               "what book_seat returns");
    expect_eq(log_count(&mock_tickets, seat, customer) - tickets, expected == SEAT_OK,
              "the tickets printed");
}

static inline void expect_cancel(Hall *hall, int seat, int customer, SeatResult expected) {
    doing("cancelling seat %d for customer %d", seat, customer);
    expect_str(name_of(cancel_seat(hall, seat, customer)), name_of(expected),
               "what cancel_seat returns");
}

static inline void expect_find(Hall *hall, int customer, int expected) {
    doing("finding the seat of customer %d", customer);
    expect_eq(find_seat(hall, customer), expected, "what find_seat returns");
}

// A customer who is a goroutine.
typedef struct {
    Hall *hall;
    int seat, id;
    SeatResult result;
    Task *task;
} Customer;

static inline void booker(Customer *c) {
    c->result = book_seat(c->hall, c->seat, c->id);
}

static inline void canceller(Customer *c) {
    c->result = cancel_seat(c->hall, c->seat, c->id);
}

static inline Customer *arrive(void (*run)(Customer *), Hall *hall, int seat, int id) {
    static Customer customers[4];
    static int count;
    Customer *c = &customers[count++];
    *c = (Customer){hall, seat, id};
    c->task = task_start(run, c);
    return c;
}

static inline bool succeeded(Customer *c) {
    task_wait(c->task);
    return c->result == SEAT_OK;
}
