// Step 4.
#include "history.h"

// Long pages give way to short ones, so that the budget shrinks. Some bodies are empty.
static Edit any_edit(int i) {
    int size = i < 20 ? BIG : i % 7 * 500;
    return (Edit){.author = i % 11 == 5 ? 0 : 1 + i, .summary = i % 13 == 7 ? 0 : 1 + i, size};
}

TEST(hundreds_of_authors, "hundreds of authors are all remembered, within the budget",
     .schedules = 1) {
    check_edits(400, any_edit);
}

TEST(outlives_the_history, "what a caller was given is its own until it releases it",
     .schedules = 20) {
    History *h = history_new();
    Edit e = {.author = 1, .summary = 2, .size = 10};
    history_add(h, text_of(e));
    Text author = history_author(h, 0), summary = history_summary(h, 0), body = history_body(h, 0);
    history_free(h);
    expect_line(author, "author", e.author, 0);
    expect_line(summary, "summary", e.summary, 0);
    expect_body(body, e, 0);
    expect_eq(bytes_in_use(), 0, "the bytes in use when all has been released");
}

static History *shared;

static void add_edit(const Edit *e) {
    int number = history_add(shared, text_of(*e));
    if (e->summary)
        expect_edit(shared, number, *e, true);
    else
        expect_eq(number, -1, "what history_add returns for an edit with no summary");
}

TEST(all_at_once, "editors who add and read at once each find their own edit, and leave nothing") {
    static const Edit edits[] = {{1, 1, 5}, {1, 2, 6}, {2, 0, 7}};
    shared = history_new();
    Task *others[] = {task_start(add_edit, &edits[1]), task_start(add_edit, &edits[2])};
    add_edit(&edits[0]);
    task_wait(others[0]);
    task_wait(others[1]);
    history_free(shared);
    expect_eq(bytes_in_use(), 0, "the bytes in use after history_free");
}
