// The vocabulary that core/ shares with a scheduler, and Go's words for it. The grader reads these
// tables too, in model/codes.py.
#pragma once

#include <stdint.h>

#include "core/failure.h"

// What a goroutine is about to do at a scheduling point: X(constant, name in reports, access).
// Two operations that only READ an object give the same result in either order. A POLL is a READ
// that loops repeat while they wait.
#define OPERATIONS(X)                                                                              \
    X(OP_RESUME, "resume", READ)                                                                   \
    X(OP_YIELD, "yield", POLL)                                                                     \
    X(OP_NOW, "now", POLL)                                                                         \
    X(OP_SLEEP, "sleep", READ)                                                                     \
    X(OP_SEND, "send", WRITE)                                                                      \
    X(OP_RECV, "receive", WRITE)                                                                   \
    X(OP_SELECT, "select", WRITE)                                                                  \
    X(OP_CLOSE, "close", WRITE)                                                                    \
    X(OP_LEN, "len", POLL)                                                                         \
    X(OP_RETAIN, "retain", WRITE)                                                                  \
    X(OP_RELEASE, "release", WRITE)                                                                \
    X(OP_LOCK, "lock", WRITE)                                                                      \
    X(OP_RLOCK, "rlock", WRITE)                                                                    \
    X(OP_UNLOCK, "unlock", WRITE)                                                                  \
    X(OP_ADD, "add", WRITE)                                                                        \
    X(OP_DONE, "done", WRITE)                                                                      \
    X(OP_WAIT, "wait", WRITE)                                                                      \
    X(OP_SIGNAL, "signal", WRITE)                                                                  \
    X(OP_ONCE, "once", WRITE)                                                                      \
    X(OP_TIMER, "timer", WRITE)                                                                    \
    X(OP_LOAD, "load", POLL)                                                                       \
    X(OP_STORE, "store", WRITE)                                                                    \
    X(OP_READ, "read", READ)                                                                       \
    X(OP_WRITE, "write", WRITE)                                                                    \
    X(OP_CALL, "call", WRITE)                                                                      \
    X(OP_MOCK, "mock", WRITE)                                                                      \
    X(OP_EXIT, "exit", WRITE)                                                                      \
    X(OP_FENCE, "fence", WRITE)

// X(constant, Go's name, the name in a pthreads program if that is another).
#define WAIT_REASONS(X)                                                                            \
    X(WAIT_SEND, "chan send", nullptr)                                                             \
    X(WAIT_SEND_NIL, "chan send (nil chan)", nullptr)                                              \
    X(WAIT_RECV, "chan receive", nullptr)                                                          \
    X(WAIT_RECV_NIL, "chan receive (nil chan)", nullptr)                                           \
    X(WAIT_SELECT, "select", nullptr)                                                              \
    X(WAIT_NO_CASES, "select (no cases)", nullptr)                                                 \
    X(WAIT_SLEEP, "sleep", nullptr)                                                                \
    X(WAIT_IO, "IO wait", nullptr)                                                                 \
    X(WAIT_MUTEX, "sync.Mutex.Lock", "mutex lock")                                                 \
    X(WAIT_WRITER, "sync.RWMutex.Lock", "rwlock write lock")                                       \
    X(WAIT_READER, "sync.RWMutex.RLock", "rwlock read lock")                                       \
    X(WAIT_COND, "sync.Cond.Wait", "condition wait")                                               \
    X(WAIT_GROUP, "sync.WaitGroup.Wait", nullptr)                                                  \
    X(WAIT_ONCE, "sync.Once.Do", "once")                                                           \
    X(WAIT_JOIN, "join", nullptr)                                                                  \
    X(WAIT_SEMAPHORE, "semacquire", "semaphore wait")                                              \
    X(WAIT_BARRIER, "barrier", nullptr)                                                            \
    X(WAIT_GATE, "held by the test", nullptr)                                                      \
    X(WAIT_SPINNING, "spinning", nullptr)                                                          \
    X(WAIT_OTHERS, "wait_blocked", nullptr)

