// Step 1.
#include "store.h"

static Call calls[3];

TEST(view_and_two_changes, "a view that overlaps two changes shows the wiki at one moment") {
    calls[0] = VIEW_OF(0);
    calls[1] = any_change();
    calls[2] = any_change();
    calls[1].delay = calls[2].delay = one_of(RENDER_TIME / 2, 0);
    check_together(calls, 3);
}

TEST(two_stores, "a change to one store does not wait for a view of another", .schedules = 100) {
    Store *viewed = first_store(), *changed = first_store();
    calls[0] = VIEW_OF(0);
    calls[0].store = viewed;
    Task *viewer = task_start(make_call, &calls[0]);
    calls[1] = any_change();
    calls[1].delay = RENDER_TIME / 2;
    call_together(changed, &calls[1], 1);
    expect_time(calls[1].took, 0, "the time that %s took, on a store that nobody else uses",
                calls[1].text);
    task_wait(viewer);
    Model model = first_model;
    check_call(viewed, &model, VIEW_OF(0));
    store_free(viewed);
    store_free(changed);
}
