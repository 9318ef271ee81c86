#include "tidy.h"

TEST(tidy_when_crowded, "overlapping calls with tied replies leave nothing", .must_free = true) {
    Cluster *cluster = cluster_of(3, 4 * MS);
    int64_t first = one_of(9 * MS, 4 * MS, SLOW);
    Later other = {cluster, LATENCIES(6 * MS, 2 * MS, 0), one_of(0, 3 * MS)};
    doing("calling from two goroutines, with replies that arrive together");
    Task *task = task_start(ask_any_later, &other);
    ask_any(cluster, LATENCIES(first, 5 * MS, MS));
    task_wait(task);
    expect_no_timers();
    let_all_finish();
}
