// The last watchdog. It is outside the worker, and catches what counting cannot: a library call
// that never returns, and memory that did not come from the simulator's heap.
//
// It goes by the CPU time of a single schedule, and by whether the worker is asleep in the kernel.
// Waiting for a busy processor is neither, so load cannot change a verdict.
#include "runner/supervise.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOOKS_A_SECOND = 20, SECONDS_ASLEEP = 3, LOOKS_TO_OBEY = 40 };

// A sanitizer's shadow and ten thousand stacks come on top of the program's own memory.
#define RESIDENT_BASE ((size_t)1 << 30)
enum { RESIDENT_PER_HEAP_BYTE = 4 };

static const Options *options;
static sigset_t awaited;

typedef struct {
    char state;
    unsigned long ticks;
    size_t resident;
} Usage;

typedef struct {
    pid_t pid;
    uint64_t heartbeat;
    unsigned long ticks_at_heartbeat;
    int looks_asleep, looks_since_warning;
    bool quitting, too_large;
} Watch;

void supervise_init(const Options *given) {
    options = given;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGQUIT);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void become_worker(void) {
    if (!freopen(options->input ? options->input : "/dev/null", "r", stdin))
        err(EXIT_HARNESS, "%s", options->input);
    // The report goes to descriptor 1, which the program must not reach.
    if (!options->in_process)
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    output_capture();
    signals_install();
    sigprocmask(SIG_UNBLOCK, &awaited, NULL);
}

// The fields are those of proc(5).
static bool read_usage(pid_t pid, Usage *usage) {
    char text[1024];
    snprintf(text, sizeof text, "/proc/%d/stat", pid);
    FILE *file = fopen(text, "re");
    if (!file)
        return false;
    const char *after_name = fgets(text, sizeof text, file) ? strrchr(text, ')') : NULL;
    fclose(file);
    unsigned long user = 0;
    unsigned long system = 0;
    if (!after_name ||
        sscanf(after_name,
               ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lu %lu %*s %*s %*s %*s "
               "%*s %*s %*s %*s %zu",
               &usage->state, &user, &system, &usage->resident) != 4)
        return false;
    usage->ticks = user + system;
    usage->resident *= sysconf(_SC_PAGESIZE);
    return true;
}

static void look(Watch *watch) {
    Usage usage;
    if (!read_usage(watch->pid, &usage))
        return;
    if (watch->heartbeat != outcome->heartbeat) {
        watch->heartbeat = outcome->heartbeat;
        watch->ticks_at_heartbeat = usage.ticks;
        watch->looks_asleep = 0;
    }
    watch->looks_asleep = usage.state == 'S' ? watch->looks_asleep + 1 : 0;
    watch->too_large |=
        usage.resident > RESIDENT_BASE + RESIDENT_PER_HEAP_BYTE * options->limits.heap;
    bool stuck = watch->looks_asleep > SECONDS_ASLEEP * LOOKS_A_SECOND ||
                 (long)(usage.ticks - watch->ticks_at_heartbeat) >
                     options->cpu_seconds * sysconf(_SC_CLK_TCK);
    if (watch->too_large || (stuck && ++watch->looks_since_warning > LOOKS_TO_OBEY))
        kill(watch->pid, SIGKILL);
    else if (stuck)
        kill(watch->pid, SIGXCPU); // it records where it is, if it still can
}

static void record_death(Verdict verdict, const char *kind, const char *message) {
    outcome_reset();
    outcome->verdict = verdict;
    outcome->kind = kind;
    outcome->goroutine = outcome->stack.depth = 0;
    outcome->plan.segment_count = outcome->plan.pick_count = 0;
    outcome->work = UINT64_MAX;
    snprintf(outcome->message, sizeof outcome->message, "%s", message);
}

static void account_for(const Watch *watch, int status) {
    if (watch->quitting && outcome->verdict != VERDICT_INTERRUPTED)
        record_death(VERDICT_INTERRUPTED, "quit", "SIGQUIT: quit");
    if (outcome->verdict != VERDICT_PASS || (WIFEXITED(status) && WEXITSTATUS(status) == 0))
        return;
    if (watch->too_large)
        record_death(VERDICT_LIMIT, "memory", "the program uses too much memory");
    else if (watch->looks_since_warning)
        record_death(VERDICT_LIVELOCK, "stuck", "stuck inside a library call");
    else if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL && WTERMSIG(status) != SIGTERM &&
             WTERMSIG(status) != SIGINT)
        record_death(VERDICT_CRASH, "signal", strsignal(WTERMSIG(status)));
    else // by the kernel's want of memory, by a person, or by a fault of the harness or a sanitizer
        errx(EXIT_HARNESS, "the process that runs schedules ended with status %#x", status);
}

void supervise(void (*job)(void *), void *argument) {
    // Plain fork would have TSan start a thread in the child.
    Watch watch = {.pid = _Fork()};
    if (watch.pid < 0)
        err(EXIT_HARNESS, "fork");
    if (watch.pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        become_worker();
        job(argument);
        syscall(SYS_exit_group, 0);
    }
    const struct timespec interval = {0, SECOND_NS / LOOKS_A_SECOND};
    int status = 0;
    while (waitpid(watch.pid, &status, WNOHANG) == 0) {
        int signal = sigtimedwait(&awaited, NULL, &interval);
        watch.quitting |= signal == SIGQUIT;
        if (watch.quitting)
            kill(watch.pid, SIGQUIT);
        if (signal < 0)
            look(&watch);
    }
    account_for(&watch, status);
}
