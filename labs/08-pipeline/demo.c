// An importer as a loop, a pipeline and a wider pipeline. Then a reader leaves an endless stream.
#include <stdio.h>

#include "pipeline.h"

constexpr int RECORDS = 30, WORKERS = 4, WANTED = 5;

// The three parts of the importer. Each sleep stands for a disk or a network.
static int read_record(int number) {
    time_sleep(2 * MILLISECOND);
    return 100 * number;
}

// The first prime above the value.
static int look_up(int value) {
    time_sleep(8 * MILLISECOND);
    int prime = value < 2 ? 2 : value + 1;
    for (int divisor = 2; divisor * divisor <= prime; divisor++) {
        if (prime % divisor == 0) {
            prime++;
            divisor = 1;
        }
    }
    return prime;
}

static int write_record(int value) {
    time_sleep(2 * MILLISECOND);
    return value;
}

static Handler *const importer[] = {read_record, look_up, write_record};

typedef struct Part {
    void (*run)(struct Part *);
    chan(int) in;
    chan(int) out;
    chan(Token) done;
} Part;

static WaitGroup running;

static void run_part(Part *part) {
    part->run(part);
    wg_done(&running);
}

static void start(Part part) {
    wg_add(&running, 1);
    go_copy(run_part, part);
}

static void as_loop(Part *p) {
    for (int number; chan_recv(p->in, &number);)
        chan_send(p->out, write_record(look_up(read_record(number))));
    chan_close(p->out);
}

static void as_pipeline(Part *p) {
    pipeline(p->in, p->out, importer, 3);
}

static void reading(Part *p) {
    pipeline(p->in, p->out, &importer[0], 1);
}

static void looking_up(Part *p) {
    fan_out(p->in, p->out, look_up, WORKERS);
}

static void writing(Part *p) {
    pipeline(p->in, p->out, &importer[2], 1);
}

// Joins the parts with channels, and sends every record through them.
static void import(const char *name, Part parts[], int count, int results[RECORDS]) {
    chan(int) links[count + 1];
    links[0] = chan_make(int, RECORDS);
    for (int number = 0; number < RECORDS; number++)
        chan_send(links[0], number);
    chan_close(links[0]);
    int64_t began = time_now();
    for (int i = 0; i < count; i++) {
        links[i + 1] = chan_make(int, 0);
        start((Part){.run = parts[i].run, .in = links[i], .out = links[i + 1]});
    }
    for (int i = 0; i < RECORDS; i++)
        chan_recv(links[count], &results[i]);
    wg_wait(&running);
    printf("  %-28s %4d ms\n", name, (int)((time_now() - began) / MILLISECOND));
    for (int i = 0; i <= count; i++)
        chan_release(links[i]);
}

static void counting(Part *p) {
    for (int number = 0; chan_select(on_send(p->out, number), on_recv(p->done, nullptr)) == 0;)
        number++;
}

static void until_done(Part *p) {
    pipeline_until(p->in, p->out, importer, 3, p->done);
}

static void head(int results[WANTED]) {
    Part all = {until_done, chan_make(int, 0), chan_make(int, 0), chan_make(Token, 0)};
    start(all);
    start((Part){.run = counting, .out = all.in, .done = all.done});
    printf("The first %d results of an endless stream:", WANTED);
    for (int i = 0; i < WANTED; i++) {
        chan_recv(all.out, &results[i]);
        printf(" %d", results[i]);
    }
    chan_close(all.done);
    wg_wait(&running);
    puts(". Every stage has ended.");
    chan_release(all.in);
    chan_release(all.out);
    chan_release(all.done);
}

int main(void) {
    int looped[RECORDS], piped[RECORDS], fanned[RECORDS], first[WANTED];
    printf("%d records, each 2 ms to read, 8 ms to look up and 2 ms to write:\n", RECORDS);
    import("one loop", (Part[]){{.run = as_loop}}, 1, looped);
    import("a pipeline", (Part[]){{.run = as_pipeline}}, 1, piped);
    import("with the lookup fanned out",
           (Part[]){{.run = reading}, {.run = looking_up}, {.run = writing}}, 3, fanned);
    head(first);

    bool same = true;
    for (int i = 0; i < RECORDS; i++)
        same &= piped[i] == looped[i] && fanned[i] == looped[i] &&
                (i >= WANTED || first[i] == looped[i]);
    puts(same ? "All gave the same results, in the same order." : "The results differ.");
    return !same;
}
