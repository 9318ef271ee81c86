// The tests' side of the functions that wiki.h and text.h call "Given".
#pragma once

#include "gomock.h"
#include "wiki.h"

// ---- Step 1 ----

constexpr int64_t RENDER_TIME = 10 * MILLISECOND;

static inline int html_of(int text) {
    return 1000 + text;
}

// ---- Step 2 ----

constexpr int64_t ANSWER_TIME = 10 * MILLISECOND;

constexpr int MOST_REQUESTS = 100;

// A client, whose requests are 0, 1, 2 and so on. Set the first four fields.
struct Conn {
    int requests;
    int takes;      // it has gone after this many writes, pings included; ALWAYS if it stays
    int64_t linger; // conn_read does not return false until it has been connected this long
    int64_t stall;  // how long its first write takes
    int64_t connected_at;
    Task *serving;
    bool served; // serve has returned
    int read;    // used `atomically`
    int calls_of_conn_read, replies, pings;
    bool replied[MOST_REQUESTS];
};

extern Gauge mock_answers;
extern int64_t mock_answer_time; // ANSWER_TIME, unless a test changes it

static inline int reply_to(int request) {
    return 1000 * request;
}

// ---- Step 3 ----

constexpr int KINDS = 8; // words whose numbers differ by a multiple of this are on the same pages

// Set the first three fields. The others are used `atomically`.
struct Library {
    int pages;
    int edition; // each has other text
    bool huge;   // its pages have a word up to two billion times
    int calls;
    int held_call; // the call with this number, counting from 1, waits at the gate
    Gate gate;
};

int times_on_page(const Library *library, int page, int word); // count_word, but not counted
