// Shrinks a burst of pictures with no limit and with each kind of limit, and measures the memory.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "jobs.h"
#include "limiter.h"

constexpr int PICTURES = 120, LIMIT = 8, SIDE = 256, THUMB_SIDE = 8, KB = 1024;
constexpr int64_t DISK_TIME = 10 * MILLISECOND;

typedef struct {
    int shade;
    unsigned char thumbnail[THUMB_SIDE][THUMB_SIDE];
} Picture;

static Picture pictures[PICTURES];

static struct {
    Mutex mu;
    int now, peak; // bytes of full-size pictures
} memory;

static void account(int bytes) {
    mutex_lock(&memory.mu);
    defer_unlock(&memory.mu);
    memory.now += bytes;
    if (memory.now > memory.peak)
        memory.peak = memory.now;
}

static void shrink(void *argument) {
    Picture *p = argument;
    unsigned char (*pixels)[SIDE] = malloc(sizeof *pixels * SIDE);
    account(SIDE * SIDE);
    time_sleep(DISK_TIME); // stands for reading the file
    memset(pixels, p->shade, sizeof *pixels * SIDE);
    for (int y = 0; y < THUMB_SIDE; y++)
        for (int x = 0; x < THUMB_SIDE; x++)
            p->thumbnail[y][x] = pixels[y * SIDE / THUMB_SIDE][x * SIDE / THUMB_SIDE];
    free(pixels);
    account(-SIDE * SIDE);
}

static void handle(Job job) {
    shrink(job.data);
}

// A closed channel that holds a job for every picture.
static chan(Job) burst(void) {
    chan(Job) jobs = chan_make(Job, PICTURES);
    for (int id = 0; id < PICTURES; id++)
        chan_send(jobs, (Job){id, &pictures[id]});
    chan_close(jobs);
    return jobs;
}

static void with_semaphore(int limit) {
    chan(Job) jobs = burst();
    serve(jobs, limit, handle);
    chan_release(jobs);
}

static void with_workers(int limit) {
    chan(Job) jobs = burst();
    chan(Token) quit = chan_make(Token, 0);
    serve_until(jobs, quit, limit, handle);
    chan_release(quit);
    chan_release(jobs);
}

static void with_limiter(int limit) {
    Limiter *l = limiter_new(limit);
    for (int id = 0; id < PICTURES; id++)
        limiter_go(l, shrink, &pictures[id]);
    limiter_free(l);
}

// Returns whether every thumbnail was made, within the limit.
static bool measure(const char *name, void (*shrink_all)(int limit), int limit) {
    for (int id = 0; id < PICTURES; id++)
        pictures[id] = (Picture){.shade = id + 1};
    memory.peak = 0;
    int64_t began = time_now();
    shrink_all(limit);
    int made = 0;
    for (int id = 0; id < PICTURES; id++)
        made += pictures[id].thumbnail[THUMB_SIDE - 1][THUMB_SIDE - 1] == id + 1;
    printf("%-10s %3d thumbnails in %4d ms, with at most %5d KB in use\n", name, made,
           (int)((time_now() - began) / MILLISECOND), memory.peak / KB);
    return made == PICTURES && memory.peak <= limit * SIDE * SIDE;
}

int main(void) {
    printf("%d pictures of %d KB arrive at once. The limit is %d.\n", PICTURES, SIDE * SIDE / KB,
           LIMIT);
    bool right = measure("no limit", with_semaphore, PICTURES);
    right &= measure("semaphore", with_semaphore, LIMIT);
    right &= measure("workers", with_workers, LIMIT);
    right &= measure("limiter", with_limiter, LIMIT);
    puts(right ? "A limit trades time for memory that no longer grows with the burst."
               : "A thumbnail is missing, or the limit was broken.");
    return !right;
}
