// Goroutines' stacks, each above a guard as large as itself.
//
// Most have one of two standard sizes, at an address that depends on the slot alone. A thread that
// needs more is given the next part of a third area, which is dealt out afresh in each schedule.
// Either way a schedule sees the same addresses whatever ran before it.
//
// Checked code has larger frames than native code, and the harness runs on the same stack. So a
// thread that asks for a size gets several times as much, and the size is enforced by a comparison
// at the start of each basic block.
#include <err.h>
#include <sys/mman.h>

#include "sim/outcome.h"

constexpr int LARGE_STACKS = 512;
constexpr size_t SMALL_STACK = 256 << 10;
constexpr size_t LARGE_STACK = 8 << 20; // for main and for threads, as on Linux
constexpr size_t MEGABYTE = 1 << 20;
constexpr size_t CUSTOM_AREA = (size_t)256 << 30;

constexpr int HEADROOM = 4;          // how many times the requested size is mapped
constexpr size_t MAX_OVERHEAD = 256; // bytes of a frame that may be due to the checks

// Stacks of one size.
typedef struct {
    char *base;
    size_t size;
    bool mapped[MAX_GOROUTINES];
} StackArea;

typedef struct {
    char *bottom;
    size_t size;
} Region;

static StackArea small = {.size = SMALL_STACK}, large = {.size = LARGE_STACK};
static char *custom_base;
static size_t custom_used;
static Region custom_regions[MAX_GOROUTINES]; // by slot, kept for a slot that is used again

static char *reserve(void *hint, size_t size) {
    char *base = mmap(hint, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED)
        err(EXIT_HARNESS, "cannot reserve address space for stacks");
    madvise(base, size, MADV_NOHUGEPAGE);
    return base;
}

static void protect(char *start, size_t size, int access) {
    if (mprotect(start, size, access) != 0)
        err(EXIT_HARNESS, "cannot map a goroutine's stack");
}

void stacks_init(void) {
    small.base = reserve(nullptr, 2 * SMALL_STACK * MAX_GOROUTINES);
    large.base = reserve(nullptr, 2 * LARGE_STACK * LARGE_STACKS);
}

static Region standard_region(StackArea *area, size_t slot) {
    Region region = {area->base + (2 * slot + 1) * area->size, area->size};
    if (UNLIKELY(!area->mapped[slot])) {
        protect(region.bottom, region.size, PROT_READ | PROT_WRITE);
        area->mapped[slot] = true;
    }
    return region;
}

static void forget_custom_regions(void) {
    custom_used = 0;
    for (int slot = 0; slot < MAX_GOROUTINES; slot++)
        custom_regions[slot].size = 0;
}

static Region custom_region(size_t slot, size_t size) {
    if (custom_regions[slot].size >= size)
        return custom_regions[slot];
    if (!custom_base) // the hint is far from whatever else may have been mapped by now
        custom_base = reserve(large.base - 2 * CUSTOM_AREA, CUSTOM_AREA);
    if (custom_used + 2 * size > CUSTOM_AREA)
        sched_fail(failure_too_much_memory());
    char *guard = custom_base + custom_used;
    protect(guard, size, PROT_NONE);
    protect(guard + size, size, PROT_READ | PROT_WRITE);
    custom_used += 2 * size;
    sim_at_end(forget_custom_regions);
    return custom_regions[slot] = (Region){guard + size, size};
}

static Region region_for(const G *g, size_t slot, size_t request) {
    if (g->role != ROLE_THREAD && g->number != 1)
        return standard_region(&small, slot);
    size_t size = request ? (HEADROOM * request + 2 * MEGABYTE - 1) & -MEGABYTE : LARGE_STACK;
    return size <= LARGE_STACK && slot < LARGE_STACKS ? standard_region(&large, slot)
                                                      : custom_region(slot, size);
}

char *stack_give(G *g, size_t slot, size_t request) {
    Region region = region_for(g, slot, request);
    g->fiber.bottom = region.bottom;
    g->fiber.size = region.size;
    g->stack_size = request ? request : region.size;
    // Tops are staggered so as not to share cache sets.
    char *top = region.bottom + region.size - slot % 8 * 448;
    g->stack_limit = request && !SANITIZER_PADS_FRAMES ? (uintptr_t)top - request : 0;
    return top;
}

// Up to half of each frame is put down to the checks, and the limit moves down by that much.
void stack_passed_limit(void) {
    G *g = sim.current;
    const char *top = g->fiber.bottom + g->fiber.size;
    const CallFrame *frame = __builtin_frame_address(0);
    size_t allowed = g->stack_size;
    for (; frame->caller > frame && (const char *)frame->caller < top; frame = frame->caller) {
        size_t half = ((const char *)frame->caller - (const char *)frame) / 2;
        allowed += half < MAX_OVERHEAD ? half : MAX_OVERHEAD;
    }
    sim.stack_limit = g->stack_limit = (uintptr_t)frame - allowed;
    if ((uintptr_t)__builtin_frame_address(0) < g->stack_limit)
        sched_fail(stack_overflow(g));
}

Failure stack_overflow(const G *g) {
    return failure_stack_overflow(g->number, (int64_t)(g->stack_size >> 10));
}
