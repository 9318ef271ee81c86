// A handout leaves this folder out. Test here what a solution fitted to the public tests would
// miss.
#include "latch.h"

#include "gotest.h"

static void wait_for(void *latch) {
    latch_wait(latch);
}

TEST(two_latches_apart, "one latch stays open while another stays shut") {
    Latch *open = latch_new(1), *shut = latch_new(1);
    Task *waiter = task_start(wait_for, shut);
    latch_count_down(open);
    doing("passing an open latch twice");
    latch_wait(open);
    latch_wait(open);
    wait_blocked();
    expect(!task_done(waiter), "the other latch must still be shut");
    latch_count_down(shut);
    task_wait(waiter);
}
