// Faults, Ctrl-\ and the supervisor's warnings, recorded with the stack that they interrupted.
#include <err.h>
#include <signal.h>
#include <sys/syscall.h>

#include "sim/outcome.h"

constexpr int NEAR_NULL = 1 << 16;

static void record_bad_address(const siginfo_t *info, const ucontext_t *context) {
    const G *g = sim.current;
    uintptr_t address = (uintptr_t)info->si_addr;
    // A frame that is larger than the guard jumps over it, but leaves the stack pointer behind.
    if (goroutine_overflowed(g, info->si_addr) || SIGNAL_SP(context) < g->fiber.bottom)
        outcome_begin_failure(stack_overflow(g));
    else if (info->si_code == SI_KERNEL || address >> 48 == UNSET_POINTER >> 48)
        outcome_begin_failure(failure_unset_pointer());
    else if (address < NEAR_NULL)
        outcome_begin_failure(failure_null_pointer());
    else
        outcome_begin_failure(failure_wild_pointer());
}

// The seccomp filter's answer to a call that it stops: see confine/filters.c.
static void record_system_call(int call) {
    if (call == SYS_tgkill) // how the C library's own abort raises its signal
        outcome_begin_failure(failure_aborted());
    else
        outcome_begin_failure(failure_system_call(call));
}

static void record(int signal, const siginfo_t *info, const ucontext_t *context) {
    switch (signal) {
    case SIGQUIT:
        outcome_begin_failure(failure_quit());
        break;
    case SIGXCPU:
        outcome_begin_failure(failure_stuck_in_library());
        outcome->work = UINT64_MAX; // not to be run again
        break;
    case SIGFPE:
        outcome_begin_failure(failure_arithmetic_trap());
        break;
    case SIGABRT:
        outcome_begin_failure(failure_aborted());
        break;
    case SIGSYS:
        record_system_call(info->si_syscall);
        break;
    case SIGILL:
    case SIGTRAP:
        outcome_begin_failure(failure_illegal_instruction());
        break;
    default:
        record_bad_address(info, context);
    }
}

static void on_signal(int signal, siginfo_t *info, void *argument) {
    const ucontext_t *context = argument;
    if (outcome->verdict != VERDICT_PASS) // while another failure was being recorded
        outcome_end_process();
    if (!sim.current && signal == SIGQUIT)
        return; // between two schedules; the supervisor will send it again
    if (!sim.current)
        errx(EXIT_HARNESS, "signal %d outside any goroutine", signal);

    record(signal, info, context);
    const Fiber *fiber = &sim.current->fiber;
    Stack stack = {0};
    stack.depth = stack_unwind(stack.pc, STACK_DEPTH, context,
                               (Span){fiber->bottom, fiber->bottom + fiber->size});
    for (int i = 0; i < outcome->view_count; i++)
        if (outcome->views[i].number == sim.current->number)
            outcome->stack = outcome->views[i].stack = stack;
    outcome_end_process();
}

void signals_install(void) {
    static char stack[1 << 17];
    static const int caught[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL, SIGTRAP,
                                 SIGABRT, SIGQUIT, SIGXCPU, SIGSYS};
    if (sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, nullptr) != 0)
        err(EXIT_HARNESS, "sigaltstack");
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigaddset(&action.sa_mask, SIGQUIT);
    sigaddset(&action.sa_mask, SIGXCPU);
    for (size_t i = 0; i < sizeof caught / sizeof *caught; i++)
        libc_sigaction(caught[i], &action, nullptr);
}
