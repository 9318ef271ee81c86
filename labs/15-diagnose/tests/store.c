// Step 1.
#include "store.h"

static Call calls[3];

TEST(one_call_at_a_time, "pages are saved, viewed, moved and deleted", .must_free = true,
     .schedules = 50) {
    const Call script[] = {VIEW_OF(0),    VIEW_OF(1),    VIEW_OF(2),    HAS_OF(1),    HAS_OF(2),
                           MOVE_OF(1, 0), MOVE_OF(2, 3), MOVE_OF(1, 2), VIEW_OF(0),   VIEW_OF(1),
                           SAVE_OF(3),    VIEW_OF(0),    DELETE_OF(2),  DELETE_OF(2), VIEW_OF(0),
                           MOVE_OF(3, 1), VIEW_OF(1),    SAVE_OF(0),    VIEW_OF(0)};
    Store *store = first_store();
    Model model = first_model;
    for (size_t i = 0; i < sizeof script / sizeof *script; i++)
        check_call(store, &model, script[i]);
    store_free(store);
}

TEST(view_and_save, "a page may be saved while it is being viewed") {
    calls[0] = VIEW_OF(0);
    calls[1] = SAVE_OF(0);
    calls[1].delay = one_of(RENDER_TIME / 2, 0, RENDER_TIME);
    check_together(calls, 2);
}

TEST(view_and_change, "a view that overlaps a change shows the wiki before it or after it") {
    calls[0] = VIEW_OF(0);
    calls[1] = any_change();
    calls[1].delay = one_of(RENDER_TIME / 2, 0, RENDER_TIME);
    check_together(calls, 2);
}

TEST(two_calls, "every kind of call takes effect at a single moment") {
    int kind = choose(0, 2);
    calls[0] = kind == 0 ? HAS_OF(1) : kind == 1 ? VIEW_OF(0) : any_change();
    calls[1] = any_change();
    check_together(calls, 2);
}

TEST(side_by_side, "views do not wait for each other") {
    calls[0] = VIEW_OF(0);
    calls[1] = choose(0, 1) ? VIEW_OF(1) : VIEW_OF(0);
    calls[2] = SAVE_OF(3);
    calls[2].delay = RENDER_TIME / 2;
    check_together(calls, 3);
    for (int i = 0; i < 2; i++)
        expect_time_le(calls[i].took, RENDER_TIME, "the time that one of two views at once took");
}

TEST(editor_gets_a_turn, "a change does not wait for a view that began after it") {
    calls[0] = calls[2] = VIEW_OF(0);
    calls[1] = any_change();
    calls[1].delay = RENDER_TIME / 3;
    calls[2].delay = RENDER_TIME / 2;
    check_together(calls, 3);
    expect_time_le(calls[1].delay + calls[1].took, RENDER_TIME,
                   "when %s returned. The one view that began before it ended at 10ms",
                   calls[1].text);
}

static void watch_for_polls(void *) {
    time_sleep(3 * RENDER_TIME / 4);
    expect(wait_blocked(), "a goroutine spins, where it should block");
    expect_eq(timers_running(), 0, "the timers running while calls wait (does one poll?)");
}

// The delays are odd, so that no poll is likely to fall on the end of a wait.
TEST(never_polls, "a call that has to wait blocks, and goes on as soon as it can") {
    calls[0] = VIEW_OF(0);
    calls[1] = SAVE_OF(3);
    calls[2] = choose(0, 1) ? HAS_OF(1) : VIEW_OF(0);
    calls[1].delay = RENDER_TIME / 3;
    calls[2].delay = RENDER_TIME / 2 + 1;
    Task *watcher = task_start(watch_for_polls, nullptr);
    check_together(calls, 3);
    task_wait(watcher);
    int64_t rendering = calls[2].verb == VIEW ? RENDER_TIME : 0;
    expect_time_le(calls[2].delay + calls[2].took, RENDER_TIME + rendering,
                   "when %s returned. All that it could wait for was over at 10ms (does it poll?)",
                   calls[2].text);
}
