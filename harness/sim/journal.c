#include "sim/journal.h"

#include <dlfcn.h>
#include <string.h>

#include "core/timer.h"
#include "debug/symbols.h"
#include "sim/heap.h"

// A write whose value is not in memory yet. It is by the time of the next event.
static struct {
    Event *event;
    const void *address;
    size_t size;
} unfinished;

static uint32_t first_described_step;

void journal_expect(uint32_t steps) {
    constexpr int KEPT_STEPS = 2 * MAX_EVENTS; // a few steps make no event
    first_described_step = steps > KEPT_STEPS ? steps - KEPT_STEPS : 0;
}

static int find_object(const void *address) {
    for (int i = outcome->object_count - 1; i >= 0; i--)
        if (outcome->objects[i].address == address)
            return i;
    return -1;
}

static void name_variable(Object *object, const Block *block) {
    FrameChain chains[2] = {goroutine_frames(sim.current)};
    const G *owner = goroutine_owning(object->address);
    int count = 1;
    if (owner && owner != sim.current && owner->alive && owner->started)
        chains[count++] = goroutine_frames(owner);
    void *fiber = sim_step_aside();
    symbols_variable(object->address, block ? block->address : nullptr, chains, count, object->name,
                     sizeof object->name);
    sim_step_back(fiber);
}

// Returns the object's index, naming it if it is new, or -1.
static int object_at(const void *address) {
    int index = find_object(address);
    if (!address || index >= 0 || outcome->object_count == MAX_OBJECTS)
        return index;
    Object *object = &outcome->objects[outcome->object_count];
    *object = (Object){.address = address, .kind = OBJECT_VARIABLE};
    const Block *block = heap_block_near(address);
    if (block && block->made == MADE_CHANNEL) {
        const Chan *c = (const Chan *)block->address;
        object->kind = c->timer ? OBJECT_TIMER : OBJECT_CHANNEL;
        object->made_at = block->made_at;
        object->capacity = c->capacity;
        object->element_size = c->timer ? 0 : c->element_size;
    } else {
        name_variable(object, block);
    }
    return outcome->object_count++;
}

static int64_t read_integer(const void *address, size_t size) {
    switch (size) {
    case 1:
        return *(const int8_t *)address;
    case 2:
        return *(const int16_t *)address;
    case 4:
        return *(const int32_t *)address;
    default:
        return *(const int64_t *)address;
    }
}

static Event *add_for(const G *g, const char *kind, const void *object) {
    if (unfinished.event && outcome->event_count > 0) {
        unfinished.event->value = read_integer(unfinished.address, unfinished.size);
        unfinished.event->has_value = true;
    }
    unfinished.event = nullptr;

    Event *event = &outcome->events[outcome->event_count++ % MAX_EVENTS];
    *event = (Event){.kind = kind,
                     .goroutine = g ? g->number : 0,
                     .object = object_at(object),
                     .step = sim.steps,
                     .time = sim.now - CLOCK_START,
                     .awaited = {-1}};
    if (g && g->started)
        stack_capture(&event->stack, nullptr, goroutine_frames(g));
    return event;
}

// A timer's step runs on the stack of whichever goroutine ran last.
static Event *add(const char *kind, const void *object) {
    return add_for(sim.last ? sim.last->goroutine : nullptr, kind, object);
}

// A fault here would change the verdict, so only memory that is known to be the program's is read.
static bool may_read(const void *address) {
    const Block *block = heap_block_near(address);
    if (block)
        return !block->freed_at && (uintptr_t)address - (uintptr_t)block->address < block->size;
    Dl_info image;
    return goroutine_owning(address) || sanitizer_holds_local(address) ||
           (dladdr(address, &image) && image.dli_fbase == program_image.base);
}

static TypeId element_type(Object *channel) {
    // The search is slow, and all the channels that one place makes are alike.
    for (const Object *o = outcome->objects; o < outcome->objects + outcome->object_count; o++)
        if (o->element_sought && o->made_at == channel->made_at)
            return o->element;
    channel->element_sought = true;
    return channel->element = symbols_element_type(channel->address, goroutine_frames(sim.current));
}

static void describe_element(Event *event, const void *element) {
    Object *channel = event->object >= 0 ? &outcome->objects[event->object] : nullptr;
    if (!element || !channel || channel->element_size == 0)
        return;
    if (sim.steps < first_described_step) {
        event->element[0] = '?';
        return;
    }
    void *fiber = sim_step_aside();
    symbols_value(element_type(channel), element, channel->element_size, may_read, event->element,
                  sizeof event->element);
    sim_step_back(fiber);
}

void journal_operation(Op op, const void *object) {
    add(op_names[op], op == OP_MOCK ? nullptr : object);
}

static void take_hold(const Event *event, bool shared) {
    if (outcome->hold_count < MAX_HOLDS && event->object >= 0)
        outcome->holds[outcome->hold_count++] =
            (Hold){event->object, event->goroutine, shared, event->stack};
}

// Any goroutine may unlock, but if this one holds the lock then it is that hold which ends.
static void drop_hold(const Event *event) {
    Hold *found = nullptr;
    for (Hold *hold = outcome->holds; hold < outcome->holds + outcome->hold_count; hold++)
        if (hold->object == event->object && (!found || hold->goroutine == event->goroutine))
            found = hold;
    if (found)
        *found = outcome->holds[--outcome->hold_count];
}

