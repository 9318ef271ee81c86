// What you write in this lab, and what it may call. The comments are the contract.
// Functions marked "Given" are supplied by the tests, and by demo.c.
// Whatever channel or timer you make, you also release or free.
#pragma once

#include "go.h"

// ---- Step 1: background.c ----

typedef struct {
    int *values;
    int count;
} List;

void sort_list(List *list); // Given. Slow.
void draw_window(void);     // Given. Slow, and does not use the list.

// Calls sort_list(list) and draw_window(), once each and at the same time. Returns as soon as both
// have finished. Several goroutines may call it at once, each with its own list.
void sort_and_draw(List *list);

// ---- Step 2: copier.c ----

typedef struct {
    int number;
    int image; // stands for many megabytes
} Page;

Page scan_page(int number); // Given. Slow. The page is in memory from the start of this call...
void print_page(Page page); // Given. Slow. ...until the end of this one.

// Scans pages 0 to count - 1 and prints them, both in that order and one page at a time. Scanning
// and printing go on at once. At most `limit` pages are in memory; `limit` is 2 or more. The
// scanner waits only while that many are, and the printer only while no page is ready. Returns as
// soon as the last page is printed. Two calls at once, for two copiers, do not affect each other.
void copy_pages(int count, int limit);

// ---- Step 3: readings.c ----
//
// The caller makes the channel, runs each side in a goroutine, and releases the channel afterwards.

typedef struct Sensor Sensor;

// Given. Waits for the next reading, which may be any int, and stores it. Returns false instead
// once the sensor has been switched off.
bool sensor_read(Sensor *sensor, int *reading);

// Sends each reading on `out` as soon as it has been read. Closes `out` when there are no more.
void send_readings(Sensor *sensor, chan(int) out);

typedef struct {
    int count;
    int64_t sum;
} Summary;

// Receives from `in` until it is closed and empty, and then at once returns the count and the sum
// of what it received. Other goroutines may be receiving from `in` too.
Summary summarize(chan(int) in);

// ---- Step 4: quotes.c ----
//
// The caller makes the channel and releases it. Other goroutines may be using it too.

// Sends the price if that can be done without waiting, and returns whether it was sent. The channel
// is not closed.
bool offer(chan(int) quotes, int price);

// Receives prices into prices[0], prices[1], ... and returns how many it received. It returns as
// soon as it has `wanted` of them, or the channel is closed and empty, or `timeout` has passed
// since the call. `timeout` is above 0. It blocks while it waits, and leaves no timer running.
int collect(chan(int) quotes, int *prices, int wanted, int64_t timeout);
