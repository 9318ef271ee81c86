#include "runner/subjects.h"

#include <alloca.h>
#include <dlfcn.h>
#include <err.h>
#include <string.h>
#include <unistd.h>

#include "posix/posix.h"
#include "sim/heap.h"

typedef void (*Constructor)(int, char **, char **);
typedef int (*Main)(int, char **, char **);

static const Constructor *constructors, *constructors_end;
static const Options *main_options;
static bool may_leak;

// program.ld keeps the program's constructors from the loader, so that they run in each schedule.
static void find_constructors(void *program) {
    constructors = (const Constructor *)dlsym(program, "chanlab_constructors");
    constructors_end = (const Constructor *)dlsym(program, "chanlab_constructors_end");
}

// As in glibc, they get main's arguments.
static void run_constructors(int argc, char **argv) {
    for (const Constructor *constructor = constructors; constructor < constructors_end;)
        (*constructor++)(argc, argv, environ);
}

static void run_test(void *) {
    run_constructors(0, (char *[]){nullptr});
    ((void (*)(void))subject.entry)();
    if (may_leak) {
        sched_point(OP_EXIT, nullptr);
        sim_stop();
    }
    sim_main_returned();
}

const struct chanlab_test *subject_use_test(void *program, const char *name) {
    char symbol[256];
    snprintf(symbol, sizeof symbol, "chanlab_test_%s", name);
    const struct chanlab_test *test = dlsym(program, symbol);
    if (!test)
        errx(EXIT_HARNESS, "the program has no TEST(%s)", name);
    find_constructors(program);
    subject.main = run_test;
    subject.entry = (const void *)test->run;
    subject.is_test = true;
    may_leak = test->may_leak;
    subject.must_free = test->must_free;
    subject.first_come = test->first_come;
    subject.stall = test->stall;
    return test;
}

// A program may write to its arguments, so each schedule gets its own.
static char **copy_arguments(void) {
    char **argv = (char **)heap_alloc_zeroed((main_options->name_count + 1) * sizeof *argv);
    for (int i = 0; i < main_options->name_count; i++) {
        size_t size = strlen(main_options->names[i]) + 1;
        argv[i] = memcpy(heap_alloc_zeroed(size), main_options->names[i], size);
    }
    return argv;
}

static void check_returned_frames(void) {
    sanitizer_check_returned_frames(true);
}

// Goroutines may still read main's locals after it has returned, and no real program would notice.
// So main alone is not checked for that, and a gap keeps its locals clear of later frames.
[[gnu::noinline]] static int call_main(char **argv) {
    constexpr int GAP = 1 << 16;
    sim.current->frames_end = alloca(GAP);
    sanitizer_check_returned_frames(false);
    watchdog_at_next_block(check_returned_frames);
    int status = ((Main)subject.entry)(main_options->name_count, argv, environ);
    __asm__ volatile("" : : : "memory");
    return status;
}

static void run_main(void *) {
    process_begin(main_options->input != nullptr);
    char **argv = copy_arguments();
    run_constructors(main_options->name_count, argv);
    process_main_returned(call_main(argv));
}

void subject_use_main(void *program, const Options *options) {
    subject.entry = dlsym(program, "main");
    if (!subject.entry)
        errx(EXIT_HARNESS, "the program has no main");
    find_constructors(program);
    process_destructors = (const ExitFunction *)dlsym(program, "chanlab_destructors");
    process_destructors_end = (const ExitFunction *)dlsym(program, "chanlab_destructors_end");
    main_options = options;
    subject.first_come = options->first_come;
    subject.stall = options->stall;
    subject.main = run_main;
}
