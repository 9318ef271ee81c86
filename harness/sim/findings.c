// Turns what the sanitizers find into outcomes.
#include <string.h>

#include "core/chan.h"
#include "debug/symbols.h"
#include "sim/heap.h"
#include "sim/journal.h"

static int goroutine_on_thread(int thread) {
    for (int slot = 0; slot < goroutines_used(); slot++)
        if (goroutine_at(slot)->fiber.thread == thread)
            return goroutine_at(slot)->number;
    return 0;
}

static const char *verb_for(const RacingAccess *access, const Block *block) {
    if (block && block->made == MADE_CHANNEL)
        return access->write ? "close" : "send";
    if (block && access->write && access->sites[0] == block->freed_at)
        return "free";
    return access->write ? "write" : "read";
}

static void mention_access(const RacingAccess *access, const Block *block) {
    const void *const *sites = access->sites;
    int goroutine = goroutine_on_thread(access->thread);
    Mention *mention = outcome_mention(verb_for(access, block), goroutine,
                                       sites[symbols_in_program(sites[0]) ? 0 : 1]);
    Event *event = journal_find_access(goroutine, access->write, sites);
    if (!event)
        return;
    event->racing = true;
    mention->stack = event->stack;
    if (event->object >= 0)
        memcpy(outcome->variable, outcome->objects[event->object].name, sizeof outcome->variable);
}

void on_data_race(const RacingAccess *current, const RacingAccess *previous) {
    const Block *block = heap_block_near(current->address);
    mention_access(current, block);
    mention_access(previous, block);
    outcome->address = current->address > previous->address ? current->address : previous->address;
    outcome->size = 1;

    if (block && block->made != MADE_INTERNALLY)
        outcome_mention(block->made == MADE_BY_MALLOC ? "it was allocated at" : "it was made at",
                        block->made_by, block->made_at);
    const G *owner = goroutine_owning(current->address);
    if (owner)
        outcome_mention("it is a local variable of", owner->number, nullptr);

    if (block && block->made == MADE_BY_MALLOC && block->freed_at)
        outcome_begin_failure(VERDICT_MEMORY, "free-race",
                              "memory is freed while another goroutine may still use it");
    else if (block && block->made == MADE_CHANNEL)
        outcome_begin_failure(VERDICT_RACE, "close-race",
                              "a channel is closed while another goroutine may still send on it");
    else
        outcome_begin_failure(VERDICT_RACE, "data-race",
                              "two goroutines use the same memory, at "
                              "least one writes, and nothing orders them");
    outcome->stack = outcome->views[0].stack = outcome->mentions[0].stack;
    outcome_end_process();
}

static void describe_heap_access(const BadAccess *access, const char *verb, const Block *block) {
    const char *address = access->address;
    heap_mention(block);
    if (address >= block->address && address < block->address + block->size && block->freed_at)
        outcome_begin_failure(VERDICT_MEMORY, "use-after-free", "%s of %s after it was freed", verb,
                              block->made == MADE_TIMER ? "a timer" : "memory");
    else if (address < block->address)
        outcome_begin_failure(VERDICT_MEMORY, "overflow",
                              "%s %td bytes before the start of a block of %zu bytes", verb,
                              block->address - address, block->size);
    else
        outcome_begin_failure(VERDICT_MEMORY, "overflow",
                              "%s past the end of a block of %zu bytes, at offset %td", verb,
                              block->size, address - block->address);
}

void on_bad_access(const BadAccess *access) {
    const char *verb = access->write ? "write" : "read";
    const char *local = access->local[0] ? access->local : "a local variable";
    const Block *block = heap_block_near(access->address);
    if (access->function)
        sched_mention("it belongs to", (const char *)access->function + 1);

    if (block)
        describe_heap_access(access, verb, block);
    else if (strcmp(access->kind, "stack-use-after-return") == 0)
        outcome_begin_failure(VERDICT_MEMORY, "use-after-return",
                              "%s of %s after the function that declared it has returned", verb,
                              local);
    else if (strcmp(access->kind, "stack-use-after-scope") == 0)
        outcome_begin_failure(VERDICT_MEMORY, "use-after-scope",
                              "%s of %s after the block that declared it has ended", verb, local);
    else if (strstr(access->kind, "stack-buffer"))
        outcome_begin_failure(VERDICT_MEMORY, "overflow", "%s outside the bounds of %s", verb,
                              local);
    else if (strcmp(access->kind, "global-buffer-overflow") == 0)
        outcome_begin_failure(VERDICT_MEMORY, "overflow",
                              "%s outside the bounds of a global variable", verb);
    else
        outcome_begin_failure(VERDICT_MEMORY, "misuse", "invalid use of memory: %s", access->kind);
    outcome_end_with_exact_stack();
}

void on_undefined_behaviour(const char *message) {
    outcome_begin_failure(VERDICT_MEMORY, "undefined", "undefined behaviour: %s", message);
    outcome_end_with_exact_stack();
}
