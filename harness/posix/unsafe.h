// How the functions that are not thread-safe are wrapped: see sim/hidden_state.h.
#pragma once

#include <string.h>

#include "posix/posix.h"
#include "sim/hidden_state.h"

// Evaluates a call of the library unseen by the race detector, which cannot see the library's
// locks.
#define UNWATCHED(call)                                                                            \
    ({                                                                                             \
        race_look_away();                                                                          \
        auto unwatched = (call);                                                                   \
        race_look_back();                                                                          \
        unwatched;                                                                                 \
    })

// The sizes of the library's storage that a result points to.
#define TEXT(result) ((result) ? strlen(result) + 1 : 0)
#define RECORD(result) sizeof *(result)

// Wraps a function that returns a value. `state` is evaluated once, and may arrange for a reset.
#define UNSAFE(state, alternative, type, name, parameters, call)                                   \
    EXPORT type WRAP(name) parameters {                                                            \
        hidden_state_access(state, true, #name, alternative, CALLER);                              \
        return UNWATCHED(call);                                                                    \
    }

#define UNSAFE_VOID(state, alternative, name, parameters, call)                                    \
    EXPORT void WRAP(name) parameters {                                                            \
        hidden_state_access(state, true, #name, alternative, CALLER);                              \
        race_look_away();                                                                          \
        call;                                                                                      \
        race_look_back();                                                                          \
    }

// Wraps a function that returns a pointer to the library's storage, of the kind TEXT or RECORD.
#define UNSAFE_RESULT(state, alternative, type, kind, name, parameters, call)                      \
    EXPORT type *WRAP(name) parameters {                                                           \
        HiddenState *used = (state);                                                               \
        hidden_state_access(used, true, #name, alternative, CALLER);                               \
        type *result = UNWATCHED(call);                                                            \
        hidden_state_result(used, result, UNWATCHED(kind(result)), CALLER);                        \
        return result;                                                                             \
    }

// A state that only this one function uses.
#define OWN_STATE                                                                                  \
    ({                                                                                             \
        static HiddenState own;                                                                    \
        &own;                                                                                      \
    })

// Returns the state, having arranged for `reset` to be called at the end of the schedule.
static inline HiddenState *reset_by(void (*reset)(void), HiddenState *state) {
    sim_at_end(reset);
    return state;
}
