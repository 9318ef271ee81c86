// Checks weak memory on random programs, against the axioms.
//
// The search may reach no outcome that RC11 forbids. It must reach all that RC11 allows, unless the
// program mixes sequentially consistent operations with weaker ones: those it orders as they run.
#include "tests/enumeration/litmus.h"

#include "core/random.h"
#include "sim/search/strategies.h"
#include "tests/enumeration/rc11.h"

uint32_t WRAP(__tsan_atomic32_load)(uint32_t *cell, int order);
void WRAP(__tsan_atomic32_store)(uint32_t *cell, uint32_t value, int order);
uint32_t WRAP(__tsan_atomic32_exchange)(uint32_t *cell, uint32_t value, int order);
uint32_t WRAP(__tsan_atomic32_compare_exchange_val)(uint32_t *cell, uint32_t expected,
                                                    uint32_t value, int order, int failure_order);
void WRAP(__tsan_atomic_thread_fence)(int order);

enum { MAX_OUTCOMES = 1 << 13, MOST_SCHEDULES = 200000 };
typedef enum { NONE_SEQUENTIAL, ALL_SEQUENTIAL, SOME_SEQUENTIAL } Mixture;

typedef struct {
    int count;
    uint64_t values[MAX_OUTCOMES];
} Outcomes;

static Litmus litmus;
static Outcomes allowed, reached;
static uint32_t cells[LITMUS_CELLS];
static uint64_t seen;

static bool has(const Outcomes *set, uint64_t outcome) {
    for (int i = 0; i < set->count; i++)
        if (set->values[i] == outcome)
            return true;
    return false;
}

static void add(Outcomes *set, uint64_t outcome) {
    if (!has(set, outcome) && set->count < MAX_OUTCOMES)
        set->values[set->count++] = outcome;
}

static int count_outside(const Outcomes *set, const Outcomes *other) {
    int count = 0;
    for (int i = 0; i < set->count; i++)
        count += !has(other, set->values[i]);
    return count;
}

static int order_for(LitmusKind kind, uint32_t strength) {
    static const int halves[] = {[LOAD] = __ATOMIC_ACQUIRE, [STORE] = __ATOMIC_RELEASE};
    static const int any[] = {__ATOMIC_RELAXED, __ATOMIC_ACQUIRE, __ATOMIC_RELEASE,
                              __ATOMIC_ACQ_REL};
    return kind <= STORE ? (strength % 2 ? halves[kind] : __ATOMIC_RELAXED) : any[strength];
}

static void generate(uint64_t seed, int size, Mixture mixture) {
    static const LitmusKind kinds[] = {LOAD,  LOAD,  LOAD,     LOAD, STORE, STORE,
                                       STORE, STORE, EXCHANGE, SWAP, FENCE, FENCE};
    uint64_t random = scramble(seed);
    uint32_t threads = 2 + random_below(&random, size / 2 - 1);
    litmus.length = size;
    for (int i = 0; i < size; i++) {
        LitmusKind kind = kinds[random_below(&random, sizeof kinds / sizeof *kinds)];
        bool is_sequential =
            mixture == ALL_SEQUENTIAL || (mixture == SOME_SEQUENTIAL && random_below(&random, 2));
        litmus.code[i] = (LitmusInstruction){
            .thread = (int)(i % threads),
            .cell = (int)(i / threads + i % threads + (random_below(&random, 4) == 0)) % 2,
            .kind = kind,
            .order = is_sequential ? __ATOMIC_SEQ_CST : order_for(kind, random_below(&random, 4))};
    }
}

static uint32_t execute(LitmusInstruction one, uint32_t value) {
    uint32_t *cell = &cells[one.cell];
    switch (one.kind) {
    case LOAD:
        return WRAP(__tsan_atomic32_load)(cell, one.order);
    case EXCHANGE:
        return WRAP(__tsan_atomic32_exchange)(cell, value, one.order);
    case SWAP:
        return WRAP(__tsan_atomic32_compare_exchange_val)(cell, 0, value, one.order, one.order);
    case STORE:
        WRAP(__tsan_atomic32_store)(cell, value, one.order);
        return 0;
    default:
        WRAP(__tsan_atomic_thread_fence)(one.order);
        return 0;
    }
}

static void run_thread(void *number) {
    for (int i = 0; i < litmus.length; i++) {
        if (litmus.code[i].thread != (intptr_t)number)
            continue;
        uint32_t value = execute(litmus.code[i], i + 1);
        seen |= outcome_part(i, value);
    }
}

static void collect(void) {
    if (sim.alive > 0) // the run was abandoned
        return;
    for (int cell = 0; cell < LITMUS_CELLS; cell++)
        seen |= outcome_part(LITMUS_LENGTH + cell, cells[cell]);
    add(&reached, seen);
}

static void run_litmus(void *) {
    seen = cells[0] = cells[1] = 0;
    sim_at_end(collect);
    for (intptr_t thread = 0; thread < LITMUS_THREADS; thread++)
        sched_spawn(run_thread, (void *)thread, -1, nullptr);
}

static void allow(uint64_t outcome) {
    add(&allowed, outcome);
}

static void print_fault(uint64_t seed, const char *what) {
    static const char *const names[] = {"load", "store", "exchange", "swap", "fence"};
    printf("seed %lu: %s\n", seed, what);
    for (const LitmusInstruction *one = litmus.code; one < litmus.code + litmus.length; one++)
        printf("  thread %d: %s cell %d, order %d\n", one->thread, names[one->kind], one->cell,
               one->order);
}

// How many more outcomes it has than it would if every operation were sequentially consistent.
static int count_weak_outcomes(void) {
    int count = allowed.count;
    for (int i = 0; i < litmus.length; i++)
        litmus.code[i].order = __ATOMIC_SEQ_CST;
    allowed.count = 0;
    rc11_outcomes(&litmus, allow);
    return count - allowed.count;
}

void litmus_check(uint64_t first_seed, uint64_t count, int size) {
    static const Mixture mixtures[] = {NONE_SEQUENTIAL, SOME_SEQUENTIAL, NONE_SEQUENTIAL,
                                       SOME_SEQUENTIAL, ALL_SEQUENTIAL};
    int programs = 0;
    int weak = 0;
    int short_of_all = 0;
    int faults = 0;
    subject.main = run_litmus;
    for (uint64_t seed = first_seed; seed < first_seed + count; seed++) {
        Mixture mixture = mixtures[seed % (sizeof mixtures / sizeof *mixtures)];
        generate(seed, size, mixture);
        allowed.count = reached.count = 0;
        if (prove(&(ProofLimits){MOST_SCHEDULES, UINT64_MAX}, &(Tally){0}) != PROOF_COMPLETE)
            continue;
        rc11_outcomes(&litmus, allow);
        bool has_forbidden = count_outside(&reached, &allowed) > 0;
        bool misses = count_outside(&allowed, &reached) > 0;
        if (has_forbidden || (misses && mixture != SOME_SEQUENTIAL)) {
            faults++;
            print_fault(seed, has_forbidden ? "a forbidden outcome" : "an outcome is missed");
        }
        programs++;
        short_of_all += misses;
        weak += count_weak_outcomes() > 0;
    }
    printf("{\"programs\": %d, \"weak\": %d, \"short_of_all\": %d, \"faults\": %d}\n", programs,
           weak, short_of_all, faults);
}