void journal_note(Note note, const void *object, int64_t value) {
    Event *event = add(note_names[note], object);
    if (note == NOTE_SENT)
        describe_element(event, (const void *)value);
    else
        event->value = value;
    if (note == NOTE_SENT || note == NOTE_RECEIVED)
        event->length = ((const Chan *)object)->length; // freed memory stays mapped
    if (note == NOTE_LOCKED || note == NOTE_RLOCKED)
        take_hold(event, note == NOTE_RLOCKED);
    else if (note == NOTE_UNLOCKED)
        drop_hold(event);
}

void journal_park(const G *g, int64_t deadline) {
    for (const Waiter *w = g->waiters; w; w = w->also)
        object_at(w->object);
    Event *event = add(event_names[EVENT_PARK], g->waiters ? g->waiters->object : nullptr);
    event->reason = wait_names[g->reason];
    event->value = deadline == NEVER ? -1 : deadline - sim.now;
    journal_list_awaited(g->waiters, event->awaited);
    if (g->reason == WAIT_SEND && g->waiters)
        describe_element(event, g->waiters->element);
}

void journal_wake(const G *woken) {
    const Waiter *served = nullptr;
    if (chan_is_awaited(woken->reason))
        served = woken->waiters->winner ? *woken->waiters->winner : woken->waiters;
    Event *event = add(event_names[EVENT_WAKE], served ? served->object : nullptr);
    event->other = woken->number;
    if (served && served->delivered)
        describe_element(event, served->element);
}

void journal_spawn(const G *child) {
    if (outcome->origin_count < MAX_ORIGINS)
        outcome->origins[outcome->origin_count++] =
            (Origin){child->number, child->parent, child->entry, child->created_at};
    if (child->parent)
        add(event_names[EVENT_GO], nullptr)->other = child->number;
}

void journal_end(void) {
    add(event_names[EVENT_END], nullptr);
}

void journal_fire(const Alarm *alarm) {
    const TimerState *t = timer_of(alarm);
    if (!t->freed && t->when <= sim.now)
        add(event_names[EVENT_FIRE], t->channel);
}

void journal_stall(const G *held, int64_t duration) {
    Event *event = add_for(held, event_names[EVENT_STALL], nullptr);
    event->value = duration;
    // A place is looked up just before its address, as for a call's return.
    if (!event->stack.depth)
        stack_capture(&event->stack, (const char *)held->entry + 1, (FrameChain){0});
}

void journal_main_returned(void) {
    add(event_names[EVENT_MAIN_RETURNED], nullptr);
}

void journal_choice(int64_t value) {
    add(event_names[EVENT_CHOOSE], nullptr)->value = value;
}

static const char *access_name(bool write) {
    return event_names[write ? EVENT_WRITE_ACCESS : EVENT_READ_ACCESS];
}

void journal_access(const void *address, bool write, const void *site) {
    const char *kind = access_name(write);
    // A loop would otherwise push everything else out of the ring.
    for (uint64_t back = 1; back <= 2 && back <= outcome->event_count; back++) {
        const Event *last = &outcome->events[(outcome->event_count - back) % MAX_EVENTS];
        if (last->kind == kind && last->step == sim.steps && last->value == (intptr_t)site)
            return;
    }
    Event *event = add(kind, address);
    event->value = (intptr_t)site;
    // Another goroutine may have a name for it where the first had none.
    if (event->object >= 0 && outcome->event_count < MAX_EVENTS) {
        Object *object = &outcome->objects[event->object];
        if (!object->name[0] && !object->made_at)
            name_variable(object, heap_block_near(address));
    }
}

void journal_revise_value(Event *event, const void *value, size_t size) {
    event->value = read_integer(value, size);
    event->has_value = true;
}

void journal_store(Note note, const void *cell, const void *value, size_t size, int goroutine,
                   const void *site) {
    Event *event = add(note_names[note], cell);
    journal_revise_value(event, value, size);
    event->other = goroutine;
    stack_capture(&event->stack, site, (FrameChain){0});
}

Event *journal_value(const void *address, size_t size, bool write) {
    if (size > sizeof(int64_t) || (size & (size - 1)) != 0)
        return nullptr;
    Event *event = &outcome->events[(outcome->event_count - 1) % MAX_EVENTS];
    if (write) {
        unfinished.event = event;
        unfinished.address = address;
        unfinished.size = size;
    } else {
        journal_revise_value(event, address, size);
    }
    return event;
}

Event *journal_find_access(int goroutine, bool write, const void *const sites[2]) {
    for (uint64_t back = 1; back <= outcome->event_count && back <= MAX_EVENTS; back++) {
        Event *event = &outcome->events[(outcome->event_count - back) % MAX_EVENTS];
        if (event->kind == access_name(write) && event->goroutine == goroutine &&
            (event->value == (intptr_t)sites[0] || event->value == (intptr_t)sites[1]))
            return event;
    }
    return nullptr;
}

void journal_list_awaited(const Waiter *waiters, int objects[MAX_WAITED]) {
    int count = 0;
    for (const Waiter *w = waiters; w && count < MAX_WAITED - 1; w = w->also) {
        objects[count] = find_object(w->object);
        count += objects[count] >= 0;
    }
    objects[count] = -1;
}
