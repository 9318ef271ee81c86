// Switching stacks, and all else that depends on the processor: x86-64 or aarch64.
#pragma once

#include <stdint.h>
#include <ucontext.h>

// What <fenv.h> controls: the rounding mode, the traps and the exception flags.
typedef uint64_t FloatEnvironment;
FloatEnvironment float_environment(void);
void float_environment_set(FloatEnvironment wanted);

// Saves the callee-saved registers and the floating-point environment on the current stack, and its
// pointer in *from. Then resumes `to`.
void context_switch(void **from, void *to);

// The outermost frame of every goroutine. It calls the entry function left by context_make.
void context_start(void);

// Both processors chain their frames like this when frame pointers are kept.
typedef struct CallFrame {
    const struct CallFrame *caller;
    const void *return_address;
} CallFrame;

// Slots of a saved context, in words from its stack pointer. The frame slot is a CallFrame.
constexpr int CONTEXT_FLOAT = 0;
#if defined(__x86_64__)
constexpr int CONTEXT_ENTRY = 5;
constexpr int CONTEXT_FRAME = 6;
constexpr int CONTEXT_WORDS = 8;
#define SIGNAL_PC(uc) ((const void *)(uc)->uc_mcontext.gregs[REG_RIP])
#define SIGNAL_SP(uc) ((const char *)(uc)->uc_mcontext.gregs[REG_RSP])
#elif defined(__aarch64__)
constexpr int CONTEXT_ENTRY = 2;
constexpr int CONTEXT_FRAME = 20;
constexpr int CONTEXT_WORDS = 22;
#define SIGNAL_PC(uc) ((const void *)(uc)->uc_mcontext.pc)
#define SIGNAL_SP(uc) ((const char *)(uc)->uc_mcontext.sp)
#else
#error "chanlab runs on x86-64 and aarch64"
#endif

// Prepares a stack whose first resumption calls entry(), which must not return. It starts with the
// caller's floating-point environment, as a new thread does.
static inline void *context_make(void *stack_top, void (*entry)(void)) {
    void **saved = (void **)((uintptr_t)stack_top & ~(uintptr_t)15) - CONTEXT_WORDS;
    saved[CONTEXT_FLOAT] = (void *)float_environment();
    saved[CONTEXT_ENTRY] = (void *)entry;
    saved[CONTEXT_FRAME] = 0;
    saved[CONTEXT_FRAME + 1] = (void *)context_start;
    return saved;
}

static inline const CallFrame *context_frame(void *saved) {
    return (const CallFrame *)((void **)saved + CONTEXT_FRAME);
}
