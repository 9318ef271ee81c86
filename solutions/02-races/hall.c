// Step 2: the seats of a concert hall.
#include <stdlib.h>

#include "races.h"

constexpr int NOBODY = 0;

struct Hall {
    Mutex mu; // guards `holder`
    int holder[SEATS];
};

Hall *hall_new(void) {
    return calloc(1, sizeof(Hall));
}

// A function of its own, so that the lock is released before the ticket is printed.
static bool claim(Hall *hall, int seat, int customer) {
    mutex_lock(&hall->mu);
    defer_unlock(&hall->mu);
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
    mutex_lock(&hall->mu);
    defer_unlock(&hall->mu);
    if (seat < 0 || seat >= SEATS)
        return NO_SUCH_SEAT;
    if (hall->holder[seat] != customer)
        return SEAT_NOT_YOURS;
    hall->holder[seat] = NOBODY;
    return SEAT_OK;
}

int find_seat(Hall *hall, int customer) {
    mutex_lock(&hall->mu);
    defer_unlock(&hall->mu);
    for (int seat = 0; seat < SEATS; seat++)
        if (hall->holder[seat] == customer)
            return seat;
    return -1;
}

void hall_free(Hall *hall) {
    free(hall);
}
