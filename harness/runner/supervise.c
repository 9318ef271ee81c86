// The last watchdog. It is outside the worker, and catches what counting cannot: a library call
// that never returns, and memory that did not come from the simulator's heap.
//
// It goes by CPU time, and by whether the worker is asleep in the kernel.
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

#include "runner/lockdown.h"

constexpr int LOOKS_A_SECOND = 20;
constexpr int SECONDS_ASLEEP = 3;
constexpr int LOOKS_TO_OBEY = 40;

// A sanitizer's shadow and ten thousand stacks come on top of the program's own memory.
#define RESIDENT_BASE ((size_t)1 << 30)
constexpr int RESIDENT_PER_HEAP_BYTE = 4;
constexpr size_t GROWTH = 16 << 20;

static const Options *options;
static sigset_t awaited;
static int nowhere, proc;  // /dev/null and /proc
static bool *job_finished; // shared
static bool is_peer;
static double seconds_spent; // by the current test's earlier workers

typedef struct {
    char state;
    unsigned long ticks;
    size_t resident;
} Usage;

typedef struct {
    pid_t pid;
    uint64_t heartbeat;
    unsigned long ticks_at_heartbeat;
    size_t resident_when_grown;
    int looks_asleep, all_looks_asleep, looks_since_warning;
    double seconds_charged;
    bool quitting, too_large, too_slow;
} Watch;

void supervise_init(const Options *given) {
    options = given;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGQUIT);
    sigprocmask(SIG_BLOCK, &awaited, nullptr);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    job_finished = shared_memory(sizeof *job_finished);
    nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    proc = open("/proc", O_PATH | O_CLOEXEC);
    if (nowhere < 0 || proc < 0)
        err(EXIT_HARNESS, "/dev/null or /proc");
}

void become_worker(void) {
    if (!options->input)
        dup2(nowhere, STDIN_FILENO);
    else if (!freopen(options->input, "r", stdin))
        err(EXIT_HARNESS, "%s", options->input);
    // The report goes to descriptor 1, which the program must not reach.
    if (!options->in_process)
        dup2(nowhere, STDOUT_FILENO);
    if (options->progress)
        close(options->progress);
    output_capture();
    signals_install();
    lock_down_worker();
    sigprocmask(SIG_UNBLOCK, &awaited, nullptr);
}

