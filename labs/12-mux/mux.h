// Steps 1 and 2: a multiplexer, which lets many goroutines make calls over one link.
#pragma once

#include "link.h"

typedef struct Mux Mux; // you define it

typedef enum { MUX_OK, MUX_DUPLICATE_TAG, MUX_TIMEOUT, MUX_CLOSED } MuxResult;

// From now until mux_free, only the mux uses the link. Whoever waits in a mux blocks: nobody
// spins or polls.
Mux *mux_new(Link link);

// Sends the request once, waits for the message with the same tag, stores it in *reply and returns
// MUX_OK. Any number of goroutines may call at once. No call waits for another's reply, and a send
// that is stuck keeps no other call from its reply. When a call has returned, its tag is free, and
// *request and *reply are the caller's again.
//
// In step 1 nothing goes wrong, and you may ignore the timeout. From step 2 on, it may return:
// - MUX_DUPLICATE_TAG, at once, if a call with this tag is under way. Nothing is sent, and the
//   other call is not disturbed.
// - MUX_TIMEOUT, when `timeout` (above 0) has passed since the call began, even if the link has yet
//   to take the request. The request may or may not still be sent.
// - MUX_CLOSED, as soon as the mux is down, or at once if it was already. It goes down for good
//   when mux_shutdown is called, or when the link's send or recv returns false. But a reply that
//   arrived before recv returned false still reaches its caller.
// A message that no call is waiting for is dropped. If a reply falls on the same instant as a
// timeout, a shutdown or a failed send, the call may report either. So may a call whose tag is in
// use when the mux is down. While the link takes requests, a mux's memory does not grow with the
// number of calls that have returned, or of messages dropped.
MuxResult mux_call(Mux *m, const Message *request, Message *reply, int64_t timeout);

// Step 2. Takes the mux down and closes the link. Any goroutine may call it, at any time before
// mux_free, any number of times.
void mux_shutdown(Mux *m);

// Closes the link, ends the mux's goroutines and frees it. When it returns, the mux has finished
// with the link, which the caller may then free. No mux_call or mux_shutdown may be under way.
void mux_free(Mux *m);