// What came of an operation. The value of NOTE_SENT is the address of what was sent.
#define NOTES(X)                                                                                   \
    X(NOTE_LOCKED, "locked")                                                                       \
    X(NOTE_RLOCKED, "rlocked")                                                                     \
    X(NOTE_UNLOCKED, "unlocked")                                                                   \
    X(NOTE_SENT, "sent")                                                                           \
    X(NOTE_RECEIVED, "received")                                                                   \
    X(NOTE_DRAINED, "drained")                                                                     \
    X(NOTE_REFUSED, "refused")                                                                     \
    X(NOTE_SEVERAL_READY, "several-ready")                                                         \
    X(NOTE_COUNT, "count")                                                                         \
    X(NOTE_SPURIOUS, "spurious")                                                                   \
    X(NOTE_WEAK_FAILURE, "weak-failure")                                                           \
    X(NOTE_SAW_STORE, "saw-store")                                                                 \
    X(NOTE_MISSED_STORE, "missed-store")                                                           \
    X(NOTE_OVERWRITTEN, "overwritten")                                                             \
    X(NOTE_TIMED_OUT, "timed-out")

// The journal's other entries. An ACCESS is one to memory that the schedule races on.
#define EVENTS(X)                                                                                  \
    X(EVENT_GO, "go")                                                                              \
    X(EVENT_END, "end")                                                                            \
    X(EVENT_PARK, "park")                                                                          \
    X(EVENT_WAKE, "wake")                                                                          \
    X(EVENT_FIRE, "fire")                                                                          \
    X(EVENT_STALL, "stall")                                                                        \
    X(EVENT_CHOOSE, "choose")                                                                      \
    X(EVENT_MAIN_RETURNED, "main-returned")                                                        \
    X(EVENT_READ_ACCESS, "racy-read")                                                              \
    X(EVENT_WRITE_ACCESS, "racy-write")

#define OBJECT_KINDS(X)                                                                            \
    X(OBJECT_VARIABLE, "variable")                                                                 \
    X(OBJECT_CHANNEL, "channel")                                                                   \
    X(OBJECT_TIMER, "timer")

typedef enum { EVENTS(AS_CONSTANT) } JournalEvent;
typedef enum { OBJECT_KINDS(AS_CONSTANT) } ObjectKind;
typedef enum { OPERATIONS(AS_CONSTANT) } Op;
typedef enum { WAIT_REASONS(AS_CONSTANT) } WaitReason;
typedef enum { NOTES(AS_CONSTANT) } Note;
typedef enum { ACCESS_READ, ACCESS_POLL, ACCESS_WRITE } OpAccess;

extern const char *const op_names[], *const wait_names[], *const note_names[];
extern const char *const event_names[], *const object_kind_names[];
extern const uint8_t op_access[];

// Given one of wait_names or any other state, returns its name in a pthreads program.
const char *thread_state_name(const char *state);

static inline bool is_lock_wait(WaitReason reason) {
    return reason == WAIT_MUTEX || reason == WAIT_WRITER || reason == WAIT_READER;
}

// Decisions that the language leaves open. From CHOICE_SPURIOUS on, 0 is what usually happens.
typedef enum {
    CHOICE_SELECT,
    CHOICE_WAITER,
    CHOICE_TEST,
    CHOICE_ORDER, // of rivals for a lock, or of a sleep's end and a change at the same instant
    CHOICE_CLOCK, // where in a second the clock starts
    CHOICE_SPURIOUS,
    CHOICE_STALL,
    CHOICE_MEMORY, // the store that an atomic operation reads or follows
} Choice;

// How a step uses an object. Two READs commute, and so do two TALLYs. No other pair does.
typedef enum { TOUCH_READ, TOUCH_TALLY, TOUCH_WRITE, TOUCH_LOCK, TOUCH_UNLOCK } TouchMode;

typedef enum { MADE_BY_MALLOC, MADE_CHANNEL, MADE_TIMER, MADE_INTERNALLY } Made;

#define NEVER INT64_MAX

// The bytes that checked builds put in new locals and in memory from malloc.
#define UNSET_BYTE 0xAA
#define UNSET_WORD 0xAAAAAAAAU
#define UNSET_POINTER 0xAAAAAAAAAAAAAAAAU
