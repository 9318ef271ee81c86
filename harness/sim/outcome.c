// Recording a failure: what it is, where, and what every goroutine was doing.
#include "sim/outcome.h"

#include <err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/chan.h"
#include "sim/journal.h"
#include "todo.h"

#define NAME(constant, name) name,
const char *const verdict_names[] = {VERDICTS(NAME)};

Outcome *outcome;

void *shared_memory(size_t size) {
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        err(EXIT_HARNESS, "cannot map shared memory");
    return memory;
}

void outcome_reset(void) {
    outcome->heartbeat++;
    outcome->verdict = VERDICT_PASS;
    outcome->doing[0] = outcome->variable[0] = '\0';
    outcome->address = nullptr;
    outcome->size = outcome->output_size = outcome->event_count = 0;
    outcome->mention_count = outcome->view_count = 0;
    outcome->object_count = outcome->hold_count = outcome->introduction_count = 0;
}

Mention *outcome_mention(const char *label, int goroutine, const void *site) {
    if (outcome->mention_count < MAX_MENTIONS)
        outcome->mention_count++;
    Mention *mention = &outcome->mentions[outcome->mention_count - 1];
    *mention = (Mention){.label = label, .goroutine = goroutine};
    stack_capture(&mention->stack, site, (FrameChain){0});
    return mention;
}

void sched_mention(const char *label, const void *site) {
    outcome_mention(label, 0, site);
}

static void view_goroutine(GoroutineView *view, const G *g, bool running) {
    bool parked = !running && !g->actor.runnable;
    *view = (GoroutineView){.number = g->number,
                            .parent = g->parent,
                            .state = running  ? "running"
                                     : parked ? wait_names[g->reason]
                                              : "runnable",
                            .entry = g->entry,
                            .created_at = g->created_at};
    if (g->started)
        stack_capture(&view->stack, nullptr, goroutine_frames(g));
    if (parked)
        view->channel_count =
            chan_list_awaited(g->reason, g->waiters, view->channels_made_at, DUMP_CHANNELS);
}

// Lists the living goroutines, the running one first as Go does, and returns how many there are.
static int view_all(GoroutineView *views, int (*waits_for)[MAX_WAITED], const G *running) {
    int count = 0;
    for (int slot = -1; slot < goroutines_used(); slot++) {
        const G *g = slot < 0 ? running : goroutine_at(slot);
        if (!g || !g->alive || (slot >= 0 && g == running))
            continue;
        if (waits_for)
            journal_list_awaited(g == running || g->actor.runnable ? nullptr : g->waiters,
                                 waits_for[count]);
        view_goroutine(&views[count++], g, g == running);
    }
    return count;
}

void sched_dump(void) {
    constexpr int COST = 1000; // naming places is slow
    sim_charge(COST);
    void *fiber = sim_step_aside();
    GoroutineView *views = calloc(sim.alive, sizeof *views);
    if (views)
        dump_print(stderr, views, view_all(views, nullptr, sim.current));
    free(views);
    sim_step_back(fiber);
}

[[gnu::format(printf, 3, 0)]] static void record(Verdict verdict, const char *kind,
                                                 const char *format, va_list arguments) {
    race_look_away();
    vsnprintf(outcome->message, sizeof outcome->message, format, arguments);
    race_look_back();
    outcome->kind = kind;
    outcome->steps = sim.steps;
    outcome->work = sim_work();
    outcome->time = sim.now - CLOCK_START;
    // The scheduler runs on the stack of whoever ran last, which may have parked or ended.
    const G *culprit =
        sim.current && sim.current->alive && !sim.current->parked ? sim.current : nullptr;
    outcome->goroutine = culprit ? culprit->number : 0;
    outcome->view_count = view_all(outcome->views, outcome->waits_for, culprit);
    outcome->stack = outcome->goroutine ? outcome->views[0].stack : (Stack){0};
    schedule_finish_trace(&outcome->plan);
    outcome->verdict = verdict;
}

#define RECORD()                                                                                   \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    record(verdict, kind, format, arguments);                                                      \
    va_end(arguments)

[[gnu::noinline, gnu::used]] void chanlab_failed(void) {
    __asm__ volatile("");
}

void outcome_end_process(void) {
    chanlab_failed();
    // The sanitizers' own _exit would wait for locks that a report holds.
    for (;;)
        syscall(SYS_exit_group, 0);
}

void outcome_end_with_exact_stack(void) {
    if (outcome->goroutine && sim.current) {
        const Fiber *fiber = &sim.current->fiber;
        Stack stack = {0};
        stack.depth = stack_unwind(stack.pc, STACK_DEPTH, nullptr,
                                   (Span){fiber->bottom, fiber->bottom + fiber->size});
        outcome->stack = outcome->views[0].stack = stack.depth ? stack : outcome->stack;
    }
    outcome_end_process();
}

[[noreturn]] static void end_schedule(void) {
    if (outcome->verdict == VERDICT_LIMIT) // the C library may be in the middle of something
        outcome_end_with_exact_stack();
    chanlab_failed();
    sim_stop();
}

void outcome_begin_failure(Verdict verdict, const char *kind, const char *format, ...) {
    RECORD();
}

void sim_fail(Verdict verdict, const char *kind, const char *format, ...) {
    RECORD();
    end_schedule();
}

void sim_fail_overall(Verdict verdict, const char *kind, const char *format, ...) {
    RECORD();
    outcome->goroutine = 0;
    outcome->stack.depth = 0;
    end_schedule();
}

void sched_fail(Fault fault, const char *format, ...) {
    Verdict verdict = fault == FAULT_MEMORY ? VERDICT_MEMORY : VERDICT_PANIC;
    const char *kind = fault == FAULT_MEMORY ? "misuse" : fault == FAULT_FATAL ? "fatal" : "panic";
    RECORD();
    end_schedule();
}

void todo(const char *what) {
    sim_fail(VERDICT_WRONG, "todo", "%s", what);
}
