// Three small programs, each with a fault. The comments say what they are meant to do.
// Functions marked "Given" are supplied by the tests, and by demo.c.
#pragma once

#include "go.h"

// ---- Step 1: album.c ----

// Given. Slow. Makes the thumbnail of one photo, and returns its size in bytes. Any number of calls
// may run at once.
int make_thumbnail(int photo);

// Makes the thumbnails of photos 0 to count - 1, once each and all at the same time. As soon as all
// are made, returns the sum of their sizes. It may be called again, but not while it is running.
int shrink_album(int count);

// ---- Step 2: hall.c ----
//
// Any number of goroutines may use a hall at once, and each call takes effect at a single moment.
// Seats are numbered from 0 to SEATS - 1, and customers from 1.

constexpr int SEATS = 8;

typedef struct Hall Hall;

typedef enum { SEAT_OK, NO_SUCH_SEAT, SEAT_TAKEN, SEAT_NOT_YOURS } SeatResult;

void print_ticket(int seat, int customer); // Given. Slow. Any number of calls may run at once.

Hall *hall_new(void); // every seat is free

// If the seat is free, gives it to the customer and then prints one ticket. Nobody else has to wait
// for the printing.
SeatResult book_seat(Hall *hall, int seat, int customer);

// Frees the seat, if this customer holds it.
SeatResult cancel_seat(Hall *hall, int seat, int customer);

// The lowest seat that the customer holds, or -1.
int find_seat(Hall *hall, int customer);

void hall_free(Hall *hall); // no other call may be under way

// ---- Step 3: stock.c ----
//
// Any number of goroutines may use a stock at once, and each call takes effect at a single moment.
// An `amount` is 1 or more.

typedef struct Stock Stock;

Stock *stock_new(int count);

int stock_count(Stock *stock);

void restock(Stock *stock, int amount);

// If there are at least `amount`, takes them and returns true. Otherwise changes nothing.
bool sell(Stock *stock, int amount);

void stock_free(Stock *stock); // no other call may be under way
