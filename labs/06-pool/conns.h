// Step 4: a pool of connections, which are costly to open and are lent to one borrower at a time.
//
// Any number of goroutines may use a pool at once. Two pools share nothing. To wait, a caller
// blocks; it does not spin or poll.
#pragma once

#include "go.h"

typedef struct Conn Conn;         // the pool's user defines it; the pool never looks inside
typedef struct ConnPool ConnPool; // you define it

// Both functions are slow, and may be called from several goroutines at once. While one caller is
// in either, the others can still get, put, dial and hang up.
typedef struct {
    Conn *(*dial)(void *context); // nullptr if it fails
    void (*hang_up)(void *context, Conn *conn);
    void *context;
} Dialer;

// Makes a pool with no connections yet, and `limit` places for them, which is at least 1. A
// connection takes up a place from the start of its dial to the end of its hang_up.
ConnPool *conns_new(Dialer dialer, int limit);

// Lends an idle connection. If there is none, it dials one. If there is no place for that either,
// it waits until it can do one or the other. If its dial fails, it returns nullptr and does not
// retry.
Conn *conns_get(ConnPool *p);

// Takes back a borrowed connection, without waiting, and keeps it open for the next borrower.
void conns_put(ConnPool *p, Conn *conn);

// Takes back a borrowed connection that is broken, and hangs it up, which frees its place.
void conns_discard(ConnPool *p, Conn *conn);

// Hangs up the idle connections, and frees all that the pool made. Every borrowed connection must
// have been given back, and no other call may be under way.
void conns_free(ConnPool *p);
