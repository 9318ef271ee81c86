// The runner: loads a program, and for each test searches, shrinks, explains and reports.
//
// Each of those stages runs in a fresh fork of this process, which never runs a schedule itself. So
// no test affects another, and every stage sees the program at the same addresses.
#include <dlfcn.h>
#include <err.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runner/lockdown.h"
#include "runner/report.h"
#include "runner/subjects.h"
#include "runner/supervise.h"
#include "sim/journal.h"
#include "sim/search/strategies.h"

// A failure that cost more than this is not run again, to shrink it or even to explain it.
constexpr int MOST_TO_SHRINK = 200000;
constexpr int MOST_TO_EXPLAIN = 3000000;

constexpr int FEW_SCHEDULES = 100;

static Options options;
static Tally *tally;

static void run_search(void *budget) {
    search(budget, tally);
}

static void run_helper(void *) {
    prove_as_helper();
}

// Each helper has a supervisor and an outcome of its own, since a failure may end its process.
static pid_t start_helper(int member) {
    pid_t pid = supervise_fork_peer();
    if (pid > 0)
        return pid;
    outcome = shared_memory(sizeof *outcome);
    team_join(member);
    supervise(run_helper, nullptr);
    if (outcome->verdict != VERDICT_PASS)
        team_report_failure();
    supervise_exit(0);
}

static void search_as_team(Budget *budget) {
    pid_t helpers[MAX_TEAM] = {};
    team_begin(options.team);
    for (int member = 1; member < options.team; member++)
        helpers[member] = start_helper(member);
    supervise(run_search, budget);
    team_stop();
    for (int member = 1; member < options.team; member++)
        waitpid(helpers[member], nullptr, 0);
    team_end();
}

static void run_shrink(void *shrinker) {
    shrink_continue(shrinker);
}

static void run_plan(void *plan) {
    follow(plan);
}

static void run_explained(void *plan) {
    sim.explaining = true;
    access_watch(outcome->address, outcome->size);
    follow(plan);
}

// Replaces `outcome` with a fresh one in which the plan is explained, if it fails as `found` did.
static bool explain(Plan *plan, const Outcome *found) {
    // A shrunk plan may race on other memory than the first did, or be shorter, so find out.
    bool is_long = found->steps > MAX_EVENTS;
    if (found->address || is_long)
        supervise(run_plan, plan);
    journal_expect(is_long ? outcome->steps : 0);
    supervise(run_explained, plan);
    if (outcome->verdict != found->verdict)
        return false;
    if (follow_needed->segments < plan->segment_count)
        plan->segment_count = follow_needed->segments;
    plan->pick_count = follow_needed->picks;
    return true;
}

static void report_failure(const char *name, const char *about) {
    Outcome *found = outcome;
    outcome = shared_memory(sizeof *outcome);
    Shrinker *shrinker = shrink_begin(found);
    bool repeatable = found->work != UINT64_MAX && found->verdict != VERDICT_INTERRUPTED;
    bool cheap = repeatable && !options.quick && found->work <= MOST_TO_EXPLAIN &&
                 found->verdict != VERDICT_LIMIT;
    while (cheap && !options.plan && found->work <= MOST_TO_SHRINK && !shrink_finished(shrinker) &&
           outcome->verdict != VERDICT_INTERRUPTED && !supervise_is_out_of_time())
        supervise(run_shrink, shrinker);

    if (outcome->verdict == VERDICT_INTERRUPTED)
        report(name, about, tally, outcome, nullptr);
    else if (cheap && explain(shrink_result(shrinker), found))
        report(name, about, tally, outcome, shrink_result(shrinker));
    else if (cheap && explain(&found->plan, found))
        report(name, about, tally, outcome, &found->plan);
    else
        report(name, about, tally, found, repeatable ? &found->plan : nullptr);
    shrink_end(shrinker);
    munmap(outcome, sizeof *outcome);
    outcome = found;
}

static void examine(const char *name, const char *about, Budget budget) {
    static Plan plan;
    supervise_begin_test();
    *tally = (Tally){0};
    outcome_reset();
    if (!options.plan && options.team) {
        search_as_team(&budget);
    } else if (!options.plan) {
        supervise(run_search, &budget);
    } else if (!plan_parse(&plan, options.plan)) {
        errx(EXIT_HARNESS, "not a plan: %s", options.plan);
    } else if (options.in_process) {
        become_worker();
        run_explained(&plan);
        _exit(0);
    } else {
        *tally = (Tally){.schedules = 1, .strategy = "follow"};
        supervise(run_plan, &plan);
    }
    if (outcome->verdict == VERDICT_PASS)
        report(name, about, tally, outcome, nullptr);
    else
        report_failure(name, about);
}

static void examine_tests(void *program) {
    for (int i = 0; i < options.name_count; i++) {
        const struct chanlab_test *test = subject_use_test(program, options.names[i]);
        Budget budget = options.budget;
        uint64_t asked = (test->schedules + options.scale_divisor - 1) / options.scale_divisor;
        if (asked > 0 && asked < budget.schedules)
            budget.schedules = asked;
        // A test at scale may count on the odds, as in "no case starves", so it is only sampled.
        if (test->schedules > 0 && test->schedules <= FEW_SCHEDULES)
            budget.proof.schedules = 0;
        examine(options.names[i], test->about, budget);
        if (outcome->verdict == VERDICT_INTERRUPTED ||
            (options.stop && outcome->verdict != VERDICT_PASS))
            return;
    }
}

int main(int argc, char **argv) {
    options = options_parse(argc, argv);
    supervise_init(&options);
    subject.limits = options.limits;
    subject.switch_at_access = sanitizer_ignores_races = options.no_race;
    subject.has_threads = options.threads;
    if (options.threads) {
        dump_noun = "thread";
        dump_state_name = thread_state_name;
    }
    outcome = shared_memory(sizeof *outcome);
    tally = shared_memory(sizeof *tally);
    follow_needed = shared_memory(sizeof *follow_needed);
    sim_init();
    puts("ready"); // the sanitizer has started
    fflush(stdout);

    void *program = program_load(options.program);
    if (!program)
        errx(EXIT_HARNESS, "cannot load the program: %s", dlerror());
    lock_down_supervisor(&options);
    if (options.has_main) {
        subject_use_main(program, &options);
        examine("main", "", options.budget);
    } else {
        examine_tests(program);
    }
    _exit(0); // the program's destructors must not run here
}
