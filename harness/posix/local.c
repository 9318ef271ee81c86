// Values that each thread has for itself: pthread keys, and thread_local variables, which programs
// are compiled to reach through a call (-femulated-tls).
#include <errno.h>
#include <limits.h>

#include "arch/emutls.h"
#include "posix/posix.h"
#include "sim/heap.h"

typedef struct Private {
    const void *owner; // a Key, a function, or the compiler's record of a variable
    void *value;
    struct Private *next;
} Private;

// Each is new memory, so a key that takes a deleted one's number has none of its values.
typedef struct {
    void (*destructor)(void *);
} Key;

static Key *keys[PTHREAD_KEYS_MAX]; // nullptr once deleted
static unsigned key_count;

static Private *private_for(const void *owner) {
    Private **link = &sim.current->privates;
    while (*link && (*link)->owner != owner)
        link = &(*link)->next;
    if (!*link) {
        *link = heap_alloc_zeroed(sizeof **link);
        (*link)->owner = owner;
    }
    return *link;
}

EXPORT void *WRAP(__emutls_get_address)(const Variable *variable) {
    Private *own = private_for(variable);
    if (!own->value) {
        void *copy =
            heap_alloc(variable->size, variable_alignment(variable), MADE_INTERNALLY, nullptr);
        own->value = variable_initialise(variable, copy);
    }
    return own->value;
}

void *thread_storage(const void *owner, size_t size) {
    Private *own = private_for(owner);
    if (!own->value)
        own->value = heap_alloc_zeroed(size);
    return own->value;
}

static void forget_keys(void) {
    key_count = 0;
}

int key_create(pthread_key_t *key, void (*destructor)(void *)) {
    pthread_key_t unused = 0;
    while (unused < key_count && keys[unused])
        unused++;
    if (unused == PTHREAD_KEYS_MAX)
        return EAGAIN;
    sim_at_end(forget_keys);
    keys[unused] = heap_alloc_zeroed(sizeof(Key));
    keys[unused]->destructor = destructor;
    key_count += unused == key_count;
    *key = unused;
    return 0;
}

static bool is_key(pthread_key_t key) {
    return key < key_count && keys[key];
}

int key_delete(pthread_key_t key) {
    if (!is_key(key))
        return EINVAL;
    keys[key] = nullptr;
    return 0;
}

void *key_get(pthread_key_t key) {
    return is_key(key) ? private_for(keys[key])->value : nullptr;
}

int key_set(pthread_key_t key, const void *value) {
    if (!is_key(key))
        return EINVAL;
    private_for(keys[key])->value = (void *)value;
    return 0;
}

void keys_run_destructors(void) {
    for (int round = 0; sim.current->privates && round < PTHREAD_DESTRUCTOR_ITERATIONS; round++) {
        for (pthread_key_t key = 0; key < key_count; key++) {
            void *value = keys[key] && keys[key]->destructor ? key_get(key) : nullptr;
            if (value && key_set(key, nullptr) == 0)
                keys[key]->destructor(value);
        }
    }
}

EXPORT int WRAP(pthread_key_create)(pthread_key_t *key, void (*destructor)(void *)) {
    return key_create(key, destructor);
}

EXPORT int WRAP(pthread_key_delete)(pthread_key_t key) {
    return key_delete(key);
}

EXPORT void *WRAP(pthread_getspecific)(pthread_key_t key) {
    return key_get(key);
}

EXPORT int WRAP(pthread_setspecific)(pthread_key_t key, const void *value) {
    return key_set(key, value);
}
