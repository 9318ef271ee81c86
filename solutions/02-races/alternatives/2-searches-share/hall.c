// An RWMutex: a change has the hall to itself, and any number of searches may run together.
#include <stdlib.h>

#include "races.h"

constexpr int NOBODY = 0;

struct Hall {
    RWMutex mu; // guards `holder`
    int holder[SEATS];
};

Hall *hall_new(void) {
    return calloc(1, sizeof(Hall));
}

// A function of its own, so that the lock is released before the ticket is printed.
static bool claim(Hall *hall, int seat, int customer) {
    rwmutex_lock(&hall->mu);
    defer(rwmutex_unlock, &hall->mu);
    if (hall->holder[seat] != NOBODY)
        return false;
    hall->holder[seat] = customer;
    return true;
}

SeatResult book_seat(Hall *hall, int seat, int customer) {
    if (seat < 0 || seat >= SEATS)
        return NO_SUCH_SEAT;
    if (!claim(hall, seat, customer))
        return SEAT_TAKEN;
    print_ticket(seat, customer);
    return SEAT_OK;
}

SeatResult cancel_seat(Hall *hall, int seat, int customer) {
    rwmutex_lock(&hall->mu);
    defer(rwmutex_unlock, &hall->mu);
    if (seat < 0 || seat >= SEATS)
        return NO_SUCH_SEAT;
    if (hall->holder[seat] != customer)
        return SEAT_NOT_YOURS;
    hall->holder[seat] = NOBODY;
    return SEAT_OK;
}

int find_seat(Hall *hall, int customer) {
    rwmutex_rlock(&hall->mu);
    defer(rwmutex_runlock, &hall->mu);
    for (int seat = 0; seat < SEATS; seat++)
        if (hall->holder[seat] == customer)
            return seat;
    return -1;
}

void hall_free(Hall *hall) {
    free(hall);
}
