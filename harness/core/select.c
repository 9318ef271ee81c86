// Select: wait for the first of several channel operations.
//
// All the channels are locked together, in address order, so the select sees one instant. If no
// case is ready it queues a waiter on each channel; the first partner to set `winner` completes
// that case, and the others are taken out afterwards. Its own waiters are queued only after it has
// looked, so it never pairs with itself.
#include <string.h>

#include "core/chan.h"

enum { CASE_SEND = 1, CASE_RECV, CASE_DEFAULT };
constexpr int CASES_ON_STACK = 1024; // the scratch space for more might not fit

// Each array has room for one entry a case.
typedef struct {
    Waiter *waiters;
    Chan **locked; // the distinct channels
    int *ready;
} Scratch;

SelectCase chanlab_on_send(Chan *c, void *value, size_t size) {
    SelectCase one = {.channel = c, .kind = CASE_SEND};
    if (size <= sizeof one.small)
        memcpy(one.small, value, size);
    else
        one.element = value;
    return one;
}

SelectCase chanlab_on_recv(Chan *c, void *into, bool *ok) {
    return (SelectCase){.channel = c, .kind = CASE_RECV, .element = into, .ok = ok};
}

SelectCase chanlab_on_default(void) {
    return (SelectCase){.kind = CASE_DEFAULT};
}

static void *element_of(SelectCase *one) {
    return one->kind == CASE_SEND && !one->element ? one->small : one->element;
}

static Waiter **queue_of(const SelectCase *one) {
    return one->kind == CASE_SEND ? &one->channel->senders : &one->channel->receivers;
}

// Checks the cases, and returns the index of the default or -1.
static int check_cases(const SelectCase *cases, int count) {
    int fallback = -1;
    const void *last_large = nullptr;
    for (int i = 0; i < count; i++) {
        Chan *c = cases[i].channel;
        if (cases[i].kind < CASE_SEND || cases[i].kind > CASE_DEFAULT)
            sched_fail(failure_unset_select_case(i));
        if (cases[i].kind == CASE_DEFAULT) {
            if (fallback >= 0)
                sched_fail(failure_select_defaults());
            fallback = i;
        }
        if (!c)
            continue;
        chan_check(c);
        sched_touch_as(c, c->timer ? TOUCH_WRITE : TOUCH_READ); // looking may fire a timer
        if (cases[i].kind == CASE_SEND) {
            sched_note_sending(c->made_at);
            chan_check_writable(c);
            sched_access(&c->open, 1, false);
            // A large value stays where on_send stood, which a loop uses again each time round.
            if (cases[i].element && cases[i].element == last_large)
                sched_fail(
                    failure_large_send_in_loop(sizeof cases[i].small, (int64_t)c->element_size));
            last_large = cases[i].element ? cases[i].element : last_large;
        }
    }
    return fallback;
}

// Shellsort, which for a few channels is an insertion sort, and needs no memory for many.
static void sort_by_address(Chan **channels, int count) {
    for (int gap = count; gap > 1;) {
        gap = gap / 3 | 1;
        for (int i = gap; i < count; i++) {
            Chan *c = channels[i];
            int at = i;
            for (; at >= gap && channels[at - gap] > c; at -= gap)
                channels[at] = channels[at - gap];
            channels[at] = c;
        }
    }
}

// Locks each distinct channel, lowest address first. Returns how many are in `locked`.
static int lock_all(const SelectCase *cases, int count, Chan **locked) {
    if (!SCHED_HAS_THREADS)
        return 0;
    int used = 0;
    for (int i = 0; i < count; i++)
        if (cases[i].channel)
            locked[used++] = cases[i].channel;
    sort_by_address(locked, used);
    int n = 0;
    for (int i = 0; i < used; i++) {
        if (n > 0 && locked[n - 1] == locked[i])
            continue;
        locked[n++] = locked[i];
        guard_lock(&locked[i]->guard);
    }
    return n;
}

static void unlock_all(Chan **locked, int n) {
    for (int i = 0; i < n; i++)
        guard_unlock(&locked[i]->guard);
}

