// Turns what the sanitizers find into outcomes.
#include <string.h>

#include "core/chan.h"
#include "debug/symbols.h"
#include "sim/heap.h"
#include "sim/hidden_state.h"
#include "sim/journal.h"

static int goroutine_on_thread(int thread) {
    for (int slot = 0; slot < goroutines_used(); slot++)
        if (goroutine_at(slot)->fiber.thread == thread)
            return goroutine_at(slot)->number;
    return 0;
}

static MentionCode kind_of_access(const RacingAccess *access, const Block *block) {
    if (block && block->made == MADE_CHANNEL)
        return access->write ? MENTION_CLOSE : MENTION_SEND;
    if (block && access->write && access->sites[0] == block->freed_at)
        return MENTION_FREE;
    return access->write ? MENTION_WRITE : MENTION_READ;
}

// A library function may make the access through others, as printf does through vprintf.
static const void *site_in_program(const RacingAccess *access) {
    for (int i = 0; i < RACE_FRAMES; i++)
        if (symbols_in_program(access->sites[i]))
            return access->sites[i];
    return nullptr;
}

static void mention_access(const RacingAccess *access, const Block *block) {
    const void *const *sites = access->sites;
    int goroutine = goroutine_on_thread(access->thread);
    Mention *mention =
        outcome_mention(kind_of_access(access, block), goroutine, site_in_program(access));
    Event *event = journal_find_access(goroutine, access->write, sites);
    if (!event)
        return;
    event->racing = true;
    mention->stack = event->stack;
    if (event->object >= 0)
        memcpy(outcome->variable, outcome->objects[event->object].name, sizeof outcome->variable);
}

// The library's storage has no name that the program would know.
static void name_hidden_state(const HiddenState *state) {
    snprintf(outcome->variable, sizeof outcome->variable, "%s's hidden state", state->function);
    for (int i = 0; i < outcome->object_count; i++)
        if (hidden_state_at(outcome->objects[i].address) == state)
            memcpy(outcome->objects[i].name, outcome->variable, sizeof outcome->variable);
}

// See core/waitgroup.c for the byte that stands for an add from zero and for a wait.
static bool is_add_and_wait(const RacingAccess *current, const RacingAccess *previous) {
    const Actor *actor = &sim.current->actor;
    return (actor->op == OP_ADD || actor->op == OP_WAIT) && previous->size == 1 &&
           current->size == 1 && current->address == &((const WaitGroup *)actor->object)->waiters;
}

static Failure describe_race(const RacingAccess *current, const RacingAccess *previous,
                             const Block *block) {
    const HiddenState *state = hidden_state_at(current->address);
    if (state) {
        name_hidden_state(state);
        return state->alternative ? failure_library_race(state->function, state->alternative)
                                  : failure_library_race_needs_lock(state->function);
    }
    if (block && block->made == MADE_BY_MALLOC && block->freed_at)
        return failure_free_race();
    if (block && block->made == MADE_CHANNEL)
        return failure_close_race();
    return is_add_and_wait(current, previous) ? failure_waitgroup_race() : failure_data_race();
}

void on_data_race(const RacingAccess *current, const RacingAccess *previous) {
    const Block *block = heap_block_near(current->address);
    mention_access(current, block);
    mention_access(previous, block);
    outcome->address = current->address > previous->address ? current->address : previous->address;
    outcome->size = 1;

    if (block && block->made != MADE_INTERNALLY)
        outcome_mention(block->made == MADE_BY_MALLOC ? MENTION_ALLOCATED : MENTION_MADE,
                        block->made_by, block->made_at);
    const G *owner = goroutine_owning(current->address);
    if (owner)
        outcome_mention(MENTION_LOCAL, owner->number, nullptr);

    outcome_begin_failure(describe_race(current, previous, block));
    outcome->stack = outcome->views[0].stack = outcome->mentions[0].stack;
    outcome_end_process();
}

static void describe_heap_access(const BadAccess *access, const Block *block) {
    const char *address = access->address;
    heap_mention(block);
    if (address >= block->address && address < block->address + block->size && block->freed_at)
        outcome_begin_failure(failure_use_after_free(access->write, block->made == MADE_TIMER));
    else if (address < block->address)
        outcome_begin_failure(
            failure_before_block(access->write, block->address - address, (int64_t)block->size));
    else
        outcome_begin_failure(
            failure_past_block(access->write, (int64_t)block->size, address - block->address));
}

void on_bad_access(const BadAccess *access) {
    const char *local = access->local[0] ? access->local : "a local variable";
    const Block *block = heap_block_near(access->address);
    // A function that returns leaves no mark on the real stack.
    bool has_exited =
        goroutine_owning(access->address) || (access->function && !access->has_returned);
    if (access->function)
        sched_mention(MENTION_DECLARED, (const char *)access->function + 1);

    if (block)
        describe_heap_access(access, block);
    else if (strcmp(access->kind, "stack-use-after-return") == 0)
        outcome_begin_failure(has_exited ? failure_use_after_exit(access->write, local)
                                         : failure_use_after_return(access->write, local));
    else if (strcmp(access->kind, "stack-use-after-scope") == 0)
        outcome_begin_failure(failure_use_after_scope(access->write, local));
    else if (strstr(access->kind, "stack-buffer"))
        outcome_begin_failure(failure_outside_local(access->write, local));
    else if (strcmp(access->kind, "global-buffer-overflow") == 0)
        outcome_begin_failure(failure_outside_global(access->write));
    else
        outcome_begin_failure(failure_invalid_access(access->kind));
    outcome_end_with_exact_stack();
}

// The names of the checks are those of compiler-rt's ubsan_checks.inc.
static Failure describe_undefined(const char *check, const char *detail) {
    static const struct {
        const char *check;
        FailureCode code;
    } known[] = {{"signed-integer-overflow", FAILURE_integer_overflow},
                 {"integer-divide-by-zero", FAILURE_division_by_zero},
                 {"invalid-shift-base", FAILURE_bad_shift},
                 {"invalid-shift-exponent", FAILURE_bad_shift},
                 {"out-of-bounds-index", FAILURE_index_out_of_bounds},
                 {"non-positive-vla-index", FAILURE_bad_array_length},
                 {"float-cast-overflow", FAILURE_bad_conversion},
                 {"invalid-bool-load", FAILURE_invalid_bool},
                 {"unreachable-call", FAILURE_unreachable_reached}};
    Failure failure = failure_undefined_behaviour(detail);
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(check, known[i].check) == 0)
            failure.code = known[i].code;
    return failure;
}

void on_undefined_behaviour(const char *check, const char *detail) {
    outcome_begin_failure(describe_undefined(check, detail));
    outcome_end_with_exact_stack();
}
