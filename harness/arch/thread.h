// What a scheduler with several threads needs from the processor.
#pragma once

// Loads a thread-local pointer of the executable afresh. A compiler takes a function to stay on one
// thread, and would reuse the variable's address after a goroutine has moved to another.
#if defined(__x86_64__)
#define LOAD_THREAD_LOCAL(into, name) __asm__ volatile("movq %%fs:" #name "@tpoff, %0" : "=r"(into))
#define CPU_RELAX() __asm__ volatile("pause")
#elif defined(__aarch64__)
#define LOAD_THREAD_LOCAL(into, name)                                                              \
    __asm__ volatile("mrs %0, tpidr_el0\n"                                                         \
                     "add %0, %0, #:tprel_hi12:" #name ", lsl #12\n"                               \
                     "add %0, %0, #:tprel_lo12_nc:" #name "\n"                                     \
                     "ldr %0, [%0]"                                                                \
                     : "=r"(into))
#define CPU_RELAX() __asm__ volatile("isb")
#endif
