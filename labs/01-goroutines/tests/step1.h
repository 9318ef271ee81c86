// What the tests of step 1 share.
#pragma once

#include "given.h"

// Calls sort_and_draw, and checks the list and the time.
static inline void check_one_call(List *list) {
    int64_t start = time_now();
    doing("waiting for sort_and_draw to return");
    sort_and_draw(list);
    int64_t took = time_now() - start;
    doing("reading the list, after sort_and_draw had returned");
    for (int i = 1; i < list->count; i++)
        expect(list->values[i - 1] <= list->values[i],
               "sort_and_draw has returned, but the list is not sorted yet: wait for the sort");

    int64_t sort = mock_screen.sort_time, draw = mock_screen.draw_time;
    doing("timing a sort of %lld ms and a drawing of %lld ms", (long long)(sort / MILLISECOND),
          (long long)(draw / MILLISECOND));
    expect(took != sort + draw,
           "the sort and the drawing ran one after the other: start one with go, then do the "
           "other, and only then wait");
    expect_time(took, sort > draw ? sort : draw,
                "how long sort_and_draw takes, which should be as long as the slower of the two");
}

static inline void expect_calls(int count) {
    atomically {
        expect_eq(mock_screen.sorts.total, count, "the number of calls of sort_list");
        expect_eq(mock_screen.draws.total, count, "the number of calls of draw_window");
    }
}

static inline void check_background(int64_t sort_time, int64_t draw_time) {
    static int values[] = {3, 1, 2};
    static List list = {values, 3};
    mock_screen.sort_time = sort_time;
    mock_screen.draw_time = draw_time;
    check_one_call(&list);
    expect_calls(1);
}
