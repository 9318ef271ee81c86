// Whether a lock, condition, semaphore or barrier has been initialised or destroyed.
//
// The record lives inside the object and is bound to its address. So whatever overwrites the object
// forgets it: a static initialiser, memset, or the pattern that fills each new local and each block
// from malloc. A copy of the object starts with no record.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t mark;
    uint32_t site; // of the latest init or destroy, as an offset into the program
} Lifetime;

// The words that reports use for one type of object.
typedef struct {
    const char *name, *init_function;
} ObjectType;

// Fails unless the object, which begins with its guard, may be used. Zeroed memory may be.
void lifetime_use(const void *object, Lifetime *lifetime, const ObjectType *type);

// For an init function: zeroes the object, and fails if that is the second time. An object from a
// static initialiser may be initialised once more, unless it is `busy`.
void lifetime_begin(void *object, size_t size, Lifetime *lifetime, bool busy,
                    const ObjectType *type, const void *site);

void lifetime_end(Lifetime *lifetime, const void *site);
