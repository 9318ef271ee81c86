// Clocks, random numbers, memory, files, arguments and the ways to end. The driver gives every case
// the same stdin and arguments, and an empty folder to work in.
#include <dirent.h>
#include <err.h>
#include <error.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "case.h"

CASE(bad_times, "pass") {
    FAILS(nanosleep(&(struct timespec){-1, 0}, nullptr), EINVAL);
    FAILS(nanosleep(&(struct timespec){0, 1000000000}, nullptr), EINVAL);
    assert(clock_nanosleep(CLOCK_MONOTONIC, 0, &(struct timespec){0, -1}, nullptr) == EINVAL);
}

static struct timespec shared_time;

static void *read_the_clock(void *) {
    clock_gettime(CLOCK_MONOTONIC, &shared_time);
    return nullptr;
}

CASE(a_clock_writes_its_result, "race: data_race") {
    run(read_the_clock, 2);
}

CASE(random_numbers_are_the_native_ones, "pass: 1804289383") {
    printf("%d\n", rand());
    srand(7);
    printf("%d\n", rand());
    printf("%ld\n", random());
    printf("%.9f\n", drand48());
    srand48(3);
    printf("%ld\n", lrand48());
    printf("%ld\n", mrand48());
}

SIMULATED(the_machine_is_always_the_same, "pass: 4 1000 1000") {
    printf("%ld %d %d", sysconf(_SC_NPROCESSORS_ONLN), getpid(), gettid());
}

CASE(allocation, "pass") {
    char *text = realloc(strdup("abc"), 100);
    assert(strcmp(text, "abc") == 0 && malloc_usable_size(text) >= 100);
    free(text);
    assert(asprintf(&text, "%d", 12) == 2 && strcmp(text, "12") == 0);
    free(text);
    void *aligned = aligned_alloc(256, 256);
    assert((uintptr_t)aligned % 256 == 0 && posix_memalign(&aligned, 3, 8) == EINVAL);
    free(aligned);
    free(realpath(".", nullptr));
}

CASE(stdin_starts_again, "pass: 12 apples|second line\n|t|hird\n") {
    int count = 0;
    char word[20];
    char *line = nullptr;
    size_t room = 0;
    assert(scanf("%d %19s ", &count, word) == 2 && getline(&line, &room, stdin) > 0);
    printf("%d %s|%s|%c|", count, word, line, getchar());
    fputs(fgets(word, sizeof word, stdin), stdout);
    assert(getchar() == EOF && feof(stdin));
    free(line);
}

CASE(so_does_its_descriptor, "pass: 12 ap") {
    char bytes[5];
    assert(read(STDIN_FILENO, bytes, 5) == 5 && write(STDOUT_FILENO, bytes, 5) == 5);
}

static void *count_two_lines(void *) {
    char line[40];
    intptr_t bytes = 0;
    for (int i = 0; i < 2 && fgets(line, sizeof line, stdin); i++)
        bytes += (intptr_t)strlen(line);
    return (void *)bytes;
}

CASE(threads_take_turns_at_a_file, "wrong: != first_and_third") {
    enum { first_and_third = sizeof "12 apples\nthird\n" - 1 };
    pthread_t reader = start(count_two_lines, 0);
    count_two_lines(nullptr);
    assert(join(reader) != first_and_third);
}

CASE(files_are_real, "pass: kept 7") {
    char line[20];
    char name[] = "note-XXXXXX";
    OK(close(mkstemp(name)));
    FILE *file = fopen(name, "w");
    assert(file && fprintf(file, "kept %d", 7) == 6 && fclose(file) == 0);
    file = fdopen(open(name, O_RDONLY), "r");
    OK(unlink(name));
    puts(fgets(line, sizeof line, file));
    assert(!fopen("absent", "r") && errno == ENOENT);
}

SIMULATED(what_is_left_open_is_closed, "pass") {
    char name[] = "scratch-XXXXXX";
    int opened[] = {open(".", O_RDONLY), openat(AT_FDCWD, ".", O_RDONLY),
                    creat("made", 0600), mkstemp(name),
                    fileno(tmpfile()),   dirfd(opendir(".")),
                    dup(STDIN_FILENO)};
    OK(unlink(name));
    for (int i = 0; i < 7; i++)
        assert(opened[i] > STDERR_FILENO && opened[i] < 20);
}

