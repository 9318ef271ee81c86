// The processor's general registers, by the numbers that unwind tables give them.
#pragma once

#include <stdint.h>
#include <ucontext.h>

#if defined(__x86_64__)
constexpr int REGISTER_FP = 6;
constexpr int REGISTER_SP = 7;
constexpr int REGISTER_COUNT = 17;
constexpr uintptr_t CODE_ADDRESS_BITS = UINTPTR_MAX;
#elif defined(__aarch64__)
constexpr int REGISTER_FP = 29;
constexpr int REGISTER_SP = 31;
constexpr int REGISTER_COUNT = 32;
constexpr uintptr_t CODE_ADDRESS_BITS = UINTPTR_MAX >> 16; // the rest may hold a signature
#endif

typedef struct {
    uintptr_t pc;
    uintptr_t values[REGISTER_COUNT];
} Registers;

// Those of the code that a signal interrupted.
static inline Registers registers_of_signal(const ucontext_t *context) {
    const mcontext_t *saved = &context->uc_mcontext;
    Registers registers;
#if defined(__x86_64__)
    static const uint8_t slots[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int i = 0; i < REGISTER_COUNT; i++)
        registers.values[i] = saved->gregs[slots[i]];
    registers.pc = saved->gregs[REG_RIP];
#else
    for (int i = 0; i < REGISTER_SP; i++)
        registers.values[i] = saved->regs[i];
    registers.values[REGISTER_SP] = saved->sp;
    registers.pc = saved->pc;
#endif
    return registers;
}

// Those that are needed to unwind the calling function. The others are zero.
[[gnu::always_inline]] static inline Registers registers_here(void) {
    Registers registers = {0};
    registers.values[REGISTER_FP] = (uintptr_t)__builtin_frame_address(0);
#if defined(__x86_64__)
    __asm__ volatile("leaq 0(%%rip), %0\nmovq %%rsp, %1"
#else
    __asm__ volatile("adr %0, .\nmov %1, sp"
#endif
                     : "=r"(registers.pc), "=r"(registers.values[REGISTER_SP]));
    return registers;
}
