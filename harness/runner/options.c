#include "runner/options.h"

#include <err.h>
#include <getopt.h>
#include <stdlib.h>

static const char usage[] =
    "usage: chanlab-runner [OPTION...] PROGRAM.so TEST...\n"
    "       chanlab-runner [OPTION...] --main PROGRAM.so ARGV0 [ARGUMENT...]\n"
    "Prints \"ready\", then a line of JSON for each test.\n"
    "  --seed N --schedules N --work N --strategy NAME   the search\n"
    "  --proof N --proof-work N                          limits on running every schedule\n"
    "  --prove N           no such limits, with N processes\n"
    "  --progress FD       with --prove: write lines of schedules run and thousandths done\n"
    "  --format-1          sample under the rules of the first replay tokens\n"
    "  --stall NS --first-come                           the rules, with --main\n"
    "  --steps N --blocks N --heap MB --cpu SECONDS      limits on one schedule\n"
    "  --total-cpu SECONDS limit on all the schedules of one test\n"
    "  --confine FOLDER    allow no files, network or processes; FOLDER has the filters\n"
    "  --source FILE       with --confine: read this for the names of channels\n"
    "  --scale-divisor N   cut the schedules of tests that set their own number\n"
    "  --plan TEXT         follow this plan, and do not search\n"
    "  --in-process        with --plan: do it without forking, for a debugger\n"
    "  --quick             do not shrink or explain a failure\n"
    "  --stop              skip the tests after the first that fails\n"
    "  --no-race           ignore races, and switch at plain reads and writes too\n"
    "  --threads           speak of threads, and not of goroutines\n"
    "  --input FILE        the program's stdin";

static uint64_t number(void) {
    char *end = nullptr;
    uint64_t value = strtoull(optarg, &end, 10);
    if (end == optarg || *end)
        errx(EXIT_HARNESS, "not a number: %s", optarg);
    return value;
}

static void apply(Options *options, int option) {
    switch (option) {
    case 's':
        options->budget.seed = number();
        break;
    case 'n':
        options->budget.schedules = number();
        break;
    case 'w':
        options->budget.work = number();
        break;
    case 'y':
        options->budget.strategy = optarg;
        if (!search_knows(optarg))
            errx(EXIT_HARNESS, "no strategy is called %s", optarg);
        break;
    case 'o':
        options->budget.proof.schedules = number();
        break;
    case 'W':
        options->budget.proof.work = number();
        break;
    case 'V':
        options->team = (int)(number() < MAX_TEAM ? number() : MAX_TEAM);
        break;
    case 'g':
        options->progress = (int)number();
        break;
    case '1':
        options->budget.as_format_1 = true;
        break;
    case 'l':
        options->stall = (int64_t)number();
        break;
    case 'f':
        options->first_come = true;
        break;
    case 't':
        options->limits.steps = (uint32_t)number();
        break;
    case 'b':
        options->limits.blocks = number();
        break;
    case 'h':
        options->limits.heap = number() << 20;
        break;
    case 'c':
        options->cpu_seconds = (int)number();
        break;
    case 'T':
        options->total_cpu_seconds = (int)number();
        break;
    case 'C':
        options->confine = optarg;
        break;
    case 'S':
        if (options->source_count < MAX_SOURCES)
            options->sources[options->source_count++] = optarg;
        break;
    case 'd':
        options->scale_divisor = (int)number();
        break;
    case 'p':
        options->plan = optarg;
        break;
    case 'i':
        options->input = optarg;
        break;
    case 'P':
        options->in_process = true;
        break;
    case 'q':
        options->quick = true;
        break;
    case 'x':
        options->stop = true;
        break;
    case 'r':
        options->no_race = true;
        break;
    case 'H':
        options->threads = true;
        break;
    case 'm':
        options->has_main = true;
        break;
    default:
        errx(EXIT_HARNESS, "%s", usage);
    }
}

Options options_parse(int argc, char **argv) {
    static const struct option known[] = {{"proof", 1, 0, 'o'},      {"proof-work", 1, 0, 'W'},
                                          {"prove", 1, 0, 'V'},      {"progress", 1, 0, 'g'},
                                          {"format-1", 0, 0, '1'},   {"stall", 1, 0, 'l'},
                                          {"first-come", 0, 0, 'f'}, {"seed", 1, 0, 's'},
                                          {"threads", 0, 0, 'H'},    {"schedules", 1, 0, 'n'},
                                          {"work", 1, 0, 'w'},       {"strategy", 1, 0, 'y'},
                                          {"steps", 1, 0, 't'},      {"blocks", 1, 0, 'b'},
                                          {"heap", 1, 0, 'h'},       {"cpu", 1, 0, 'c'},
                                          {"total-cpu", 1, 0, 'T'},  {"confine", 1, 0, 'C'},
                                          {"source", 1, 0, 'S'},     {"plan", 1, 0, 'p'},
                                          {"input", 1, 0, 'i'},      {"scale-divisor", 1, 0, 'd'},
                                          {"quick", 0, 0, 'q'},      {"in-process", 0, 0, 'P'},
                                          {"no-race", 0, 0, 'r'},    {"main", 0, 0, 'm'},
                                          {"stop", 0, 0, 'x'},       {0}};
    Options options = {
        .budget = {.schedules = 2000, .work = UINT64_MAX, .proof = {1000, UINT64_MAX}},
        .limits = {.steps = 1000000, .blocks = 50000000, .heap = 64 << 20},
        .scale_divisor = 1,
        .cpu_seconds = 5};
    for (int option; (option = getopt_long(argc, argv, "+", known, nullptr)) != -1;)
        apply(&options, option);
    if (argc - optind < 2 || options.scale_divisor < 1 || (options.in_process && !options.plan))
        errx(EXIT_HARNESS, "%s", usage);
    if (options.team)
        options.budget.proof = (ProofLimits){UINT64_MAX, UINT64_MAX};
    options.program = argv[optind];
    options.names = argv + optind + 1;
    options.name_count = argc - optind - 1;
    return options;
}
