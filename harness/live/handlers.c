// The program's signal handlers, which may use go.h as long as they do not wait.
//
// A handler runs on the thread that the signal interrupts, with that thread's goroutine pinned. But
// a thread that is inside the runtime may hold a guard, or have no goroutine at all. It passes the
// signal through a pipe to the dispatcher, which runs the handler on a new thread.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "live/fatal.h"
#include "live/live.h"
#include "live/wrap.h"
#include "sanitizer/sanitizer.h"

// A handler that takes only the number ignores the other two arguments.
typedef void Handler(int, siginfo_t *, void *);

static struct {
    struct sigaction given; // by the program
    Handler *handler;       // the same, to be read in one piece
    bool armed;             // the handler is still installed
    Handler *detectors;     // what the race detector gave the kernel
} actions[NSIG];

// It is small enough to be written to a pipe in one piece.
typedef struct {
    siginfo_t info;
    sigset_t mask; // of the thread that was interrupted
    sigset_t mask_in_handler;
} Delivery;

static int deliveries[2];
static bool has_dispatcher;
static pid_t stand_in; // the thread that the dispatcher is running a handler on

static bool inside_runtime(void) {
    const M *m = this_m();
    return m != &unknown_thread && (!m->g || INSIDE(m->activity));
}

// A signal that finds the pipe full is dropped, as one is that finds another of its kind pending.
static void pass_on(const siginfo_t *info, const ucontext_t *context) {
    int before = errno;
    Delivery delivery = {*info, context->uc_sigmask, {}};
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, &delivery.mask_in_handler, NSIG / 8);
    syscall(SYS_write, deliveries[1], &delivery, sizeof delivery);
    errno = before;
}

static void leave_handler(void) {
    thread_let_go();
    handlers_running--;
}

static void run_handler(int number, siginfo_t *info, void *context) {
    if (inside_runtime()) {
        pass_on(info, context);
        return;
    }
    if (PEEK(actions[number].given.sa_flags) & SA_RESETHAND)
        POKE(actions[number].armed, false);
    race_acquire(&actions[number]);
    handlers_running++;
    thread_hold();
    PEEK(actions[number].handler)(number, info, context);
    leave_handler();
}

// The race detector holds a signal back until its thread next calls the C library, which a thread
// without a goroutine may never do. So it gets only the signals that interrupt the program.
static void before_detector(int number, siginfo_t *info, void *context) {
    if (inside_runtime())
        pass_on(info, context);
    else
        PEEK(actions[number].detectors)(number, info, context);
}

// ---- The dispatcher ----

// The mask is restored at the end, as the kernel would, so that a handler can raise its own signal.
static void *deliver(void *argument) {
    Delivery *delivery = argument;
    ucontext_t context = {.uc_sigmask = delivery->mask};
    POKE(stand_in, os_thread_id());
    pthread_sigmask(SIG_SETMASK, &delivery->mask_in_handler, nullptr);
    run_handler(delivery->info.si_signo, &delivery->info, &context);
    pthread_sigmask(SIG_SETMASK, &context.uc_sigmask, nullptr);
    return nullptr;
}

static void *dispatch(void *) {
    Delivery delivery;
    while (syscall(SYS_read, deliveries[0], &delivery, sizeof delivery) == sizeof delivery) {
        pthread_t thread;
        if (pthread_create(&thread, nullptr, deliver, &delivery) != 0)
            fatal_resources("threads");
        pthread_join(thread, nullptr);
        POKE(stand_in, 0);
    }
    os_sleep_for_ever(); // the program has closed the pipe
}

// These two come only from a system call of the program's own.
static bool awaits_signal(void) {
    for (int number = 1; number < NSIG; number++)
        if (PEEK(actions[number].armed) && number != SIGPIPE && number != SIGXFSZ)
            return true;
    return false;
}

static void start_dispatcher(void) {
    if (getpid() != live.process || __atomic_exchange_n(&has_dispatcher, true, __ATOMIC_ACQ_REL))
        return;
    if (pipe2(deliveries, O_CLOEXEC) != 0 || fcntl(deliveries[1], F_SETFL, O_NONBLOCK) != 0)
        fatal_resources("file descriptors");
    monitor_start_helper(dispatch);
    POKE(live.awaits_signal, awaits_signal);
}

// ---- Installing a handler ----

// The handler of a fault can run nowhere but on the thread that caused it.
static bool can_be_passed_on(int number) {
    return number > 0 && number < NSIG && number != SIGKILL && number != SIGSTOP &&
           number != SIGSEGV && number != SIGBUS && number != SIGFPE && number != SIGILL &&
           number != SIGTRAP && number != SIGSYS && number != SIGABRT;
}

static void go_before_detector(int number) {
    struct sigaction action;
    if (libc_sigaction(number, nullptr, &action) != 0 || action.sa_sigaction == before_detector)
        return;
    POKE(actions[number].detectors, action.sa_sigaction);
    action.sa_sigaction = before_detector;
    libc_sigaction(number, &action, nullptr);
}

WRAP(int, sigaction, int number, const struct sigaction *wanted, struct sigaction *old) {
    if (!can_be_passed_on(number))
        return REAL(sigaction)(number, wanted, old);
    struct sigaction given_before = actions[number].given;

    bool has_handler = wanted && wanted->sa_handler != SIG_DFL && wanted->sa_handler != SIG_IGN;
    struct sigaction action;
    if (has_handler) {
        start_dispatcher();
        race_release(&actions[number]);
        POKE(actions[number].handler, wanted->sa_sigaction);
        action = actions[number].given = *wanted;
        action.sa_sigaction = run_handler;
        action.sa_flags |= SA_SIGINFO;
    }
    if (REAL(sigaction)(number, has_handler ? &action : wanted, old) != 0)
        return -1;
    if (wanted)
        POKE(actions[number].armed, has_handler);
    if (has_handler && DETECTS_RACES)
        go_before_detector(number);
    if (old && (old->sa_sigaction == run_handler || old->sa_sigaction == before_detector))
        *old = given_before;
    return 0;
}

static sighandler_t install(int number, sighandler_t handler, int flags) {
    struct sigaction old;
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    return __wrap_sigaction(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

WRAP(sighandler_t, signal, int number, sighandler_t handler) {
    return install(number, handler, SA_RESTART);
}

// What `signal` means in a strict dialect, such as -std=c23.
WRAP(sighandler_t, __sysv_signal, int number, sighandler_t handler) {
    return install(number, handler, SA_RESETHAND | SA_NODEFER);
}

// ---- Jumping out of a handler ----

static void before_jump(void) {
    if (!handlers_running)
        return;
    if (PEEK(stand_in) == os_thread_id())
        fatal_misuse("panic: longjmp in a signal handler that interrupted the scheduler\n"
                     "\tthere is no goroutine to jump in: send on a channel instead\n");
    leave_handler();
}

#define WRAP_JUMP(name)                                                                            \
    WRAP(void, name, jmp_buf place, int value) {                                                   \
        before_jump();                                                                             \
        REAL(name)(place, value);                                                                  \
    }

WRAP_JUMP(longjmp)
WRAP_JUMP(_longjmp)
WRAP_JUMP(siglongjmp)
WRAP_JUMP(__longjmp_chk)
