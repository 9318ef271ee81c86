// The tests' side of the functions that wiki.h and text.h call "Given".
#pragma once

#include "gomock.h"
#include "wiki.h"

// ---- Step 1 ----

#define RENDER_TIME (10 * MILLISECOND)

static inline int html_of(int text) {
    return 1000 + text;
}

// ---- Step 2 ----

#define ANSWER_TIME (10 * MILLISECOND)

enum { MOST_REQUESTS = 100 };

// A client, whose requests are 0, 1, 2 and so on. Set the first four fields.
struct Conn {
    int requests;
    int takes;      // it has gone after this many writes, pings included; ALWAYS if it stays
    int64_t linger; // from its last request until conn_read returns false
    int64_t stall;  // how long its first write takes
    Task *serving;
    bool served; // serve has returned
    int read;    // used `atomically`
    int replies, pings;
    bool replied[MOST_REQUESTS];
};

extern Gauge mock_answers;

static inline int reply_to(int request) {
    return 1000 + request;
}

// ---- Step 3 ----

enum { KINDS = 8 }; // words whose numbers differ by a multiple of this are on the same pages

// Set the first two fields. The others are used `atomically`.
struct Library {
    int pages;
    int edition; // each has other text
    int calls;
    int held_call; // the call with this number, counting from 1, waits at the gate
    Gate gate;
};

int times_on_page(const Library *library, int page, int word); // count_word, but not counted

// ---- Step 4 ----

extern long mock_bytes_in_use; // used `atomically`
