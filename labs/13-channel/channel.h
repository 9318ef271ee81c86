// A channel that carries any int, built from pthread mutexes and condition variables.
//
// Any number of threads may call these functions at once, channel_free excepted. A call that cannot
// go on sleeps: it does not spin or poll. It goes on as soon as it can. Which of several waiting
// threads goes first is up to you.
//
// Each value whose send returns true is received once, and no other value is. If one send returns
// before another is called, its value comes out first.
#pragma once

typedef struct Channel Channel; // you define it

// ---- Step 1, where the capacity is at least 1 and no channel is closed ----

Channel *channel_new(int capacity);

// Waits until the channel holds fewer than `capacity` values, adds this one and returns true.
bool channel_send(Channel *c, int value);

// Waits until there is a value, moves the oldest to *value and returns true.
bool channel_recv(Channel *c, int *value);

// Frees all of the channel's memory, whether or not it is empty. No other call may be under way.
void channel_free(Channel *c);

// ---- Step 2 ----
//
// The capacity may be 0. A send then returns true only when a receiver has taken its value.

// Says that no more will be sent. Every send that is waiting or comes later returns false, and its
// value is never received. Receivers still get what is in the buffer. After that, every receive
// that is waiting or comes later stores 0 and returns false. A second close does nothing.
void channel_close(Channel *c);

// ---- Step 3 ----

// Waits until channel_recv could return on a or on b, and does that on one of them. The other is
// left as it was. Returns 0 for a or 1 for b, and stores in *ok what channel_recv would return.
//
// Either channel may be nullptr, which is never ready, but not both. They may be the same channel,
// and then either index will do.
//
// Neither is favoured: in a hundred selects in a row that find both ready, each is chosen at times.
int channel_select(Channel *a, Channel *b, int *value, bool *ok);
