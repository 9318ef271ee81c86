// C11's weak memory, as RC11 defines it (Lahav, Vafeiadis, Kang, Hur and Dreyer, 2017).
//
// Each atomic variable has a history of its stores, in modification order; memory holds the last.
// A view gives a timestamp for each variable. A goroutine may read any store that is not older than
// its view, and may put its own store after any such, though never between an update and the store
// that the update read. Reading or writing a store moves the view up to it. A release leaves the
// view in its store and an acquire takes it over, as do the edges of locks and channels.
//
// Sequentially consistent operations are ordered as they run, through one global view.
//
// Forgetting the histories only rules out stale values, so that is what is done when a table fills.
#include "sim/weak.h"

#include <string.h>

#include "core/random.h"
#include "sim/journal.h"

constexpr int MAX_LOCATIONS = 64;
constexpr int HISTORY = 16;
constexpr int TABLE_BITS = 12;
constexpr int MAX_VIEWS = 3 << (TABLE_BITS - 2);
constexpr int VIEWS_AN_OPERATION = 8; // at most, that it may make
constexpr uint32_t GAP = 1 << 12;     // between timestamps, to leave room for later arrivals

typedef struct {
    uint32_t at[MAX_LOCATIONS];
} View;

typedef struct {
    uint32_t time;
    bool is_update;
    uint64_t value;
    int goroutine; // 0 for the value that the variable had to begin with
    const void *site;
    View *view; // what acquiring it gives
} Store;

typedef struct Location {
    size_t size;
    int count;
    bool truncated;
    Store stores[HISTORY + 1]; // those beyond `count` only keep their views' storage
    View storage[HISTORY + 1];
} Location;

// A goroutine has a view of its own, the one of its last release fence, the one that its next
// acquire fence will give it, and the one of its last release store to each variable.
typedef enum { OF_PLACE, OWN, FENCED, UNACQUIRED, RELEASED } Purpose;

static struct {
    uint64_t generation, key;
    View view;
} views[1 << TABLE_BITS];

bool views_in_use;
static Location locations[MAX_LOCATIONS];
static const void *cells[MAX_LOCATIONS];
static int location_count, view_count;
static uint64_t generation = 1;
static View sequential;
static bool any_weak, any_forgotten;

void weak_settle(void) {
    if (!views_in_use)
        return;
    views_in_use = false;
    location_count = view_count = 0;
    generation++;
    sequential = (View){0};
}

void weak_reset(void) {
    weak_settle();
    any_weak = any_forgotten = false;
}

static void forget(void) {
    any_forgotten = true;
    sim.incomplete |= any_weak;
    weak_settle();
}

static bool has_room(void) {
    if (view_count + VIEWS_AN_OPERATION > MAX_VIEWS)
        forget();
    return views_in_use;
}

// Returns nullptr if there is none, unless told to make it.
static View *find_view(const void *owner, uint64_t purpose, bool make) {
    uint64_t key = (uintptr_t)owner << 8 | purpose;
    size_t at = key * GOLDEN_RATIO >> (64 - TABLE_BITS);
    while (views[at].generation == generation && views[at].key != key)
        at = (at + 1) % (1 << TABLE_BITS);
    if (views[at].generation == generation)
        return &views[at].view;
    if (!make)
        return nullptr;
    view_count++;
    views[at] = (typeof(*views)){generation, key, {}};
    return &views[at].view;
}

static View *own_view(uint64_t purpose, bool make) {
    return find_view(sched_fiber(sim.current), purpose, make);
}

static void join(View *into, const View *from) {
    for (int i = 0; from && i < location_count; i++)
        into->at[i] = into->at[i] > from->at[i] ? into->at[i] : from->at[i];
}

static View *view_of(void *fiber) {
    return fiber ? find_view(fiber, OWN, true) : own_view(OWN, true);
}

void views_acquire(void *fiber, const void *place) {
    if (has_room())
        join(view_of(fiber), find_view(place, OF_PLACE, false));
}

void views_release(void *fiber, const void *place) {
    if (has_room())
        join(find_view(place, OF_PLACE, true), view_of(fiber));
}

void views_meet(void *fiber) {
    if (!has_room())
        return;
    join(view_of(fiber), view_of(nullptr));
    join(view_of(nullptr), view_of(fiber));
}

static uint64_t in_memory(const Atomic *atomic) {
    uint64_t value = 0;
    memcpy(&value, atomic->cell, atomic->size);
    return value;
}

static void begin_history(Location *location, const Atomic *atomic, uint32_t time) {
    location->size = atomic->size;
    location->count = 1;
    location->truncated = false;
    for (int i = 0; i <= HISTORY; i++)
        location->stores[i].view = &location->storage[i];
    location->stores[0] = (Store){.time = time, .value = atomic->value, .view = location->storage};
    location->storage[0] = (View){0};
}

// A variable needs a history only once it has been stored to.
static Location *location_of(const Atomic *atomic) {
    for (int i = 0; i < location_count; i++) {
        if (cells[i] != atomic->cell)
            continue;
        Location *location = &locations[i];
        const Store *last = &location->stores[location->count - 1];
        if (last->time > UINT32_MAX - 2 * GAP) {
            forget();
            break;
        }
        if (last->value != atomic->value || location->size != atomic->size) // by a plain write
            begin_history(location, atomic, last->time + GAP);
        return location;
    }
    if (atomic->access == ATOMIC_READ)
        return nullptr;
    if (location_count == MAX_LOCATIONS)
        forget();
    views_in_use = true;
    cells[location_count] = atomic->cell;
    begin_history(&locations[location_count], atomic, 0);
    return &locations[location_count++];
}

