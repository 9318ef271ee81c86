// Each test runs in thousands of schedules. A race, a deadlock or a leak fails it by itself.
#include "hosts.h"

TEST(counts_hosts, "the hosts that are up are counted", .must_free = true) {
    int hosts = choose(0, 4); // every value is tried
    doing("counting %d hosts", hosts);
    expect_eq(count_up(hosts, even_hosts), (hosts + 1) / 2, "the number of hosts that are up");
    expect_eq(probes.total, hosts, "the number of probes");
}

static void count_three(void *) {
    count_up(3, even_hosts);
}

TEST(probes_together, "all hosts are probed at the same time") {
    Task *counting = task_start(count_three, nullptr);
    expect(wait_blocked(), "count_up must wait without spinning");
    expect_eq(probes.now, 3, "the number of probes under way");
    task_wait(counting);
}
