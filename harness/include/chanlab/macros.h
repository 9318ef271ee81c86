// What the macros of go.h expand to, and the private layouts of its types. Include go.h instead.
//
// A chan(T) is a pointer to the runtime's channel, dressed as a pointer to a function that returns
// T *. It is never called: the disguise only lets __typeof__ recover T.
//
// Programs in older dialects include this too, so it uses nothing that only C23 has.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// In strict C99 the C library defines this as a macro, which cannot stand inside an expression.
#undef _Static_assert

// Short names link as prefixed symbols, so that they cannot collide with a library's.
#define CHANLAB_NAME(name) __asm__("chanlab_" #name)

struct chanlab_chan;
struct chanlab_waiter;

struct chanlab_mutex {
    unsigned guard, state;
    struct chanlab_waiter *waiters;
};

struct chanlab_rwmutex {
    unsigned guard;
    int holders; // readers, or -1 for a writer
    struct chanlab_waiter *readers, *writers;
};

struct chanlab_waitgroup {
    unsigned guard;
    int count;
    struct chanlab_waiter *waiters;
};

struct chanlab_cond {
    unsigned guard;
    int count; // of waiters
    struct chanlab_waiter *waiters;
};

struct chanlab_once {
    unsigned guard, state;
    struct chanlab_waiter *waiters;
};

struct chanlab_case {
    struct chanlab_chan *channel;
    void *element; // NULL in a send whose value is in `small`
    int kind;
    union {
        bool *ok;
        unsigned char small[32]; // so that a case made in a loop keeps its own value
    };
};

struct chanlab_deferred {
    void (*fn)(void *);
    void *argument;
};

#pragma GCC visibility push(default)
void chanlab_go(void (*fn)(void *), void *argument);
void chanlab_go_copy(void (*fn)(void *), const void *value, size_t size);
void chanlab_run_deferred(struct chanlab_deferred *deferred);
void chanlab_once_do(struct chanlab_once *once, void (*fn)(void *), void *argument);
struct chanlab_chan *chanlab_chan_make(size_t element_size, long capacity);
void chanlab_chan_send(struct chanlab_chan *c, const void *value);
bool chanlab_chan_recv(struct chanlab_chan *c, void *into);
struct chanlab_case chanlab_on_send(struct chanlab_chan *c, void *value, size_t size);
struct chanlab_case chanlab_on_recv(struct chanlab_chan *c, void *into, bool *ok);
struct chanlab_case chanlab_on_default(void);
#pragma GCC visibility pop

#define CHANLAB_JOIN_(a, b) a##b
#define CHANLAB_JOIN(a, b) CHANLAB_JOIN_(a, b)

// A compile-time check that can stand inside an expression.
#define CHANLAB_REQUIRE(condition, message)                                                        \
    ((void)sizeof(struct {                                                                         \
        _Static_assert(condition, message);                                                        \
        char unused;                                                                               \
    }))

// nullptr has a type of its own. This turns it into NULL, and leaves any other value as it is.
#if __STDC_VERSION__ >= 202311L
#define CHANLAB_PLAIN(value) _Generic((value), __typeof__(nullptr): (void *)0, default: (value))
#else
#define CHANLAB_PLAIN(value) (value)
#endif

// A null pointer has no element type to check, so it counts as the nil channel.
#define CHANLAB_TYPED(c)                                                                           \
    _Generic(CHANLAB_PLAIN(c), void *: (void *(*)(struct chanlab_chan *))0, default: (c))
#define CHANLAB_ELEMENT(c) __typeof__(*(c)((struct chanlab_chan *)0))
#define CHANLAB_CHAN(c)                                                                            \
    ((void)sizeof(CHANLAB_TYPED(c)((struct chanlab_chan *)0)), (struct chanlab_chan *)(c))

#define CHANLAB_INTO(c, into)                                                                      \
    (CHANLAB_REQUIRE(                                                                              \
         _Generic(CHANLAB_PLAIN(into), CHANLAB_ELEMENT(c) *: 1, void *: 1, default: 0),            \
         "a receive needs &variable, where the variable has the channel's element "                \
         "type, or nullptr to drop the value"),                                                    \
     (void *)(__UINTPTR_TYPE__)CHANLAB_PLAIN(into))

#define CHANLAB_SEND(c, value)                                                                     \
    ({                                                                                             \
        CHANLAB_ELEMENT(c) chanlab_value = value;                                                  \
        chanlab_chan_send((struct chanlab_chan *)(c), &chanlab_value);                             \
    })

#define CHANLAB_ON_SEND(c, value)                                                                  \
    chanlab_on_send((struct chanlab_chan *)(c), (CHANLAB_ELEMENT(c)[1]){({                         \
                        CHANLAB_ELEMENT(c) chanlab_value = value;                                  \
                        chanlab_value;                                                             \
                    })},                                                                           \
                    sizeof(CHANLAB_ELEMENT(c)))

#define CHANLAB_SELECT(...)                                                                        \
    chan_select_array((struct chanlab_case[]){__VA_ARGS__},                                        \
                      sizeof((struct chanlab_case[]){__VA_ARGS__}) / sizeof(struct chanlab_case))

#define CHANLAB_POINTER(pointer) ((void *)(const void *){pointer})

// fn may take void * or the pointer's own type: the first unevaluated call checks that the two fit.
// A 0 also fits a number, which the second call rules out, and any pointer fits a bool.
#define CHANLAB_FN(fn, pointer)                                                                    \
    ((void)sizeof(((fn)(pointer), (fn)(CHANLAB_POINTER(pointer)), 0)),                             \
     CHANLAB_REQUIRE(_Generic((fn), __typeof__((fn)(*(void **)0)) (*)(bool): 0, default: 1),       \
                     "the function takes a bool, but it must take a pointer or a channel"),        \
     (void (*)(void *))(void *)(fn))

#define CHANLAB_GO(fn, pointer) chanlab_go(CHANLAB_FN(fn, pointer), CHANLAB_POINTER(pointer))

#define CHANLAB_GO_COPY(fn, value)                                                                 \
    ({                                                                                             \
        __auto_type chanlab_copy = CHANLAB_PLAIN(value);                                           \
        _Static_assert(sizeof chanlab_copy <= 65536, "go_copy copies at most 64 KB");              \
        chanlab_go_copy(CHANLAB_FN(fn, &chanlab_copy), &chanlab_copy, sizeof chanlab_copy);        \
    })

#define CHANLAB_DEFER(fn, pointer)                                                                 \
    struct chanlab_deferred CHANLAB_JOIN(chanlab_deferred_, __COUNTER__)                           \
        __attribute__((cleanup(chanlab_run_deferred), unused)) = {CHANLAB_FN(fn, pointer),         \
                                                                  CHANLAB_POINTER(pointer)}
