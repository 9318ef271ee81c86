// Dumps, panics and fatal errors, in Go's words. The exit status is Go's too: 2.
#include "live/fatal.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "debug/symbols.h"
#include "live/inspect.h"
#include "live/live.h"
#include "sanitizer/sanitizer.h"
#include "todo.h"

constexpr int EXIT_FATAL = 2;
constexpr int MENTIONS = 2;
constexpr int64_t CRASH_PATIENCE = 10 * SECOND;

typedef enum { REQUEST_NONE, REQUEST_QUIT, REQUEST_CRASH } Request;

static unsigned request; // what the reporter thread waits for
static const GoroutineView *crashed;
static int crash_signal;
static unsigned printing; // see report_lock
static pid_t ender;       // the thread that is ending the program

static struct {
    MentionCode code;
    const void *site;
} mentions[MENTIONS];
static int mention_count;

// Has the others stop at their next entry to the runtime. They cannot be stopped just anywhere,
// because the report needs malloc. Returns false if another thread is ending the program already.
static bool claim_ending(void) {
    pid_t nobody = 0;
    if (!__atomic_compare_exchange_n(&ender, &nobody, os_thread_id(), false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST))
        return nobody == os_thread_id();
    POKE(live.dying, true);
    for (M *m = ACQUIRE(live.all_threads); m; m = m->next_of_all)
        __atomic_fetch_or(&m->mode, MODE_ATTENTION, __ATOMIC_SEQ_CST);
    return true;
}

static void begin_ending(void) {
    if (!claim_ending())
        os_sleep_for_ever();
}

// So that `main` returning does not cut a report short, or turn it into success.
static void hold_exit(void) {
    if (PEEK(ender) && getpid() == live.process)
        begin_ending();
}

void report_lock(void) {
    os_lock(&printing);
}

void report_unlock(void) {
    os_unlock(&printing);
}

// A stream of its own, because a stopped thread may hold stderr's lock.
static FILE *open_report(void) {
    race_look_away();
    if (ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
    report_lock();
    int copy = dup(STDERR_FILENO);
    FILE *out = copy < 0 ? nullptr : fdopen(copy, "w");
    return out ? out : stderr;
}

static void close_report(FILE *out) {
    if (out != stderr)
        fclose(out);
    report_unlock();
    race_look_back();
}

static void print_all(const char *headline, Snapshot snapshot) {
    FILE *out = open_report();
    fputs(headline, out);
    dump_print(out, snapshot.views, snapshot.count);
    snapshot_free(&snapshot);
    close_report(out);
}

static Snapshot take_unseen(void) {
    race_look_away();
    Snapshot snapshot = snapshot_take();
    race_look_back();
    return snapshot;
}

void sched_dump(void) {
    int before = errno;
    sched_current();
    print_all("", take_unseen());
    errno = before;
}

void fatal_deadlock(void) {
    Snapshot snapshot = take_unseen();
    if (snapshot.views &&
        snapshot.count == 0) { // main left by pthread_exit, and the others have ended
        race_acquire(&live);
        race_look_back(); // the monitor has looked away, and the detector checks that at exit
        exit(0);
    }
    begin_ending();
    print_all("fatal error: all goroutines are asleep - deadlock!\n\n", snapshot);
    _exit(EXIT_FATAL);
}

void sched_mention(MentionCode code, const void *site) {
    begin_ending();
    if (mention_count < MENTIONS) {
        mentions[mention_count].code = code;
        mentions[mention_count++].site = site;
    }
}

void sched_fail(Failure failure) {
    if (live.procs)
        sched_current();
    begin_ending();
    FILE *out = open_report();
    bool is_panic = strcmp(failure_table[failure.code].kind, "panic") == 0;
    fputs(failure.code == FAILURE_todo ? "panic: TODO: "
          : is_panic                   ? "panic: "
                                       : "fatal error: ",
          out);
    failure_print(out, &failure, false);
    fputc('\n', out);
    for (int i = 0; i < mention_count; i++) {
        SourcePlace place = symbols_place(mentions[i].site);
        const MentionInfo *words = &mention_table[mentions[i].code];
        if (place.line)
            fprintf(out, "\t%s %s %s:%d\n", words->what, words->preposition, place.file,
                    place.line);
    }
    GoroutineView view;
    if (inspect_self(&view)) {
        fputc('\n', out);
        dump_print(out, &view, 1);
    }
    close_report(out);
    _exit(EXIT_FATAL);
}

void todo(const char *what) {
    sched_fail(failure_todo(what));
}

// With memory gone, and perhaps a lock of the scheduler's held, there is no more to be said.
void fatal_resources(const char *what) {
    begin_ending();
    if (ftrylockfile(stdout) == 0)
        fflush(stdout);
    dprintf(STDERR_FILENO, "fatal error: out of %s\n", what);
    _exit(EXIT_FATAL);
}

void fatal_quit(void) {
    if (getpid() != live.process) // a forked child has no reporter
        _exit(EXIT_FATAL);
    unsigned none = REQUEST_NONE;
    __atomic_compare_exchange_n(&request, &none, REQUEST_QUIT, false, __ATOMIC_RELEASE,
                                __ATOMIC_RELAXED);
    os_wake(&request);
}

[[noreturn]] static void end_by_signal(int number) {
    if (number) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, number);
        libc_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, nullptr);
        pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
        raise(number);
    }
    _exit(EXIT_FATAL);
}

void fatal_crash(const char *headline, const GoroutineView *view, int signal_number) {
    if (getpid() != live.process)
        end_by_signal(signal_number);
    begin_ending();
    (void)!write(STDERR_FILENO, headline, strlen(headline));
    crashed = view;
    crash_signal = signal_number;
    PUBLISH(request, REQUEST_CRASH);
    os_wake(&request);
    // The fault may have come with a lock held that the reporter needs.
    for (int64_t until = sched_now() + CRASH_PATIENCE; sched_now() < until;)
        os_wait(&(unsigned){0}, 0, SECOND);
    end_by_signal(signal_number);
}

void fatal_misuse(const char *headline) {
    GoroutineView view;
    fatal_crash(headline, inspect_self(&view) ? &view : nullptr, 0);
}

static void *report_on_request(void *) {
    while (ACQUIRE(request) == REQUEST_NONE)
        os_wait(&request, REQUEST_NONE, NEVER);
    if (ACQUIRE(request) == REQUEST_QUIT) {
        Snapshot snapshot = take_unseen(); // first, so that it shows them as they were
        claim_ending();
        print_all("SIGQUIT: quit\n\n", snapshot);
        _exit(EXIT_FATAL);
    }
    FILE *out = open_report();
    if (crashed) {
        fputc('\n', out);
        dump_print(out, crashed, 1);
    }
    close_report(out);
    end_by_signal(crash_signal);
}

void fatal_init(void) {
    atexit(hold_exit);
    thread_start_helper(report_on_request);
}
