// Priorities for places in the code, not for goroutines: all who reach a low-ranked line wait there
// until nobody else can run. Its odds depend on the number of lines, not of goroutines or steps, so
// it finds the bug that hides among a hundred workers, or on a line that runs once in a long test.
#include "debug/symbols.h"
#include "sim/search/strategies.h"

static uint64_t salt;
static bool ranks_all; // otherwise a few lines come last, and the rest take random turns

static void begin(void) {
    sampling_begin();
    salt = (uint64_t)random_next(&sampling.random) << 32;
    ranks_all = sampling.variant % 2 == 0;
}

static uint64_t rank_of(const Actor *actor) {
    uint64_t site =
        symbols_in_program(actor->site) ? (const char *)actor->site - program_image.code : 0;
    uint64_t line = scramble(salt + 32 * site + actor->op) >> 48;
    if (!ranks_all && line % 4 != 0)
        line = 0;
    return line << 16 | random_next(&sampling.random) >> 16;
}

static void add(Actor *actor) {
    heap_add(actor, rank_of(actor));
}

static Actor *next(Actor *current, bool yielding) {
    return heap_next(current, !current ? 0 : yielding ? sampling_last_rank() : rank_of(current));
}

const Strategy sites_strategy = {
    .name = "sites", .begin = begin, .add = add, .next = next, .choose = sampling_choose};