// Runs one of the ready cases and returns its index, or -1 if none is ready.
static int run_ready_case(SelectCase *cases, int count, int *ready, bool *delivered) {
    int n = 0;
    for (int i = 0; i < count; i++) {
        Chan *c = cases[i].channel;
        if (c && (cases[i].kind == CASE_SEND ? chan_can_send(c) : chan_can_recv(c)))
            ready[n++] = i;
    }
    if (n > 1)
        sched_note(NOTE_SEVERAL_READY, nullptr, n);
    while (n > 0) {
        int pick = n == 1 ? 0 : sched_choose(CHOICE_SELECT, n);
        SelectCase *one = &cases[ready[pick]];
        chan_touch(one->channel);
        ChanResult result = one->kind == CASE_SEND ? chan_try_send(one->channel, element_of(one))
                                                   : chan_try_recv(one->channel, one->element);
        if (result != CHAN_WOULD_BLOCK) {
            *delivered = result == CHAN_DONE;
            return ready[pick];
        }
        ready[pick] = ready[--n]; // its partner was a select that another thread has just served
    }
    return -1;
}

static int finish(SelectCase *cases, int index, size_t size, bool delivered) {
    SelectCase *one = &cases[index];
    if (one->kind == CASE_SEND) {
        chan_finish_send(one->channel, element_of(one), delivered);
        return index;
    }
    chan_finish_recv(one->channel, one->element, size, delivered);
    if (one->ok) {
        sched_access(one->ok, sizeof *one->ok, true);
        *one->ok = delivered;
    }
    return index;
}

static int wait_for_case(SelectCase *cases, int count, Scratch scratch, int locked_count) {
    Waiter *waiters = scratch.waiters;
    Waiter *winner = nullptr;
    Waiter *chain = nullptr;
    for (int i = count - 1; i >= 0; i--) {
        if (!cases[i].channel)
            continue;
        waiters[i] = (Waiter){.g = sched_current(),
                              .object = cases[i].channel,
                              .also = chain,
                              .element = element_of(&cases[i]),
                              .winner = &winner};
        chain = &waiters[i];
    }
    for (Waiter *w = chain; w; w = w->also) {
        waitq_push(queue_of(&cases[w - waiters]), w);
        cases[w - waiters].channel->pins++;
        chan_touch(w->object);
    }
    unlock_all(scratch.locked, locked_count);
    do
        sched_park(count ? WAIT_SELECT : WAIT_NO_CASES, chain, NEVER);
    while (!winner);

    int index = (int)(winner - waiters);
    size_t size = cases[index].channel->element_size;
    for (Waiter *w = chain; w; w = w->also) {
        SelectCase *one = &cases[w - waiters];
        guard_lock(&one->channel->guard);
        if (w->next)
            waitq_remove(queue_of(one), w);
        chan_unpin(one->channel);
    }
    return finish(cases, index, size, winner->delivered);
}

static int run_select(SelectCase *cases, int count, int fallback, Scratch scratch) {
    int locked_count = lock_all(cases, count, scratch.locked);
    bool delivered = false;
    int index = run_ready_case(cases, count, scratch.ready, &delivered);
    if (index < 0 && fallback < 0)
        return wait_for_case(cases, count, scratch, locked_count);

    size_t size = index < 0 ? 0 : cases[index].channel->element_size;
    unlock_all(scratch.locked, locked_count);
    if (index >= 0)
        return finish(cases, index, size, delivered);
    sched_note(NOTE_REFUSED, nullptr, 0);
    return fallback;
}

int chan_select_array(SelectCase *cases, int count) {
    if (count < 0)
        sched_fail(failure_select_size(count));
    sched_point(OP_SELECT, count ? cases[0].channel : nullptr);
    sched_untouch(count ? cases[0].channel : nullptr);
    int fallback = check_cases(cases, count);

    bool on_stack = count <= CASES_ON_STACK;
    size_t size = count * (sizeof(Waiter) + sizeof(Chan *) + sizeof(int));
    void *memory = on_stack ? __builtin_alloca(size) : sched_alloc(size, MADE_INTERNALLY, CALLER);
    Scratch scratch = {.waiters = memory};
    scratch.locked = (Chan **)(scratch.waiters + count);
    scratch.ready = (int *)(scratch.locked + count);
    int index = run_select(cases, count, fallback, scratch);
    if (!on_stack)
        sched_free(memory, CALLER);
    return index;
}
