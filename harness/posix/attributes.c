// Attribute objects. The C library's own functions set and read them, and a destroyed one is filled
// with a pattern that no init leaves.
#include <string.h>

#include "posix/posix.h"

constexpr int DESTROYED_BYTE = 0xDD;
constexpr unsigned DESTROYED_WORD = 0xDDDDDDDD;

void attributes_check(const void *attributes, const ObjectType *type) {
    if (attributes && *(const unsigned *)attributes == UNSET_WORD)
        sched_fail(failure_unset_posix_object(type->name, type->init_function));
    if (attributes && *(const unsigned *)attributes == DESTROYED_WORD)
        sched_fail(failure_destroyed_object(type->name));
}

#define ATTRIBUTES(constant, prefix)                                                               \
    const ObjectType constant = {#prefix "_t", #prefix "_init"};                                   \
    EXPORT int WRAP(prefix##_destroy)(prefix##_t * attributes) {                                   \
        attributes_check(attributes, &(constant));                                                 \
        int error = prefix##_destroy(attributes);                                                  \
        memset(attributes, DESTROYED_BYTE, sizeof *attributes);                                    \
        return error;                                                                              \
    }

ATTRIBUTES(THREAD_ATTRIBUTES, pthread_attr)
ATTRIBUTES(MUTEX_ATTRIBUTES, pthread_mutexattr)
ATTRIBUTES(CONDITION_ATTRIBUTES, pthread_condattr)
ATTRIBUTES(RWLOCK_ATTRIBUTES, pthread_rwlockattr)
ATTRIBUTES(BARRIER_ATTRIBUTES, pthread_barrierattr)
