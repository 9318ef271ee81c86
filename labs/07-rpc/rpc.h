// Calling a function in another goroutine, and getting its result back.
#pragma once

#include "go.h"

// Arguments travel by value, so a request points at nothing in its caller's stack.
typedef struct {
    int a, b;
} Args;

typedef int Function(Args args); // any int is a valid result

// ---- Step 1: the two ends of a request ----
//
// Each end waits for the other for as long as it takes. It blocks: it does not spin or poll.

typedef struct {
    Function *f;
    Args args;
    // Gets exactly one value, f(args). It may or may not have a buffer. It belongs to the caller,
    // who keeps it until that value has come: the server neither closes nor releases it.
    chan(int) reply;
} Request;

// Runs the requests' functions one at a time, in the order received, and answers each. Returns
// when `requests` is closed and all are answered.
void serve(chan(Request) requests);

// Asks whoever receives from `requests` for f(args), waits, and returns the answer. Any number of
// goroutines may call at once, and the answers may come in any order. Frees whatever it makes.
int call(chan(Request) requests, Function *f, Args args);

// ---- Steps 2 and 3: a server with several handlers ----
//
// Functions run in the server's goroutines, at most `handlers` at once. A call waits only while all
// the handlers are busy, and then in no particular order. However many calls wait, the server has
// at most handlers + 1 goroutines that are working or waiting, and none of them spins or polls.
// Any number of goroutines may call at once. Two servers share nothing.

typedef struct Server Server; // you define it

typedef enum {
    RPC_OK,        // the function ran once, and *result is what it returned
    RPC_STOPPED,   // the function did not run, and never will; *result is untouched
    RPC_TIMED_OUT, // the function may have been started; *result is untouched, now and later
} RpcStatus;

// `handlers` is at least 1.
Server *server_start(int handlers);

// Has a handler run f(args), and waits for the result for as long as it takes.
RpcStatus server_call(Server *s, Function *f, Args args, int *result);

// Stops the server, and returns when no function is running. A call whose function has started
// still gets its result. Calls that are waiting for a handler, and all later ones, return
// RPC_STOPPED at once. It is called once for each server, and calls may be under way.
void server_stop(Server *s);

// Frees all that is left of the server. server_stop and every call must have returned.
void server_free(Server *s);

// ---- Step 3 ----

// Like server_call, but returns RPC_TIMED_OUT once `timeout`, which is above 0, has passed since it
// was called. If no handler had taken the call by then, none ever will. If one had, it finishes the
// function and is then free for other calls. When two outcomes fall due at the same instant, either
// is right. No timer runs on after the call returns, and no memory is lost. A server's memory does
// not grow with the number of calls, of either kind, that are over.
RpcStatus server_call_within(Server *s, Function *f, Args args, int64_t timeout, int *result);
