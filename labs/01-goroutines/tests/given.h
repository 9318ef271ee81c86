// The tests' side of the functions that goroutines.h calls "Given". Set the fields before use.
#pragma once

#include "gomock.h"
#include "goroutines.h"

// Step 1.
extern struct MockScreen {
    int64_t sort_time, draw_time;
    Gauge sorts, draws;
} mock_screen;

// Step 2. The rules of order and memory are checked on each call, unless `limit` is 0.
extern struct MockCopier {
    int64_t (*scan_time)(int number);
    int64_t (*print_time)(int number);
    int count, limit;
    int scans_begun, scans_ended, prints_begun, prints_ended;
} mock_copier;

// Step 3.
struct Sensor {
    const int *readings;
    int count;
    int64_t interval;
    int next;
};
