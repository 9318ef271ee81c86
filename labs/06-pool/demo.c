// Times two workloads with and without each pool, to show which kind of reuse pays.
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "conns.h"
#include "pool.h"

constexpr int TINY_JOBS = 4000, QUERIES = 200, LIMIT = 8;
constexpr int64_t DIAL_TIME = 10 * MILLISECOND;
constexpr int64_t QUERY_TIME = 2 * MILLISECOND;

struct Conn {
    int queries;
};

// One row of the table.
typedef struct {
    ConnPool *conns; // nullptr to dial for each query
    WaitGroup unfinished;
    atomic_int finished, dials, queries;
    atomic_int in_flight; // jobs that have been handed over and have not finished
} Trial;

static Conn *dial(void *trial) {
    ((Trial *)trial)->dials++;
    time_sleep(DIAL_TIME);
    return calloc(1, sizeof(Conn));
}

static void hang_up(void *trial, Conn *conn) {
    ((Trial *)trial)->queries += conn->queries;
    free(conn);
}

static void finish(void *trial) {
    Trial *t = trial;
    t->finished++;
    t->in_flight--;
    wg_done(&t->unfinished);
}

static void query(void *trial) {
    Trial *t = trial;
    Conn *conn = t->conns ? conns_get(t->conns) : dial(t);
    time_sleep(QUERY_TIME);
    conn->queries++;
    if (t->conns)
        conns_put(t->conns, conn);
    else
        hang_up(t, conn);
    finish(t);
}

typedef enum { NO_POOL, GOROUTINE_POOL, CONNECTION_POOL } Reuse;

// Prints a row. Returns whether every job ran once and the limit held.
static bool measure(void (*job)(void *), int count, Reuse reuse) {
    static const char *const names[] = {"nothing", "goroutines", "connections"};
    Trial t = {};
    Pool *pool = reuse == GOROUTINE_POOL ? pool_new(LIMIT, SECOND) : nullptr;
    if (reuse == CONNECTION_POOL)
        t.conns = conns_new((Dialer){dial, hang_up, &t}, LIMIT);

    int peak = 0;
    int64_t start = time_now();
    wg_add(&t.unfinished, count);
    for (int i = 0; i < count; i++) {
        if (pool)
            pool_submit(pool, (Job){job, &t});
        else
            go(job, &t);
        int now = ++t.in_flight;
        peak = now > peak ? now : peak;
    }
    wg_wait(&t.unfinished);
    int64_t took = time_now() - start;
    if (pool)
        pool_free(pool);
    if (t.conns)
        conns_free(t.conns);

    printf("  %-11s  %8.2f ms  %14d  %5d\n", names[reuse], (double)took / MILLISECOND, peak,
           (int)t.dials);
    return t.finished == count && t.queries == (job == query ? count : 0) &&
           (reuse != GOROUTINE_POOL || peak <= LIMIT) &&
           (reuse != CONNECTION_POOL || t.dials <= LIMIT);
}

int main(void) {
    const char *columns = "  reusing             time  jobs in flight  dials\n";
    bool right = true;
    printf("%d jobs that do next to nothing, with a limit of %d:\n%s", TINY_JOBS, LIMIT, columns);
    for (Reuse reuse = NO_POOL; reuse <= GOROUTINE_POOL; reuse++)
        right &= measure(finish, TINY_JOBS, reuse);

    printf("\n%d queries of %d ms, where a dial takes %d ms:\n%s", QUERIES,
           (int)(QUERY_TIME / MILLISECOND), (int)(DIAL_TIME / MILLISECOND), columns);
    for (Reuse reuse = NO_POOL; reuse <= CONNECTION_POOL; reuse++)
        right &= measure(query, QUERIES, reuse);
    printf("With no pool, the database must take all those connections at once. Few can.\n");

    if (!right)
        fprintf(stderr, "a job was lost or run twice, or a pool went over its limit\n");
    return !right;
}
