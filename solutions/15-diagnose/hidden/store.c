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

TEST(two_stores, "a change to one store does not wait for a view of another") {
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

TEST(has_during_a_move, "a page that is being moved is never at both numbers, or at neither") {
    Store *store = first_store();
    calls[0] = MOVE_OF(1, 2);
    calls[0].store = store;
    Task *mover = task_start(make_call, &calls[0]);
    if (choose(0, 1))
        expect(store_has(store, 1) || store_has(store, 2),
               "during store_move(1, 2), store_has(1) was false, and then so was store_has(2)");
    else
        expect(!store_has(store, 2) || !store_has(store, 1),
               "during store_move(1, 2), store_has(2) was true, and then so was store_has(1)");
    task_wait(mover);
    store_free(store);
}

TEST(has_during_a_view, "store_has does not wait for a view") {
    calls[0] = VIEW_OF(0);
    calls[1] = choose(0, 1) ? HAS_OF(1) : HAS_OF(0);
    calls[1].delay = RENDER_TIME / 2;
    check_together(calls, 2);
    expect_time(calls[1].took, 0, "the time that %s took, with no change under way", calls[1].text);
}

TEST(crowd_of_views, "hundreds of views are rendered side by side", .schedules = 2) {
    constexpr int CROWD = 300;
    static Call views[CROWD];
    Store *store = first_store();
    for (int i = 0; i < CROWD; i++)
        views[i] = VIEW_OF(0);
    call_together(store, views, CROWD);
    doing("looking at how long each view took");
    for (int i = 0; i < CROWD; i++)
        expect_time_le(views[i].took, RENDER_TIME, "the time for one of %d views at once", CROWD);
    store_free(store);
}