static bool fails_on(const Atomic *atomic, uint64_t value) {
    return atomic->compares && value != atomic->expected;
}

static bool may_use(const Atomic *atomic, int index, uint32_t seen) {
    const Store *store = &atomic->location->stores[index];
    bool fails = fails_on(atomic, store->value);
    bool is_sequential = (fails ? atomic->failure_order : atomic->order) == __ATOMIC_SEQ_CST;
    if (store->time < seen ||
        (is_sequential && store->time < sequential.at[atomic->location - locations]))
        return false;
    sim.incomplete |= index == 0 && atomic->location->truncated && any_weak && store->time > seen;
    if (atomic->access == ATOMIC_READ || fails)
        return true;
    bool fits = store[1].time - store->time > 1;
    sim.incomplete |= !fits;
    return fits && !store[1].is_update;
}

static void choose_store(Atomic *atomic) {
    const Location *location = atomic->location;
    uint32_t seen = own_view(OWN, true)->at[location - locations];
    int options[HISTORY];
    int count = 0;
    options[count++] = location->count - 1;
    for (int index = location->count - 2; index >= 0 && !sim.spin->sees_latest; index--)
        if (may_use(atomic, index, seen))
            options[count++] = index;
    atomic->index = options[count > 1 ? sched_choose(CHOICE_MEMORY, count) : 0];
    atomic->value = location->stores[atomic->index].value;
    atomic->is_stale = atomic->index != options[0];
    sim.spin->saw_stale |= atomic->is_stale;
}

void weak_place(Atomic *atomic) {
    atomic->value = in_memory(atomic);
    if (sim.stepping != STEPS_OF_FORMAT_1) {
        any_weak |= atomic->order != __ATOMIC_SEQ_CST ||
                    (atomic->compares && atomic->failure_order != __ATOMIC_SEQ_CST);
        sim.incomplete |= any_weak && any_forgotten;
        if (atomic->order == __ATOMIC_SEQ_CST && is_proving())
            sim_touch(&sequential, TOUCH_READ);
        has_room();
        atomic->location = location_of(atomic);
    }
    if (atomic->location)
        choose_store(atomic);
    if (fails_on(atomic, atomic->value)) {
        atomic->access = ATOMIC_READ;
        atomic->order = atomic->failure_order;
    }
}

static void tell_of(Note note, const Atomic *atomic, const Store *store) {
    journal_store(note, atomic->cell, &store->value, atomic->size, store->goroutine, store->site);
}

static const Store *latest_of(const Location *location) {
    return &location->stores[location->count - 1];
}

void weak_read(const Atomic *atomic) {
    if (!atomic->location)
        return;
    const Store *store = &atomic->location->stores[atomic->index];
    View *own = own_view(OWN, true);
    own->at[atomic->location - locations] = store->time;
    join(order_acquires(atomic->order) ? own : own_view(UNACQUIRED, true), store->view);
    if (atomic->is_stale && sim.explaining) {
        tell_of(NOTE_SAW_STORE, atomic, store);
        tell_of(NOTE_MISSED_STORE, atomic, latest_of(atomic->location));
    }
}

// Makes room after the store at `index`, and returns the new one with only its view's storage set.
static Store *insert_after(Location *location, int index) {
    Store *at = &location->stores[index + 1];
    View *spare = location->stores[location->count].view;
    memmove(at + 1, at, (location->count++ - index - 1) * sizeof *at);
    at->view = spare;
    return at;
}

static void drop_oldest(Location *location) {
    View *spare = location->stores[0].view;
    memmove(location->stores, location->stores + 1, --location->count * sizeof(Store));
    location->stores[location->count].view = spare;
    location->truncated = true;
}

void weak_write(const Atomic *atomic, uint64_t value) {
    if (!atomic->is_stale)
        memcpy(atomic->cell, &value, atomic->size);
    Location *location = atomic->location;
    if (!location)
        return;
    if (atomic->is_stale && atomic->access == ATOMIC_WRITE && sim.explaining)
        tell_of(NOTE_OVERWRITTEN, atomic, latest_of(location));
    int64_t number = location - locations;
    Store *store = insert_after(location, atomic->index);
    const Store *before = store - 1;
    uint32_t time = before->time + (atomic->is_stale ? (store[1].time - before->time) / 2 : GAP);
    *store = (Store){time,         atomic->access == ATOMIC_UPDATE,
                     value,        sim.current->number,
                     atomic->site, store->view};

    View *own = own_view(OWN, true);
    own->at[number] = time;
    if (atomic->order == __ATOMIC_SEQ_CST)
        sequential.at[number] = time;
    // A release sequence goes on through updates, and through the same goroutine's later stores.
    View *released = own_view(RELEASED + number, order_releases(atomic->order));
    if (order_releases(atomic->order))
        join(released, own);
    *store->view = store->is_update ? *before->view : (View){0};
    join(store->view, released);
    join(store->view, own_view(FENCED, false));
    if (location->count > HISTORY)
        drop_oldest(location);
}

void weak_fence(int order) {
    if (order == __ATOMIC_SEQ_CST)
        sched_touch(&sequential);
    if (!has_room())
        return;
    View *own = own_view(OWN, true);
    if (order_acquires(order))
        join(own, own_view(UNACQUIRED, false));
    if (order == __ATOMIC_SEQ_CST) {
        join(own, &sequential);
        join(&sequential, own);
    }
    if (order_releases(order))
        join(own_view(FENCED, true), own);
}
