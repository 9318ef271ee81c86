// What the files of this folder share. Each defines library functions under WRAP, and a program is
// linked to those in place of the C library's.
#pragma once

#include <pthread.h>
#include <time.h>

#include "core/sync.h"
#include "posix/lifetime.h"
#include "sim/outcome.h"

constexpr int COST_OF_OPENING = 200; // a file or a mapping, for sim_charge

// The virtual time that a timespec on that clock stands for. Returns false if it is not valid.
bool posix_deadline(clockid_t clock, const struct timespec *time, int64_t *deadline);

// These take the program's call site, so that pthreads and C11 threads can share them. They return
// 0 or an errno value.
int thread_create(pthread_t *id, bool detached, size_t stack_size, void *(*fn)(void *),
                  void *argument, const void *site);
int thread_join(pthread_t id, void **result, const void *site);
int thread_detach(pthread_t id, const void *site);
pthread_t thread_self(void);
[[noreturn]] void thread_exit(void *result);

void lock_init(pthread_mutex_t *mutex, int kind, const void *site);
int lock_destroy(pthread_mutex_t *mutex, const void *site);
int lock_acquire(pthread_mutex_t *mutex, int64_t deadline, const void *site);
int lock_release(pthread_mutex_t *mutex, const void *site);

void condition_init(pthread_cond_t *cond, clockid_t clock, const void *site);
int condition_destroy(pthread_cond_t *cond, const void *site);
int condition_wait(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline,
                   const void *site);
int condition_wake(pthread_cond_t *cond, bool all, const void *site);

void once_call(pthread_once_t *once, void (*fn)(void), const void *site);

int key_create(pthread_key_t *key, void (*destructor)(void *));
int key_delete(pthread_key_t key);
void *key_get(pthread_key_t key);
int key_set(pthread_key_t key, const void *value);
void keys_run_destructors(void);

// Memory that the current thread has for `owner`, zeroed at first.
void *thread_storage(const void *owner, size_t size);

// Puts back what the C library keeps for a program's main. `has_input` says that stdin is a file.
void process_begin(bool has_input);

// The program's destructors, which run after its atexit functions.
typedef void (*ExitFunction)(void);
extern const ExitFunction *process_destructors, *process_destructors_end;

// The main thread may end before the others, and the last of them then does what exit does.
void process_thread_ends(void);

// Runs atexit functions and ends the schedule as exit(status) would.
[[noreturn]] void process_exit(int status, const void *site);

// The main goroutine's last act, with what main returned.
void process_main_returned(int status);

// A scheduling point before a read from the stream, or from a descriptor if it is nullptr.
void stream_about_to_read(FILE *stream, const void *site);

// Fails if the attributes, which may be nullptr, were never initialised or have been destroyed.
void attributes_check(const void *attributes, const ObjectType *type);
extern const ObjectType THREAD_ATTRIBUTES, MUTEX_ATTRIBUTES, CONDITION_ATTRIBUTES,
    RWLOCK_ATTRIBUTES, BARRIER_ATTRIBUTES;

// Stores a library function's result, as a write by the program at the function's call.
#define STORE_RESULT(pointer, value)                                                               \
    do {                                                                                           \
        typeof(*(pointer)) stored = (value);                                                       \
        sim_access(pointer, sizeof stored, true, CALLER);                                          \
        *(pointer) = stored;                                                                       \
    } while (0)
