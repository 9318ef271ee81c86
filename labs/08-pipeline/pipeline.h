// Passing a stream of values through several goroutines, as a shell passes text through a pipe.
//
// These hold for every function here. It runs until its stream ends, so the caller gives it a
// goroutine. With nothing to do it blocks, and does not spin or poll. It returns only when no
// handler is running and its goroutines have nothing left to do, and it frees whatever it made. It
// releases no channel that it was given. Two calls share nothing. Its memory does not grow with the
// length of the stream.
#pragma once

#include "go.h"

typedef int Handler(int value); // any int is a valid value, and a valid result

// How many values may be inside n stages or n workers: taken from `in`, but not yet sent on `out`.
#define MOST_INSIDE(n) (4 * (n) + 4)

// ---- Step 1 ----

// Passes each value from `in` through handlers[0], then handlers[1], and so on, and sends the
// result on `out`. `count` is at least 1.
//
// A stage calls its handler on one value at a time, in order, so a handler may keep state without
// a lock. All the stages work at the same time, and each hands a result on as soon as the next is
// ready for it. At most MOST_INSIDE(count) values are inside. When `in` is closed and every result
// has been sent, it closes `out` and returns.
void pipeline(chan(int) in, chan(int) out, Handler *const handlers[], int count);

// A value that brings its own instructions.
typedef struct {
    int value;
    Handler *handler;
    chan(int) next; // belongs to whoever sent the item, and other items may name it too
} Item;

// For each item in turn, sends handler(value) on `next`. Returns when `items` is closed and empty.
// Several goroutines may run it on one channel, and then work at the same time. Each takes an item
// only when it has finished with the one before.
void serve_items(chan(Item) items);

// ---- Step 2 ----

// One stage with several workers: sends handler(value) on `out` for each value from `in`, in the
// order of `in`. The handler is safe to call from many goroutines at once.
//
// At most `workers` calls run at once, which is at least 1. While fewer than `workers` values are
// inside, the next one is started as soon as it comes. A result is offered as soon as it is ready
// and those before it have been sent. At most MOST_INSIDE(workers) values are inside, however slow
// one of them is. When `in` is closed and every result has been sent, it closes `out` and returns.
void fan_out(chan(int) in, chan(int) out, Handler *handler, int workers);

// ---- Step 3 ----

// Like pipeline, but it also ends when the caller closes `done`, even if nobody ever again receives
// from `out`, sends on `in` or closes `in`, and even if `in` and `out` are always ready. Values
// that are inside may then be dropped, but what is sent on `out` is always the first so many
// results, with no gap. Either way it closes `out` and returns. It never closes `in` or `done`.
void pipeline_until(chan(int) in, chan(int) out, Handler *const handlers[], int count,
                    chan(Token) done);
