// Counts the words in the files that are named, or in sample texts, on unreliable servers.
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scheduler.h"

constexpr int SERVERS = 5, SAMPLES = 40, UNREADABLE = -1;

typedef struct {
    const char *name;
    int64_t arrives, latency;
    int fails_every; // 0 for never
    int calls, failures;
} Server;

// No locks: a server has one call at a time, and so has a task.
typedef struct {
    char **paths; // nullptr for the samples
    long *words;  // by task
    Server servers[SERVERS];
    chan(int) arrivals;
    chan(Token) sent_all;
} Count;

static FILE *open_sample(int number) {
    FILE *file = fmemopen(nullptr, 4096, "w+");
    if (!file)
        return nullptr;
    for (int line = 0; line <= number; line++)
        fprintf(file, "line %d of sample %d says nothing much\n", line, number);
    if (fseek(file, 0, SEEK_SET) == 0)
        return file;
    fclose(file);
    return nullptr;
}

static long count_words(const Count *c, int task) {
    FILE *file = c->paths ? fopen(c->paths[task], "r") : open_sample(task);
    if (!file)
        return UNREADABLE;
    long words = 0;
    char block[4096];
    bool in_word = false;
    while (!feof(file) && !ferror(file)) {
        size_t size = fread(block, 1, sizeof block, file);
        for (size_t i = 0; i < size; i++) {
            bool space = isspace((unsigned char)block[i]);
            words += !space && !in_word;
            in_word = !space;
        }
    }
    if (ferror(file))
        words = UNREADABLE;
    fclose(file);
    return words;
}

static bool call(void *context, int server, int task) {
    Count *c = context;
    Server *s = &c->servers[server];
    time_sleep(s->latency);
    s->calls++;
    if (s->fails_every > 0 && s->calls % s->fails_every == 0) {
        s->failures++;
        return false;
    }
    c->words[task] += count_words(c, task); // adds, so that a task done twice shows in the total
    return true;
}

static void send_servers(Count *c) {
    int64_t start = time_now();
    for (int i = 0; i < SERVERS; i++) {
        time_sleep(start + c->servers[i].arrives - time_now());
        chan_send(c->arrivals, i);
    }
    chan_close(c->sent_all);
}

// Counts without the scheduler. Says so if a file cannot be read.
static long count_in_turn(const Count *c, int tasks) {
    long total = 0;
    for (int task = 0; task < tasks; task++) {
        long words = count_words(c, task);
        if (words == UNREADABLE) {
            fprintf(stderr, "cannot read %s: %s\n", c->paths ? c->paths[task] : "a sample",
                    strerror(errno));
            return UNREADABLE;
        }
        total += words;
    }
    return total;
}

int main(int argc, char **argv) {
    int tasks = argc > 1 ? argc - 1 : SAMPLES;
    Count c = {.paths = argc > 1 ? argv + 1 : nullptr,
               .servers = {
                   {"steady", 0, 10 * MILLISECOND, 0},
                   {"slow", 0, 40 * MILLISECOND, 0},
                   {"flaky", 0, 10 * MILLISECOND, 2},
                   {"broken", 0, 15 * MILLISECOND, 1},
                   {"late", 80 * MILLISECOND, 5 * MILLISECOND, 0},
               }};
    long expected = count_in_turn(&c, tasks);
    if (expected == UNREADABLE)
        return 2;

    c.words = calloc(tasks, sizeof *c.words);
    c.arrivals = chan_make(int, SERVERS); // a short job is over before the late server comes
    c.sent_all = chan_make(Token, 0);
    go(send_servers, &c);
    int64_t start = time_now();
    schedule(c.arrivals, (Job){tasks, call, &c});
    int64_t took = time_now() - start;
    chan_recv(c.sent_all, nullptr);

    printf("server  joins at  a call takes  files counted  calls failed\n");
    for (Server *s = c.servers; s < c.servers + SERVERS; s++)
        printf("%-6s  %5d ms  %9d ms  %13d  %12d\n", s->name, (int)(s->arrives / MILLISECOND),
               (int)(s->latency / MILLISECOND), s->calls - s->failures, s->failures);
    long total = 0;
    for (int task = 0; task < tasks; task++)
        total += c.words[task];
    printf("%ld words in %d file(s), in %d ms. Counting them one by one gives %ld.\n", total, tasks,
           (int)(took / MILLISECOND), expected);

    chan_release(c.arrivals);
    chan_release(c.sent_all);
    free(c.words);
    return total != expected;
}
