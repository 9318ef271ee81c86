// What a scheduler needs from the sanitizer that it is built with: tsan.c, asan.c or none.c.
// Happens-before edges are in race.h.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "arch/compiler.h"
#include "sanitizer/race.h"

// A goroutine's stack, as the sanitizer knows it.
typedef struct {
    void *handle; // TSan's fibre, or ASan's store of locals that may outlive their function
    int thread;   // its number in TSan's reports
    char *bottom;
    size_t size;
} Fiber;

#ifdef CHANLAB_TSAN
constexpr bool SANITIZER_HAS_FIBERS = true;
#else
constexpr bool SANITIZER_HAS_FIBERS = false;
#endif

// Describes the thread's own stack. Call it first.
void fiber_adopt(Fiber *root);

// Readies a fibre for its first run. It starts with only root's order.
void fiber_create(Fiber *fiber, const Fiber *root);

// Forgets the frames of a goroutine that will not return from them.
void fiber_discard_frames(Fiber *fiber, const void *stack_pointer);

// Makes any use of the running goroutine's locals from `frame` upwards an error, as if their
// functions had returned.
void fiber_abandon_frames(const Fiber *fiber, const void *frame);

// These bracket a context_switch: the first on the old stack, the second on the new.
#ifdef CHANLAB_ASAN
constexpr bool SANITIZER_PADS_FRAMES = true;
void fiber_leave(Fiber *from, const Fiber *to);
void fiber_arrive(Fiber *self);
#else
constexpr bool SANITIZER_PADS_FRAMES = false;
static inline void fiber_leave(Fiber *from, const Fiber *to) {
    race_switch(to->handle);
}

// TSan has 256 places for threads. Beyond that, a fibre loses its place while others run, and no
// race with what it does next is reported until it has released something. Nothing acquires this.
extern bool fibers_are_crowded;
static inline void fiber_arrive(Fiber *self) {
    if (UNLIKELY(fibers_are_crowded))
        race_release(&fibers_are_crowded);
}
#endif

// Whether functions that are entered from now on have their locals checked after they return.
void sanitizer_check_returned_frames(bool on);

// Whether the address is one of the running goroutine's locals that the sanitizer keeps elsewhere.
bool sanitizer_holds_local(const void *address);

// The locals of one call, where the sanitizer keeps them in place of the stack.
typedef struct {
    uintptr_t frame; // where the call is on the stack, or 0 if the address is in no such place
    const void *begin, *end;
} MovedFrame;

// `fiber` is nullptr for the running goroutine.
#ifdef CHANLAB_ASAN
constexpr bool SANITIZER_MOVES_LOCALS = true;
MovedFrame fiber_moved_frame(const Fiber *fiber, const void *address);
#else
constexpr bool SANITIZER_MOVES_LOCALS = false;
static inline MovedFrame fiber_moved_frame(const Fiber *fiber, const void *address) {
    return (MovedFrame){0};
}
#endif

// Checks an access that the harness makes for the program's code at `site`.
#if defined(CHANLAB_TSAN) || defined(CHANLAB_ASAN)
void sanitizer_access(const void *address, size_t size, bool write, const void *site);
#else
static inline void sanitizer_access(const void *address, size_t size, bool write,
                                    const void *site) {}
#endif

// Ends a hook that stands in for one of TSan's, keeping the program as the caller.
#ifdef CHANLAB_TSAN
#define FORWARD_TO_TSAN(hook, address) [[clang::musttail]] return hook(address)
#else
#define FORWARD_TO_TSAN(hook, address) return
#endif

// The C library's own sigaction. TSan's holds a signal back until its thread's next library call,
// which one that spins or blocks never makes.
struct sigaction;
int libc_sigaction(int number, const struct sigaction *action,
                   struct sigaction *old) __asm__("__sigaction");

// Whether the C library's own malloc returned this pointer.
bool sanitizer_allocated(const void *pointer);

void sanitizer_poison(const void *address, size_t size);
void sanitizer_unpoison(const void *address, size_t size);

// Tells the race detector of an atomic access of 1, 2, 4 or 8 bytes, which leaves memory as it is.
typedef enum { ATOMIC_READ, ATOMIC_WRITE, ATOMIC_UPDATE } AtomicAccess;
void sanitizer_atomic(void *address, size_t size, AtomicAccess access, int order, const void *site);

constexpr int RACE_FRAMES = 5;

// What a sanitizer has found. The scheduler defines these. They are called with the sanitizer's
// locks held, so they must not allocate, and they end the process.
typedef struct {
    int thread;
    const void *address;
    int size;
    bool write;
    const void *sites[RACE_FRAMES]; // innermost first: library functions, then their caller
} RacingAccess;

typedef struct {
    const char *kind; // ASan's name for it, such as "stack-use-after-return"
    const void *address;
    size_t size;
    bool write;
    char local[64];       // the nearest local variable, if the address is in a function's frame
    const void *function; // and that function
    bool has_returned;    // that function
} BadAccess;

extern bool sanitizer_ignores_races;
void on_data_race(const RacingAccess *current, const RacingAccess *previous);
void on_bad_access(const BadAccess *access);
void on_undefined_behaviour(const char *check, const char *detail);
