// A test's hold on the schedule: waiting, choosing, counting, its own goroutines, and `atomically`.
#include "core/timer.h"
#include "gotest.h"
#include "sim/heap.h"
#include "sim/journal.h"
#include "testing/mock.h"

char mock_state;

bool wait_blocked(void) {
    sched_point(OP_SLEEP, nullptr);
    return sim_wait_for_others();
}

static int choose_index(int64_t count) {
    if (count < 1 || count > INT32_MAX)
        sched_fail(failure_choice_size(count));
    return count == 1 ? 0 : sched_choose(CHOICE_TEST, (int)count);
}

int choose(int low, int high) {
    int value = low + choose_index((int64_t)high - low + 1);
    if (sim.explaining)
        journal_choice(value);
    return value;
}

int chanlab_one_of(const int64_t *values, int count) {
    int index = choose_index(count);
    if (sim.explaining)
        journal_choice(values[index]);
    return index;
}

static int read_count(const int *figure, const void *site) {
    habits.counts_read |= READS_COUNTS | (figure == &goroutine_counts.peak ? READS_PEAK : 0);
    sim_point(OP_MOCK, &goroutine_counts, site);
    return *figure;
}

int goroutines_alive(void) {
    return read_count(&goroutine_counts.alive, CALLER);
}

int goroutines_started(void) {
    return read_count(&goroutine_counts.started, CALLER);
}

int goroutines_peak(void) {
    return read_count(&goroutine_counts.peak, CALLER);
}

int timers_running(void) {
    sched_point(OP_MOCK, nullptr);
    sched_touch(nullptr); // any step may start one
    int count = 0;
    for (const Block *block = heap_timers(); block; block = block->next_timer)
        count += ((const TimerState *)block->address)->when != NEVER;
    return count;
}

struct chanlab_task {
    void (*fn)(void *);
    void *argument;
    bool done;
    Waiter *waiters;
};

static void run_task(void *argument) {
    Task *task = argument;
    task->fn(task->argument);
    sim_point(OP_MOCK, task, (const void *)task->fn);
    sim_announce_end(task);
    race_release(task);
    task->done = true;
    waitq_wake_all(&task->waiters);
}

Task *chanlab_task_start(void (*fn)(void *), void *argument) {
    Task *task = heap_alloc_zeroed(sizeof *task);
    task->fn = fn;
    task->argument = argument;
    sim_spawn(run_task, task, ROLE_TEST, (const void *)fn, CALLER);
    return task;
}

bool task_done(Task *task) {
    sched_point(OP_MOCK, task);
    PASS_VIEWS(views_acquire(nullptr, task));
    return task->done;
}

void task_wait(Task *task) {
    sched_point(OP_MOCK, task);
    sim_await_end(task, task->done, &task->waiters);
    race_acquire(task);
}

int chanlab_atomically_begin(void) {
    mock_point();
    sim.current->indivisible++;
    race_look_away();
    return 1;
}

void chanlab_atomically_end(const int *unused) {
    race_look_back();
    mock_pass_views();
    sim.current->indivisible--;
}
