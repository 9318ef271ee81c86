// A failure as a code with typed arguments. core/failures.def lists them, with their messages.
#pragma once

#include <stdint.h>
#include <stdio.h>

#define VERDICTS(X)                                                                                \
    X(VERDICT_PASS, "pass")                                                                        \
    X(VERDICT_FORBIDDEN, "forbidden")                                                              \
    X(VERDICT_WRONG, "wrong")                                                                      \
    X(VERDICT_RACE, "race")                                                                        \
    X(VERDICT_DEADLOCK, "deadlock")                                                                \
    X(VERDICT_LEAK, "leak")                                                                        \
    X(VERDICT_LIVELOCK, "livelock")                                                                \
    X(VERDICT_PANIC, "panic")                                                                      \
    X(VERDICT_MEMORY, "memory")                                                                    \
    X(VERDICT_CRASH, "crash")                                                                      \
    X(VERDICT_LIMIT, "limit")                                                                      \
    X(VERDICT_INTERRUPTED, "interrupted")

// The other places that a failure can involve: X(constant, what happened, the word before the
// place). The first five are the accesses of a race.
#define MENTIONS(X)                                                                                \
    X(MENTION_READ, "read", "")                                                                    \
    X(MENTION_WRITE, "write", "")                                                                  \
    X(MENTION_SEND, "send", "")                                                                    \
    X(MENTION_CLOSE, "close", "")                                                                  \
    X(MENTION_FREE, "free", "")                                                                    \
    X(MENTION_MADE, "it was made", "at")                                                           \
    X(MENTION_ALLOCATED, "it was allocated", "at")                                                 \
    X(MENTION_STARTED, "it was started", "at")                                                     \
    X(MENTION_INITIALISED, "it was first initialised", "at")                                       \
    X(MENTION_DESTROYED, "it was destroyed", "at")                                                 \
    X(MENTION_CLOSED, "it was closed", "at")                                                       \
    X(MENTION_FIRST_CLOSED, "it was first closed", "at")                                           \
    X(MENTION_FREED, "it was freed", "at")                                                         \
    X(MENTION_RELEASED, "its last reference was released", "at")                                   \
    X(MENTION_DECLARED, "it belongs", "to")                                                        \
    X(MENTION_LOCAL, "it is a local variable", "of")

#define AS_CONSTANT(constant, ...) constant,
typedef enum { VERDICTS(AS_CONSTANT) } Verdict;
typedef enum { MENTIONS(AS_CONSTANT) } MentionCode;

typedef enum {
#define FAILURE(code, ...) FAILURE_##code,
#include "core/failures.def"
#undef FAILURE
} FailureCode;

constexpr int MAX_ARGUMENTS = 4;

typedef union {
    int64_t number; // or a flag
    const char *text;
} Argument;

typedef struct {
    FailureCode code;
    Argument arguments[MAX_ARGUMENTS];
} Failure;

typedef enum { ARGUMENT_Number, ARGUMENT_Flag, ARGUMENT_Text } ArgumentType;

typedef struct {
    ArgumentType type;
    const char *name; // nullptr after the last
} Parameter;

// A row of core/failures.def.
typedef struct {
    const char *code;
    Verdict verdict;
    const char *kind, *message;
    Parameter parameters[MAX_ARGUMENTS + 1];
} FailureInfo;

typedef struct {
    const char *code, *what, *preposition;
} MentionInfo;

extern const FailureInfo failure_table[];
extern const MentionInfo mention_table[];
extern const char *const verdict_names[];

// Prints the failure's message. `threads` says to speak of threads, and not of goroutines.
void failure_print(FILE *out, const Failure *failure, bool threads);

// EACH_ARGUMENT(f, (a, b), (c, d)) becomes f(a, b), f(c, d).
#define EACH_ARGUMENT(f, ...) __VA_OPT__(EACH_OF_4(f, __VA_ARGS__))
#define EACH_OF_4(f, first, ...) f first __VA_OPT__(, EACH_OF_3(f, __VA_ARGS__))
#define EACH_OF_3(f, first, ...) f first __VA_OPT__(, EACH_OF_2(f, __VA_ARGS__))
#define EACH_OF_2(f, first, ...) f first __VA_OPT__(, f __VA_ARGS__)

#define C_TYPE_Number int64_t
#define C_TYPE_Flag bool
#define C_TYPE_Text const char *
#define AS_PARAMETER(type, name) C_TYPE_##type name

// Each row's function, such as Failure failure_too_many_files(int64_t most).
#define FAILURE(code, verdict, kind, message, ...)                                                 \
    [[gnu::cold]] Failure failure_##code(EACH_ARGUMENT(AS_PARAMETER, __VA_ARGS__));
#include "core/failures.def"
#undef FAILURE
