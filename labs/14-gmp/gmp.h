// A scheduler of Gs (tasks), Ms (threads) and Ps (the right to run a G). A program has only one.
//
// A G runs in turns. An M that holds a P gives a G a turn by setting g->proc and calling g->run(g),
// and holds no lock meanwhile. A P has one turn under way at a time, and so has a G.
//
// An M with nothing to do sleeps: it does not spin or poll. It goes on as soon as it can.
#pragma once

#include <stdatomic.h>

#include "go.h"

constexpr int MAX_PROCS = 8;

// What a G wants when its turn is over.
typedef enum {
    WANT_EXIT,  // no more turns
    WANT_YIELD, // another turn: it goes to the back of the global queue
    WANT_PARK,  // another turn after gmp_ready (step 3)
} Want;

// The caller zeroes a G, sets `run`, and keeps it valid until gmp_stop has returned.
typedef struct G G;
struct G {
    Want (*run)(G *g);
    int proc;            // in a turn, the number of its P, from 0
    atomic_int state;    // yours, to use as you like (step 3)
    atomic_bool preempt; // asks it to end its turn (step 5)
    G *next;             // these two belong to gqueue.c
    bool queued;
};

// ---- Step 1 ----
//
// Each P has a local queue, and all share a global one. Both kinds are first in, first out. A P
// picks one G at a time, from its local queue or, if that is empty, from the global queue. While
// both hold Gs, the global queue gets at least one of any 61 of that P's picks in a row, and at
// most one of any 10.

// Starts a scheduler with 1 to MAX_PROCS Ps. It may be called again after gmp_stop, once every
// other call has returned too.
void gmp_start(int procs);

// Adds a new G to the global queue. Any thread may call it, and so may a G in its turn. Once
// gmp_stop has been called, only Gs do.
void gmp_submit(G *g);

// Adds a new G to the local queue of the parent's P. Only the parent calls it, in its turn.
void gmp_spawn(G *parent, G *child);

// Waits until every G has exited, those that are added meanwhile too. All Ps work on until then.
// Then it ends the scheduler's threads, and waits for them.
void gmp_stop(void);

// ---- Step 2 ----
//
// A P that finds its own queue and the global queue empty takes the older half, rounded up, of some
// other P's queue. It runs the oldest of those Gs, and keeps the rest in its own queue. So no P is
// ever left idle while a G waits in any queue.

// ---- Step 3 ----
//
// A G that has returned WANT_PARK is in no queue and holds no P or thread. It has not exited.

// Sees to it that g begins a turn after this call, unless it exits first. Any thread or G may call
// it, at any time after g has been added, and it does not wait for g. Which queue g joins is up to
// you. One turn may answer several calls, but no call earns g more than one.
void gmp_ready(G *g);

// ---- Step 4 ----

// A G calls this, at most once in a turn, when it is about to block its thread. Its P is at once
// free to run other Gs on another M, those in its local queue too. The G finishes the turn with no
// P, so it calls gmp_spawn no more, and g->proc is yours to change. What it returns counts as ever.
//
// An M that is left without a P sleeps until one needs it. Start a new M only if none is spare.
void gmp_syscall(G *g);

// ---- Step 5 ----

constexpr int64_t TIME_SLICE = 10 * MILLISECOND;

// Returns a G whose input has arrived, or nullptr if there are no more. It never blocks.
typedef G *NetPoll(void);

// Starts the monitor, a thread without a P. It is called at most once, just after gmp_start.
//
// g->preempt is false when a turn begins. It becomes true when that turn has held its P for at
// least TIME_SLICE, and at the latest for twice that. It is not set after gmp_syscall.
//
// Every G that `netpoll` has to give gets its gmp_ready within TIME_SLICE, however busy the Ps are.
//
// When every G has exited, the monitor may finish one more round, of up to TIME_SLICE. Then it
// sleeps until there is a new G. gmp_stop ends it, like the other threads.
void gmp_start_monitor(NetPoll *netpoll);
