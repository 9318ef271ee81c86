// Recording a failure: what it is, where, and what every goroutine was doing.
#include "sim/outcome.h"

#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/chan.h"
#include "sim/journal.h"
#include "todo.h"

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
    outcome->object_count = outcome->hold_count = outcome->origin_count = 0;
}

void outcome_set_failure(Failure failure) {
    const FailureInfo *info = &failure_table[failure.code];
    race_look_away();
    for (int i = 0; info->parameters[i].name; i++) {
        auto stored = &outcome->arguments[i];
        if (info->parameters[i].type == ARGUMENT_Text)
            snprintf(stored->text, sizeof stored->text, "%s", failure.arguments[i].text);
        else
            stored->number = failure.arguments[i].number;
    }
    race_look_back();
    outcome->code = failure.code;
}

Failure outcome_failure(const Outcome *of) {
    Failure failure = {.code = of->code};
    const Parameter *parameters = failure_table[of->code].parameters;
    for (int i = 0; parameters[i].name; i++)
        failure.arguments[i] = parameters[i].type == ARGUMENT_Text
                                   ? (Argument){.text = of->arguments[i].text}
                                   : (Argument){.number = of->arguments[i].number};
    return failure;
}

Mention *outcome_mention(MentionCode code, int goroutine, const void *site) {
    if (outcome->mention_count < MAX_MENTIONS)
        outcome->mention_count++;
    Mention *mention = &outcome->mentions[outcome->mention_count - 1];
    *mention = (Mention){.code = code, .goroutine = goroutine};
    stack_capture(&mention->stack, site, (FrameChain){0});
    return mention;
}

void sched_mention(MentionCode code, const void *site) {
    outcome_mention(code, 0, site);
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

void outcome_begin_failure(Failure failure) {
    outcome_set_failure(failure);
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
    outcome->verdict = failure_table[failure.code].verdict;
}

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

void sched_fail(Failure failure) {
    outcome_begin_failure(failure);
    end_schedule();
}

void sched_fail_overall(Failure failure) {
    outcome_begin_failure(failure);
    outcome->goroutine = 0;
    outcome->stack.depth = 0;
    end_schedule();
}

void todo(const char *what) {
    sched_fail(failure_todo(what));
}
