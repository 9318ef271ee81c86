// The vocabulary that core/ shares with a scheduler, and Go's words for it.
#pragma once

#include <stdint.h>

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
    X(OP_EXIT, "exit", WRITE)

#define WAIT_REASONS(X)                                                                            \
    X(WAIT_SEND, "chan send")                                                                      \
    X(WAIT_SEND_NIL, "chan send (nil chan)")                                                       \
    X(WAIT_RECV, "chan receive")                                                                   \
    X(WAIT_RECV_NIL, "chan receive (nil chan)")                                                    \
    X(WAIT_SELECT, "select")                                                                       \
    X(WAIT_NO_CASES, "select (no cases)")                                                          \
    X(WAIT_SLEEP, "sleep")                                                                         \
    X(WAIT_IO, "IO wait")                                                                          \
    X(WAIT_MUTEX, "sync.Mutex.Lock")                                                               \
    X(WAIT_WRITER, "sync.RWMutex.Lock")                                                            \
    X(WAIT_READER, "sync.RWMutex.RLock")                                                           \
    X(WAIT_COND, "sync.Cond.Wait")                                                                 \
    X(WAIT_GROUP, "sync.WaitGroup.Wait")                                                           \
    X(WAIT_ONCE, "sync.Once.Do")                                                                   \
    X(WAIT_JOIN, "join")                                                                           \
    X(WAIT_SEMAPHORE, "semacquire")                                                                \
    X(WAIT_BARRIER, "barrier")                                                                     \
    X(WAIT_GATE, "held by the test")                                                               \
    X(WAIT_OTHERS, "wait_blocked")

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
    X(NOTE_TIMED_OUT, "timed-out")

#define AS_CONSTANT(constant, ...) constant,
typedef enum { OPERATIONS(AS_CONSTANT) } Op;
typedef enum { WAIT_REASONS(AS_CONSTANT) } WaitReason;
typedef enum { NOTES(AS_CONSTANT) } Note;
typedef enum { ACCESS_READ, ACCESS_POLL, ACCESS_WRITE } OpAccess;

extern const char *const op_names[], *const wait_names[], *const note_names[];
extern const uint8_t op_access[];

// Ways in which a program can break the rules.
typedef enum {
    FAULT_PANIC,  // Go would panic
    FAULT_FATAL,  // Go would stop with a fatal error
    FAULT_MEMORY, // impossible in Go: an object is used before it is set up or after it is freed
} Fault;

// Decisions that the language leaves open.
typedef enum { CHOICE_SELECT, CHOICE_WAITER, CHOICE_SPURIOUS, CHOICE_TEST } Choice;

typedef enum { MADE_BY_MALLOC, MADE_CHANNEL, MADE_TIMER, MADE_INTERNALLY } Made;

#define NEVER INT64_MAX

// The bytes that checked builds put in new locals and in memory from malloc.
#define UNSET_BYTE 0xAA
#define UNSET_WORD 0xAAAAAAAAU
#define UNSET_POINTER 0xAAAAAAAAAAAAAAAAU