CASE(what_is_left_mapped_is_unmapped, "pass") {
    int fd = open("input", O_RDONLY);
    for (int i = 0; i < 2; i++) {
        char *text = mmap(nullptr, 5, PROT_READ, MAP_PRIVATE, fd, 0);
        assert(text != MAP_FAILED && text[0] == '1');
        if (i == 0)
            OK(munmap(text, 5));
    }
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    for (char line[1000]; fgets(line, sizeof line, maps);)
        count += strstr(line, "/input\n") != nullptr;
    assert(count == 1);
}

CASE(every_way_to_print, "pass: a\nbcdef\n") {
    setvbuf(stdout, nullptr, _IONBF, 0);
    puts("a");
    putchar('b');
    fwrite("c", 1, 1, stdout);
    assert(write(fileno(stdout), "d", 1) == 1);
    dprintf(STDOUT_FILENO, "%c", 'e');
    printf("f\n");
}

static void *print_a_line(void *) {
    static int lines;
    flockfile(stdout);
    OK(ftrylockfile(stdout));
    funlockfile(stdout);
    printf("line ");
    sched_yield();
    printf("%d\n", ++lines);
    funlockfile(stdout);
    return nullptr;
}

CASE(a_locked_stream, "pass: line 1\nline 2\n") {
    run(print_a_line, 2);
}

CASE(getopt_starts_again, "pass: v n=5 rest") {
    assert(optind == 1 && opterr == 1);
    opterr = 0;
    for (int option; (option = getopt(case_argc, case_argv, "vn:")) != -1;)
        printf(option == 'n' ? "%c=%s " : "%c ", option, optarg);
    puts(case_argv[optind]);
    case_argv[optind][0] = 'X';
}

CASE(the_environment_starts_again, "pass") {
    assert(!getenv("SET_BY_A_CASE") && getenv("PATH"));
    OK(setenv("SET_BY_A_CASE", "1", 1));
    OK(unsetenv("PATH"));
    OK(access("input", R_OK));
    OK(chdir(".."));
}

static char made[4];

__attribute__((constructor(102))) static void make_second(void) {
    made[strlen(made)] = 'b';
}

__attribute__((constructor(101))) static void make_first(void) {
    made[strlen(made)] = 'a';
}

static bool speaks;

__attribute__((destructor(101))) static void unmake_last(void) {
    if (speaks)
        puts(" z");
}

__attribute__((destructor)) static void unmake_first(void) {
    if (speaks)
        printf(" y");
}

static void say_one(void) {
    printf(" 1");
    fflush(stdout);
}

static void say_two(void) {
    printf(" 2");
}

static void prepare_to_end(void) {
    printf("%s", made);
    speaks = true;
    OK(atexit(say_one));
    OK(atexit(say_two));
}

CASE(the_order_of_beginning_and_end, "pass: ab 2 1 y z\n") {
    prepare_to_end();
}

static void *call_exit(void *status) {
    exit((int)(intptr_t)status);
}

CASE(any_thread_may_exit, "pass: ab 2 1 y z\n") {
    prepare_to_end();
    join(start(call_exit, 0));
    abort();
}

CASE(quick_exit_has_its_own_functions, "pass: ab 1") {
    prepare_to_end();
    OK(at_quick_exit(say_one));
    quick_exit(0);
}

CASE(a_status_is_wrong, "wrong: exits_with_status | status=3") {
    join(start(call_exit, 3));
}

CASE(err_exits, "wrong: exits_with_status | status=2 | no luck: No such file") {
    errno = ENOENT;
    err(2, "no %s", "luck");
}

CASE(error_exits_only_with_a_status,
     "wrong: exits_with_status | status=4 | first\n | second: No such file") {
    error(0, 0, "first");
    error(4, ENOENT, "second");
}

CASE(abort_is_a_crash, "crash: abort_called") {
    abort();
}
