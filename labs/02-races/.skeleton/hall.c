// Step 2: the seats of a concert hall.
// TODO: after certain calls, the hall never answers again. Find out why, and fix every such place.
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

SeatResult book_seat(Hall *hall, int seat, int customer) {
    if (seat < 0 || seat >= SEATS)
        return NO_SUCH_SEAT;
    mutex_lock(&hall->mu);
    if (hall->holder[seat] != NOBODY)
        return SEAT_TAKEN;
    hall->holder[seat] = customer;
    mutex_unlock(&hall->mu);
    print_ticket(seat, customer);
    return SEAT_OK;
}

SeatResult cancel_seat(Hall *hall, int seat, int customer) {
    mutex_lock(&hall->mu);
    if (seat < 0 || seat >= SEATS)
        return NO_SUCH_SEAT;
    if (hall->holder[seat] != customer)
        return SEAT_NOT_YOURS;
    hall->holder[seat] = NOBODY;
    mutex_unlock(&hall->mu);
    return SEAT_OK;
}

int find_seat(Hall *hall, int customer) {
    mutex_lock(&hall->mu);
    for (int seat = 0; seat < SEATS; seat++)
        if (hall->holder[seat] == customer)
            return seat;
    mutex_unlock(&hall->mu);
    return -1;
}

void hall_free(Hall *hall) {
    free(hall);
}