// The fields are those of proc(5).
static bool read_usage(pid_t pid, Usage *usage) {
    char text[1024];
    snprintf(text, sizeof text, "%d/stat", pid);
    int file = openat(proc, text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    const char *after_name = strrchr(text, ')');
    unsigned long user = 0;
    unsigned long system = 0;
    // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): the kernel wrote these numbers
    if (!after_name ||
        sscanf(after_name,
               ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lu %lu %*s %*s %*s %*s "
               "%*s %*s %*s %*s %zu",
               &usage->state, &user, &system, &usage->resident) != 4)
        return false;
    // NOLINTEND(bugprone-unchecked-string-to-number-conversion)
    usage->ticks = user + system;
    usage->resident *= sysconf(_SC_PAGESIZE);
    return true;
}

void supervise_begin_test(void) {
    seconds_spent = 0;
}

bool supervise_is_out_of_time(void) {
    return options->total_cpu_seconds && seconds_spent >= options->total_cpu_seconds;
}

// Counts what the worker has used since the last time. Sleep counts too.
static void charge(Watch *watch, double cpu_seconds) {
    double seconds = cpu_seconds + (double)watch->all_looks_asleep / LOOKS_A_SECOND;
    seconds_spent += seconds - watch->seconds_charged;
    watch->seconds_charged = seconds;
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
    // Page faults are slow on some machines. A worker that keeps growing is not stuck, and will
    // meet the limit on memory.
    if (usage.resident > watch->resident_when_grown + GROWTH) {
        watch->resident_when_grown = usage.resident;
        watch->ticks_at_heartbeat = usage.ticks;
    }
    watch->looks_asleep = usage.state == 'S' ? watch->looks_asleep + 1 : 0;
    watch->all_looks_asleep += usage.state == 'S';
    charge(watch, (double)usage.ticks / (double)sysconf(_SC_CLK_TCK));
    watch->too_slow = supervise_is_out_of_time();
    watch->too_large |=
        usage.resident > RESIDENT_BASE + RESIDENT_PER_HEAP_BYTE * options->limits.heap;
    bool stuck = watch->looks_asleep > SECONDS_ASLEEP * LOOKS_A_SECOND ||
                 (long)(usage.ticks - watch->ticks_at_heartbeat) >
                     options->cpu_seconds * sysconf(_SC_CLK_TCK);
    if (watch->too_large || watch->too_slow ||
        (stuck && ++watch->looks_since_warning > LOOKS_TO_OBEY))
        kill(watch->pid, SIGKILL);
    else if (stuck)
        kill(watch->pid, SIGXCPU); // it records where it is, if it still can
}

static void record_death(Failure failure) {
    outcome_reset();
    outcome_set_failure(failure);
    outcome->verdict = failure_table[failure.code].verdict;
    outcome->goroutine = outcome->stack.depth = 0;
    outcome->plan.segment_count = outcome->plan.pick_count = 0;
    outcome->work = UINT64_MAX;
}

static void account_for(const Watch *watch, int status) {
    if (watch->quitting && outcome->verdict != VERDICT_INTERRUPTED)
        record_death(failure_quit());
    if (outcome->verdict != VERDICT_PASS || (status == 0 && *job_finished))
        return;
    if (status == 0)
        record_death(failure_exited_early());
    else if (watch->too_large)
        record_death(failure_too_much_memory());
    else if (watch->too_slow)
        record_death(failure_too_much_cpu());
    else if (watch->looks_since_warning)
        record_death(failure_stuck_in_library());
    else if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL && WTERMSIG(status) != SIGTERM &&
             WTERMSIG(status) != SIGINT)
        record_death(failure_killed_by_signal(strsignal(WTERMSIG(status))));
    else // by the kernel's want of memory, by a person, or by a fault of the harness or a sanitizer
        errx(EXIT_HARNESS, "the process that runs schedules ended with status %#x", status);
}

void supervise_exit(int status) {
    for (;;)
        syscall(SYS_exit_group, status);
}

static pid_t fork_child(void) {
    pid_t parent = getpid();
    // Plain fork would have TSan start a thread in the child, and glibc 2.28 has no _Fork.
    pid_t pid = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (pid < 0)
        err(EXIT_HARNESS, "fork");
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            supervise_exit(EXIT_HARNESS);
    }
    return pid;
}

pid_t supervise_fork_peer(void) {
    pid_t pid = fork_child();
    if (pid == 0) {
        is_peer = true;
        job_finished = shared_memory(sizeof *job_finished);
    }
    return pid;
}

static void tell_progress(void) {
    if (!options->progress || is_peer || !team_exists())
        return;
    Progress progress = team_progress();
    dprintf(options->progress, "%lu %d\n", progress.schedules, (int)(1000 * progress.done));
}

void supervise(void (*job)(void *), void *argument) {
    *job_finished = false;
    Watch watch = {.pid = fork_child()};
    if (watch.pid == 0) {
        become_worker();
        job(argument);
        *job_finished = true;
        supervise_exit(0);
    }
    const struct timespec interval = {0, SECOND_NS / LOOKS_A_SECOND};
    int status = 0;
    while (waitpid(watch.pid, &status, WNOHANG) == 0) {
        int signal = sigtimedwait(&awaited, nullptr, &interval);
        watch.quitting |= signal == SIGQUIT;
        if (watch.quitting)
            kill(watch.pid, SIGQUIT);
        if (signal < 0) {
            look(&watch);
            tell_progress();
        }
    }
    if (team_exists() && !*job_finished && outcome->verdict == VERDICT_PASS)
        team_stop(); // or the others would wait for its share
    account_for(&watch, status);
}
