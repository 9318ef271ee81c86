// No defer: nothing returns while it holds the lock.
#include <stdlib.h>

#include "races.h"

constexpr int NOBODY = 0;

struct Hall {
    Mutex mu;
    int holder[SEATS];
};

Hall *hall_new(void) {
    return calloc(1, sizeof(Hall));
}

static bool pass_on(Hall *hall, int seat, int from, int to) {
    mutex_lock(&hall->mu);
    bool held = hall->holder[seat] == from;
    if (held)
        hall->holder[seat] = to;
    mutex_unlock(&hall->mu);
    return held;
}

SeatResult book_seat(Hall *hall, int seat, int customer) {
    if (seat < 0 || seat >= SEATS)
        return NO_SUCH_SEAT;
    if (!pass_on(hall, seat, NOBODY, customer))
        return SEAT_TAKEN;
    print_ticket(seat, customer);
    return SEAT_OK;
}

SeatResult cancel_seat(Hall *hall, int seat, int customer) {
    if (seat < 0 || seat >= SEATS)
        return NO_SUCH_SEAT;
    return pass_on(hall, seat, customer, NOBODY) ? SEAT_OK : SEAT_NOT_YOURS;
}

int find_seat(Hall *hall, int customer) {
    int found = -1;
    mutex_lock(&hall->mu);
    for (int seat = SEATS - 1; seat >= 0; seat--)
        if (hall->holder[seat] == customer)
            found = seat;
    mutex_unlock(&hall->mu);
    return found;
}

void hall_free(Hall *hall) {
    free(hall);
}
