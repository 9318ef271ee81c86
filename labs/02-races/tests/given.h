// The tests' side of the functions that races.h calls "Given".
#pragma once

#include "gomock.h"
#include "races.h"

constexpr int MOST_PHOTOS = 1000;

// Step 1. Photo n takes `time + n * extra`, and its thumbnail has thumbnail_size(n) bytes.
extern struct MockAlbum {
    int count;
    int64_t time, extra;
    bool made[MOST_PHOTOS];
} mock_album;

static inline int thumbnail_size(int photo) {
    return 100 + 11 * photo;
}

// Step 2. `what` is the seat, and `who` the customer.
constexpr int64_t TICKET_TIME = 3 * SECOND;
extern EventLog mock_tickets;
