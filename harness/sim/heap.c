// A bump allocator with a table of its blocks.
//
// Freed memory stays unused, so a late use is always seen for what it is, and two blocks never
// share a history in the race detector. Only once a quarter of the limit is gone do blocks get
// reused, by size class; a reuse is ordered after the free, which can hide a race but not invent
// one.
#include "sim/heap.h"

#include <err.h>
#include <string.h>
#include <sys/mman.h>

#include "sim/outcome.h"

// Low enough to be free under every sanitizer, so that printed addresses repeat from run to run.
#define PREFERRED_ADDRESS ((void *)0x50000000)

constexpr int GAP = 32;
constexpr int POISON_AHEAD = 1 << 16;
constexpr int SIZE_CLASSES = 64;

static char *arena;
static size_t used, poisoned, in_use;
static Block *blocks, *timers;
static size_t count, first_reusable;
static Block *reusable[SIZE_CLASSES];

// An explained run keeps whole stacks for its first blocks, so that memory which provided code
// allocates or frees can be put down to its caller.
constexpr int TRACED = 8192;
static Stack made_in[TRACED], freed_in[TRACED];

static bool is_traced(const Block *block) {
    return UNLIKELY(sim.explaining) && block->made == MADE_BY_MALLOC && block - blocks < TRACED;
}

static void keep_stack(Stack *stacks, const Block *block) {
    if (is_traced(block))
        stack_capture(&stacks[block - blocks], nullptr, goroutine_frames(sim.current));
}

static void *map(void *hint, size_t size) {
    void *memory = mmap(hint, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        err(EXIT_HARNESS, "cannot reserve address space for the heap");
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

void heap_init(void) {
    arena = map(PREFERRED_ADDRESS, subject.limits.heap + 2UL * POISON_AHEAD);
    blocks = map(nullptr, (subject.limits.heap / GAP + 1) * sizeof(Block));
}

void heap_reset(void) {
    sanitizer_poison(arena, used);
    if (first_reusable != SIZE_MAX)
        memset((void *)reusable, 0, sizeof reusable);
    used = count = in_use = 0;
    first_reusable = SIZE_MAX;
    timers = nullptr;
}

static int size_class(size_t size) {
    return size <= 16 ? 4 : 64 - __builtin_clzl(size - 1);
}

static Block *extend(size_t size, size_t alignment) {
    size_t start = (used + GAP + alignment - 1) & -alignment;
    if (size > subject.limits.heap || start + size > subject.limits.heap)
        sched_fail(failure_heap_full((int64_t)(subject.limits.heap >> 20)));
    used = start + size;
    if (used + GAP > poisoned) {
        size_t end = (used + POISON_AHEAD) & -(size_t)GAP;
        sanitizer_poison(arena + poisoned, end - poisoned);
        poisoned = end;
    }
    Block *block = &blocks[count];
    block->address = arena + start;
    ((size_t *)block->address)[-1] = count++;
    return block;
}

static Block *reuse_or_extend(size_t size, size_t alignment) {
    if (first_reusable == SIZE_MAX)
        first_reusable = count;
    int class = size_class(size);
    Block *block = reusable[class];
    if (!block || (uintptr_t)block->address % alignment != 0)
        return extend((size_t)1 << class, alignment);
    reusable[class] = block->next_free;
    race_acquire(block);
    return block;
}

// Rounding a huge block up to its class would cost too much of the limit.
static bool can_reuse(size_t size, Made made) {
    return made != MADE_TIMER && size <= subject.limits.heap / 8;
}

void *heap_alloc(size_t size, size_t alignment, Made made, const void *site) {
    Block *block = used > subject.limits.heap / 4 && can_reuse(size, made)
                       ? reuse_or_extend(size, alignment)
                       : extend(size, alignment);
    *block = (Block){.address = block->address,
                     .size = size,
                     .made_at = site,
                     .made_by = sim.current->number,
                     .made = made};
    keep_stack(made_in, block);
    if (made == MADE_TIMER) {
        block->next_timer = timers;
        timers = block;
    }
    if (made != MADE_INTERNALLY)
        in_use += size;
    sanitizer_unpoison(block->address, size);
    sim_charge(size / 256);
    return block->address;
}

void *heap_alloc_zeroed(size_t size) {
    return memset(heap_alloc(size, 16, MADE_INTERNALLY, nullptr), 0, size);
}

void heap_free(Block *block, const void *site) {
    block->freed_at = site;
    block->freed_by = sim.current->number;
    keep_stack(freed_in, block);
    if (block->made != MADE_INTERNALLY)
        in_use -= block->size;
    if (block->made == MADE_BY_MALLOC && block->size > 0)
        sim_access(block->address, block->size, true, site);
    sanitizer_poison(block->address, (block->size + 7) & ~7UL);
    if ((size_t)(block - blocks) >= first_reusable && can_reuse(block->size, block->made)) {
        race_release(block);
        block->next_free = reusable[size_class(block->size)];
        reusable[size_class(block->size)] = block;
    }
}

void *sched_alloc(size_t size, Made made, const void *site) {
    if (made == MADE_TIMER) // timers_running may see it before its maker's next operation
        sim.current->fresh = false;
    return heap_alloc(size, 16, made, site);
}

void sched_free(void *memory, const void *site) {
    heap_free(heap_block_at(memory), site);
}

static bool heap_owns(const void *address) {
    return (uintptr_t)address - (uintptr_t)arena < poisoned;
}

Block *heap_block_near(const void *address) {
    if (!heap_owns(address) || count == 0)
        return nullptr;
    size_t low = 0;
    for (size_t high = count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        // The far end of a gap is more likely before the next block than after this one.
        *(blocks[middle].address - GAP / 4 <= (const char *)address ? &low : &high) = middle;
    }
    return &blocks[low];
}

Block *heap_block_at(const void *address) {
    if ((uintptr_t)address - (uintptr_t)(arena + GAP) > used || (uintptr_t)address % 16 != 0)
        return nullptr;
    size_t index = ((const size_t *)address)[-1]; // a stray write may have changed it
    Block *block = index < count && blocks[index].address == address ? &blocks[index]
                                                                     : heap_block_near(address);
    return block && block->address == address ? block : nullptr;
}

const Block *heap_timers(void) {
    return timers;
}

size_t heap_in_use(void) {
    return in_use;
}

static void add_callers(Mention *mention, const Stack *stacks, const Block *block) {
    if (is_traced(block))
        mention->stack = stacks[block - blocks];
}

void heap_mention(const Block *block) {
    add_callers(outcome_mention(MENTION_ALLOCATED, block->made_by, block->made_at), made_in, block);
    if (block->freed_at)
        add_callers(outcome_mention(MENTION_FREED, block->freed_by, block->freed_at), freed_in,
                    block);
}

void heap_check_all_freed(void) {
    for (const Block *block = blocks; block < blocks + count; block++) {
        if (block->freed_at || block->made == MADE_INTERNALLY)
            continue;
        heap_mention(block);
        sched_fail_overall(block->made == MADE_CHANNEL ? failure_channel_not_released()
                           : block->made == MADE_TIMER ? failure_timer_not_freed()
                                                       : failure_memory_not_freed());
    }
}
