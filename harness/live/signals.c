// Signal handlers. They run on the thread's signal stack, never on a goroutine's.
#include <errno.h>
#include <signal.h>

#include "debug/symbols.h"
#include "live/fatal.h"
#include "live/inspect.h"
#include "live/live.h"
#include "sanitizer/sanitizer.h"

// A goroutine with no P is stopped only in the program's own code, where it holds no lock of a
// library's. The stubs through which libraries are called count as that, and the profiler passes
// them with a lock.
static void stop_if_without_p(const ucontext_t *context) {
    M *m = this_m();
    if (m == &unknown_thread || PEEK(m->p) || INSIDE(m->activity) || thread_in_profiler() ||
        !symbols_in_program(SIGNAL_PC(context)))
        return;
    runtime_step_in(m);
    POKE(m->stopped_at, context);
    runtime_regain(m);
    POKE(m->stopped_at, nullptr);
    runtime_leave(m);
}

static void on_runtime_signal(int, siginfo_t *info, void *context) {
    int before = errno;
    inspect_answer(context);
    if (info->si_code == SI_TIMER)
        stop_if_without_p(context);
    errno = before;
}

static void on_quit(int, siginfo_t *, void *) {
    fatal_quit();
}

constexpr int PAGE = 4096;

static bool in_guard(const G *g, const char *address) {
    return g && g->stack && address < g->stack + PAGE && address + STACK_GUARD >= g->stack;
}

// A frame may be larger than the guard, so the stack pointer is asked too.
static bool overflowed(const G *g, const char *address, const char *pointer) {
    return in_guard(g, address) ||
           (g && pointer < g->stack && address < g->stack && address + PAGE >= pointer);
}

static const char *describe(int number, const void *address) {
    switch (number) {
    case SIGABRT:
        return "SIGABRT: abort\n";
    case SIGFPE:
        return "panic: runtime error: integer divide by zero\n";
    case SIGILL:
        return "SIGILL: illegal instruction\n";
    default:
        return (uintptr_t)address < 4096
                   ? "panic: runtime error: invalid memory address or nil pointer dereference\n"
                   : "panic: runtime error: invalid memory address\n";
    }
}

static void on_fault(int number, siginfo_t *info, void *argument) {
    const ucontext_t *context = argument;
    M *m = this_m();
    // The last few bytes that a goroutine pushes are in the switch, where the next is current.
    if (in_guard(m->previous, info->si_addr))
        m->g = m->previous;
    GoroutineView view;
    const GoroutineView *culprit = inspect_interrupted(&view, context) ? &view : nullptr;
    if (number == SIGSEGV && overflowed(m->g, info->si_addr, SIGNAL_SP(context)))
        fatal_crash("fatal error: stack overflow\n\ta goroutine has 256 KB of stack: look for "
                    "endless recursion, or a large local array\n",
                    culprit, 0);
    fatal_crash(describe(number, info->si_addr), culprit, number);
}

void signals_handle(int number, void (*handler)(int, siginfo_t *, void *), int flags) {
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | flags};
    libc_sigaction(number, &action, nullptr);
}

void signals_init(void) {
    // One that is stopped so must still answer, so this handler can interrupt itself.
    signals_handle(RUNTIME_SIGNAL, on_runtime_signal, SA_NODEFER);
    signals_handle(SIGQUIT, on_quit, 0);
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        signals_handle(faults[i], on_fault, 0);
}
