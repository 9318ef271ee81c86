// State that the C library keeps between calls, as memory that the race detector watches.
//
// The library is not instrumented, so a call counts as one access to a HiddenState. A function that
// returns a pointer into the library's own storage also writes that, which is how a later read of
// the result by the program can race with another thread's call.
#pragma once

#include <stddef.h>

typedef struct HiddenState {
    const char *function;    // the latest to be called
    const char *alternative; // its thread-safe twin, or nullptr
    const void *result;
    size_t result_size;
    struct HiddenState *next; // among those that have ever been used
    bool listed;
} HiddenState;

void hidden_state_access(HiddenState *state, bool write, const char *function,
                         const char *alternative, const void *site);

// The call has filled in `result`, which may be nullptr.
void hidden_state_result(HiddenState *state, const void *result, size_t size, const void *site);

// Returns the state that this address belongs to, or nullptr.
const HiddenState *hidden_state_at(const void *address);
