// Checks the partial-order reduction on random programs. It is linked in place of the runner.
//
//   usage: chanlab-runner FIRST_SEED PROGRAMS SIZE [MOST_SCHEDULES]
//
// Without the last argument it checks weak memory instead: see litmus.c.
//
// The reduction must reach exactly the results that brute force does. The brute force here shares
// no code with it. It also runs with the samplers' steps, and with waking up as a step of its own,
// and must reach nothing more. Nor may any sampler. One program in four may be held up, and one in
// four has first-come locks.
// Prints each program that disagrees, then a line of JSON with the counts.
#include <err.h>
#include <stdlib.h>

#include "sim/search/search.h"
#include "sim/search/strategies.h"
#include "tests/enumeration/litmus.h"
#include "tests/enumeration/programs.h"

enum { MAX_RESULTS = 1 << 20, MAX_DECISIONS = 1024, SAMPLES = 96 };

typedef struct {
    int count;
    uint64_t values[MAX_RESULTS];
} Set;

typedef struct {
    Set visible;
    Tally tally;
} Results;

static Results reduced, brute, fine, sampled;
static Results *collecting;

static int by_value(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void normalise(Set *set) {
    qsort(set->values, set->count, sizeof *set->values, by_value);
    int kept = 0;
    for (int i = 0; i < set->count; i++)
        if (i == 0 || set->values[i] != set->values[kept - 1])
            set->values[kept++] = set->values[i];
    set->count = kept;
}

static bool includes(const Set *set, const Set *part) {
    for (int i = 0; i < part->count; i++)
        if (!bsearch(&part->values[i], set->values, set->count, sizeof *set->values, by_value))
            return false;
    return true;
}

static bool equal(const Set *a, const Set *b) {
    return a->count == b->count && includes(a, b);
}

// `schedules` goes up before each run, and down again after one that the reduction gave up as
// redundant. So the next result takes that one's place.
static void collect(void) {
    collecting->visible.values[collecting->tally.schedules - 1] = program_result();
    // The search must go on past failures here, so a panic counts as an exit.
    bool is_cut_off = outcome->verdict == VERDICT_PANIC || outcome->verdict == VERDICT_MEMORY;
    if (is_cut_off && sim.strategy->touch)
        sim.strategy->touch(nullptr, TOUCH_WRITE);
    outcome->verdict = VERDICT_PASS;
}

static void run_program(void *) {
    sim_at_end(collect);
    program_run(collecting == &fine);
}

static void begin_collecting(Results *results) {
    collecting = results;
    results->tally = (Tally){0};
}

static void end_collecting(void) {
    collecting->visible.count = (int)collecting->tally.schedules;
    normalise(&collecting->visible);
}

// ---- Brute force: an odometer over all decisions ----

static struct {
    int value, count;
} decisions[MAX_DECISIONS];
static int decided, known;

static int decide(Choice choice, int count) {
    if (decided == MAX_DECISIONS)
        errx(EXIT_HARNESS, "a schedule has too many decisions");
    if (decided == known)
        decisions[known++].value = 0;
    decisions[decided].count = count;
    return decisions[decided++].value;
}

static void begin(void) {
    decided = 0;
}

static Actor *next(Actor *current, bool yielding) {
    uint32_t index = decide(CHOICE_TEST, (int)ready.count + (current != nullptr));
    return index == ready.count ? current : bag_take(index, current);
}

static bool stalls(const Actor *current, bool yielding) {
    return decide(CHOICE_STALL, 2);
}

static bool try_all(Results *results, uint64_t most) {
    static const Strategy strategy = {
        .begin = begin, .add = bag_add, .next = next, .choose = decide, .stalls = stalls};
    begin_collecting(results);
    known = 0;
    do {
        if (++results->tally.schedules > most)
            return false;
        sim_run(&strategy, results == &fine ? STEPS_OF_SAMPLING : STEPS_OF_PROOF, 1);
        while (known > 0 && ++decisions[known - 1].value == decisions[known - 1].count)
            known--;
    } while (known > 0);
    end_collecting();
    return true;
}

static void sample(uint64_t seed) {
    begin_collecting(&sampled);
    for (int i = 0; i < 2; i++)
        search(&(Budget){.seed = 2 * seed + i, .schedules = SAMPLES, .work = UINT64_MAX},
               &sampled.tally);
    end_collecting();
}

static struct {
    uint64_t programs, against_brute, against_fine, varied, faults;
    uint64_t results, reduced, abandoned, brute;
} totals;

static void require(bool holds, uint64_t seed, const char *what) {
    if (holds)
        return;
    totals.faults++;
    printf("seed %lu: %s\n", seed, what);
    program_print(stdout);
}

static void check(uint64_t seed, int size, uint64_t most) {
    program_generate(seed, size);
    habits = (Habits){0};
    subject.stall = seed % 4 == 1 ? SECOND_NS : 0;
    subject.first_come = seed % 4 == 2;
    sample(seed); // first, as in a real search: it finds out the program's habits
    begin_collecting(&reduced);
    if (prove(&(ProofLimits){most, UINT64_MAX}, &reduced.tally) != PROOF_COMPLETE)
        return;
    end_collecting();
    totals.programs++;
    // Releases commute on the grounds that one too many is caught in some order. That ends a
    // search.
    uint64_t misuse = VERDICT_MEMORY;
    if (bsearch(&misuse, reduced.visible.values, reduced.visible.count, sizeof misuse, by_value))
        return;
    require(includes(&reduced.visible, &sampled.visible), seed, "a sampler reached more");

    if (!try_all(&brute, most))
        return;
    totals.against_brute++;
    totals.varied += brute.visible.count > 1;
    totals.results += brute.visible.count;
    totals.reduced += reduced.tally.schedules;
    totals.abandoned += reduced.tally.abandoned;
    totals.brute += brute.tally.schedules;
    require(equal(&reduced.visible, &brute.visible), seed, "brute force differs");

    if (!try_all(&fine, most))
        return;
    totals.against_fine++;
    require(includes(&reduced.visible, &fine.visible), seed, "finer steps reach more");
}

int main(int argc, char **argv) {
    if (argc < 4 || (argc > 4 && strtoull(argv[4], nullptr, 10) > MAX_RESULTS))
        errx(EXIT_HARNESS, "usage: FIRST_SEED PROGRAMS SIZE [MOST_SCHEDULES]");
    uint64_t first = strtoull(argv[1], nullptr, 10);
    uint64_t count = strtoull(argv[2], nullptr, 10);
    subject = (Subject){.main = run_program, .limits = {100000, 100000, 1 << 20}};
    outcome = shared_memory(sizeof *outcome);
    sim_init();
    if (argc == 4) {
        litmus_check(first, count, (int)strtol(argv[3], nullptr, 10));
        return 0;
    }
    for (uint64_t seed = first; seed < first + count; seed++)
        check(seed, (int)strtol(argv[3], nullptr, 10), strtoull(argv[4], nullptr, 10));
    printf("{\"programs\": %lu, \"against_brute\": %lu, \"against_fine\": %lu, \"varied\": %lu, "
           "\"results\": %lu, \"reduced\": %lu, \"abandoned\": %lu, \"brute\": %lu, \"faults\": "
           "%lu}\n",
           totals.programs, totals.against_brute, totals.against_fine, totals.varied,
           totals.results, totals.reduced, totals.abandoned, totals.brute, totals.faults);
    return 0;
}
