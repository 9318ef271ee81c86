// Step 4: `go`, with a limit on how many functions run at once.
#pragma once

#include "go.h"

// A limiter has `limit` slots, and each function that it runs holds one until it returns. It has a
// goroutine for each running function and no others, and shares nothing with another limiter.
// A call that has to wait blocks. It does not spin or poll.
//
// Any number of goroutines may start functions at once, and so may the functions themselves. While
// a limiter_wait or limiter_free is under way, only the functions themselves may.
typedef struct Limiter Limiter; // you define it

typedef void Work(void *argument);

// `limit` is at least 1.
Limiter *limiter_new(int limit);

// Blocks until a slot is free, starts work(argument) in a goroutine, and returns without waiting
// for it to finish.
void limiter_go(Limiter *l, Work *work, void *argument);

// If a slot is free, does the same and returns true. If not, returns false at once, and work is
// never called.
bool limiter_try_go(Limiter *l, Work *work, void *argument);

// Blocks until every function has returned, those that were started meanwhile too. All the slots
// are then free, and the limiter may be used again. Waiting takes no slot, and several goroutines
// may wait at once.
void limiter_wait(Limiter *l);

// Waits as limiter_wait does, and frees the limiter. Nobody else may be waiting.
void limiter_free(Limiter *l);
