// A thread_local variable under -femulated-tls. The compiler makes this record, and reaches the
// variable by passing it to __emutls_get_address, which each scheduler defines.
#pragma once

#include <stddef.h>
#include <string.h>

typedef struct {
    size_t size, alignment;
    void *unused;
    const void *initial; // nullptr for zeros
} Variable;

static inline size_t variable_alignment(const Variable *variable) {
    return variable->alignment < 16 ? 16 : variable->alignment;
}

// Gives a goroutine's new copy its first value, and returns it.
static inline void *variable_initialise(const Variable *variable, void *copy) {
    return variable->initial ? memcpy(copy, variable->initial, variable->size)
                             : memset(copy, 0, variable->size);
}
