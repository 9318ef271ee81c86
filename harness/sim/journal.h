// The record of one schedule, step by step, from which its story is told.
// It is kept only while sim.explaining is set, and goes into the Outcome.
#pragma once

#include "sim/outcome.h"

// Says how many steps the schedule will take, or 0. Writing a value as text is slow, so it is not
// done for events that will have left the ring by then.
void journal_expect(uint32_t steps);

void journal_operation(Op op, const void *object);
void journal_park(const G *g, int64_t deadline);
void journal_wake(const G *woken);
void journal_spawn(const G *child);
void journal_end(void);
void journal_fire(const Alarm *alarm);
void journal_stall(const G *held, int64_t duration);
void journal_main_returned(void);
void journal_choice(int64_t value); // one of the test's

// An access to the address of a race.
void journal_access(const void *address, bool write, const void *site);

// Adds what a variable holds to the read or write that was just recorded.
Event *journal_value(const void *address, size_t size, bool write);
void journal_revise_value(Event *event, const void *value, size_t size);

// Notes a store that has a bearing on an atomic operation: its value, and who made it where.
void journal_store(Note note, const void *cell, const void *value, size_t size, int goroutine,
                   const void *site);

// The rest allocate nothing, so that they can run during a sanitizer's report.

// The latest such access by that goroutine at one of these sites, or nullptr.
Event *journal_find_access(int goroutine, bool write, const void *const sites[2]);

void journal_list_awaited(const Waiter *waiters, int objects[MAX_WAITED]);
