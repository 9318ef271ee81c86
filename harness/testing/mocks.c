// The mocks of gomock.h. The harness is not instrumented, so the race detector sees none of this.
#include <string.h>

#include "core/waitq.h"
#include "gomock.h"
#include "sim/heap.h"
#include "testing/mock.h"

static int enter(Gauge *gauge) {
    sched_progress();
    gauge->total++;
    if (++gauge->now > gauge->peak)
        gauge->peak = gauge->now;
    return gauge->now;
}

int gauge_enter(Gauge *gauge) {
    mock_point();
    mock_uses_only(gauge, TOUCH_WRITE);
    return enter(gauge);
}

void gauge_leave(Gauge *gauge) {
    mock_point();
    mock_uses_only(gauge, TOUCH_TALLY);
    gauge->now--;
}

void log_add(EventLog *log, int what, int who) {
    constexpr int FIRST_ROOM = 16;
    mock_point();
    mock_uses_only(log, TOUCH_WRITE);
    sched_progress();
    int count = log->count;
    if (count == 0 || (count >= FIRST_ROOM && (count & (count - 1)) == 0)) {
        LogEntry *larger = heap_alloc_zeroed((count ? 2 * count : FIRST_ROOM) * sizeof *larger);
        if (count)
            memcpy(larger, log->entries, count * sizeof *larger);
        log->entries = larger;
    }
    log->entries[log->count++] = (LogEntry){what, who, sim.now - CLOCK_START};
}

static bool matches(const LogEntry *entry, int what, int who) {
    return (what == LOG_ANY || entry->what == what) && (who == LOG_ANY || entry->who == who);
}

int log_count(EventLog *log, int what, int who) {
    mock_point();
    mock_uses_only(log, TOUCH_READ);
    int count = 0;
    for (int i = 0; i < log->count; i++)
        count += matches(&log->entries[i], what, who);
    return count;
}

int log_find(EventLog *log, int what, int who) {
    mock_point();
    mock_uses_only(log, TOUCH_READ);
    for (int i = 0; i < log->count; i++)
        if (matches(&log->entries[i], what, who))
            return i;
    return -1;
}

static void pass(Gate *gate) {
    sched_touch_as(gate, TOUCH_READ); // it lets all go at once, so their order does not matter
    if (gate->open)
        return;
    gate->waiting++;
    waitq_wait(&gate->queue, nullptr, gate, WAIT_GATE, NEVER);
}

void gate_pass(Gate *gate) {
    mock_point();
    mock_uses_only(gate, TOUCH_READ);
    pass(gate);
}

void gate_open(Gate *gate) {
    mock_point();
    mock_uses_only(gate, TOUCH_WRITE);
    gate->open = true;
    gate->waiting = 0;
    waitq_wake_all(&gate->queue);
}

bool mock_serve(MockServer *server) {
    mock_point();
    mock_uses_only(&server->calls, TOUCH_WRITE);
    enter(&server->calls);
    bool succeeds = server->calls.total > server->failures;
    int64_t latency = server->latency;
    if (server->gate)
        pass(server->gate);
    if (latency > 0)
        sched_park(WAIT_SLEEP, nullptr, deadline_after(latency));
    mock_point();
    mock_uses_only(&server->calls, TOUCH_TALLY);
    server->calls.now--;
    return succeeds;
}
