// The heap profile, sampled as Go's is. Each allocated byte has the same small chance of being
// picked, so a block of `size` bytes is picked with probability 1 - exp(-size / rate), and then
// stands for the inverse of that many blocks. Any other block costs a subtraction when it is
// allocated, and a look at one bucket when it is freed.
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/random.h"
#include "profile/profile.h"

constexpr int DEFAULT_RATE = 512 << 10;
constexpr int BUCKET_BITS = 16;

#define TYPES                                                                                      \
    {                                                                                              \
        {"alloc_objects", "count"},                                                                \
        {"alloc_space", "bytes"},                                                                  \
        {"inuse_objects", "count"},                                                                \
        {"inuse_space", "bytes"},                                                                  \
    }
static const Measures HEAP = {4, TYPES, INUSE_SPACE, {"space", "bytes"}};
static const Measures ALLOCS = {4, TYPES, ALLOC_SPACE, {"space", "bytes"}};

// A picked block that has not been freed.
typedef struct Picked {
    const void *block;
    double objects, space; // that it stands for
    Record *record;
    struct Picked *next;
} Picked;

static int64_t rate; // bytes between samples, on average; 0 if there are to be none
static uint64_t draws;

static unsigned lock; // protects these. Nothing may be freed under it.
static Picked *buckets[1 << BUCKET_BITS];
static Profile totals;

static Picked **bucket_of(const void *block) {
    return &buckets[(uintptr_t)block * GOLDEN_RATIO >> (64 - BUCKET_BITS)];
}

// The distance to the next picked byte is exponentially distributed.
static int64_t draw_distance(void) {
    uint64_t bits = scramble(__atomic_add_fetch(&draws, GOLDEN_RATIO, __ATOMIC_RELAXED));
    double uniform = (double)((bits >> 11) + 1) * 0x1p-53;
    return rate == 1 ? 1 : 1 + (int64_t)(-log(uniform) * (double)rate);
}

static void pick(const void *block, size_t size) {
    Trace trace;
    trace_take(&trace, nullptr);
    Picked *picked = trace.depth ? malloc(sizeof *picked) : nullptr; // no frames: not the program's
    if (!picked)
        return;
    double objects = rate == 1 ? 1 : -1 / expm1(-(double)size / (double)rate);
    double space = objects * (double)size;
    Picked **bucket = bucket_of(block);
    os_lock(&lock);
    Record *record = profile_add(&totals, &trace, (double[]){objects, space, objects, space});
    *picked = (Picked){block, objects, space, record, *bucket};
    if (record)
        PUBLISH(*bucket, picked);
    os_unlock(&lock);
    if (!record)
        free(picked);
}

[[gnu::noinline]] static void reach_sample(const void *block, size_t size) {
    int before = errno;
    int64_t distance = profiler_enter();
    if (distance == 0) // this is the thread's first allocation
        distance = draw_distance();
    if ((int64_t)size >= distance) {
        pick(block, size);
        distance = draw_distance();
    } else {
        distance -= (int64_t)size;
    }
    profiler_leave(distance);
    errno = before;
}

void heap_allocated(const void *block, size_t size) {
    if (UNLIKELY(!block))
        return;
    if (LIKELY((int64_t)size < bytes_until_sample))
        bytes_until_sample -= (int64_t)size;
    else if (rate)
        reach_sample(block, size);
}

[[gnu::noinline]] static void unpick(Picked **link, const void *block) {
    int64_t entered = profiler_enter();
    os_lock(&lock);
    while (*link && (*link)->block != block)
        link = &(*link)->next;
    Picked *picked = *link;
    if (picked) {
        POKE(*link, picked->next);
        picked->record->values[INUSE_OBJECTS] -= picked->objects;
        picked->record->values[INUSE_SPACE] -= picked->space;
    }
    os_unlock(&lock);
    if (picked)
        free(picked);
    profiler_leave(entered);
}

void heap_freed(const void *block) {
    Picked **bucket = bucket_of(block);
    if (UNLIKELY(PEEK(*bucket)))
        unpick(bucket, block);
}

static Profile copy_totals(const Measures *measures) {
    Profile profile = profile_make(measures, rate);
    os_lock(&lock);
    profile_merge(&profile, &totals, 1);
    os_unlock(&lock);
    return profile;
}

Profile heap_profile(void) {
    return copy_totals(&HEAP);
}

Profile allocs_profile(void) {
    return copy_totals(&ALLOCS);
}

static int64_t wanted_rate(void) {
    static const char name[] = "memprofilerate=";
    const char *settings = getenv("GODEBUG");
    const char *found = settings ? strstr(settings, name) : nullptr;
    if (!found)
        return DEFAULT_RATE;
    const char *text = found + strlen(name);
    char *end = nullptr;
    long long bytes = strtoll(text, &end, 10);
    if (end == text || (*end && *end != ',') || bytes < 0 || bytes > INT32_MAX) {
        fprintf(stderr, "memprofilerate in GODEBUG must be a number of bytes from 0 to %d\n",
                INT32_MAX);
        _exit(2);
    }
    return bytes;
}

// The thread that held the lock is not in the child.
static void stop_in_child(void) {
    rate = 0;
    lock = 0;
}

// After chanlab_start, and before the program's own constructors.
[[gnu::constructor(102)]] static void start(void) {
    pthread_atfork(nullptr, nullptr, stop_in_child);
    memory_keep_none(); // or a channel would count for whichever call first had its block
    draws = (uint64_t)sched_now();
    rate = wanted_rate();
    allocator_watch();
    errno = 0;
}
