// Step 4.
#include "history.h"

static Edit small_edit(int i) {
    return (Edit){.author = 1 + i % 3, .summary = 1 + i, .size = i};
}

TEST(remembers, "a history has every author and summary, and the last bodies", .must_free = true,
     .schedules = 20) {
    check_edits(2 * UNDO + 1, small_edit);
}

static History *shared;
static const Edit edits[] = {{1, 1, 5}, {2, 2, 6}, {2, 3, 7}};
static int numbers[3];

static void add_edit(const int *which) {
    numbers[*which] = history_add(shared, text_of(edits[*which]));
}

TEST(two_editors, "two edits at once get a number each", .stall = HOUR) {
    static const int one = 1, two = 2;
    shared = history_new();
    Task *other = task_start(add_edit, &one);
    add_edit(&two);
    task_wait(other);
    expect((numbers[1] == 0 && numbers[2] == 1) || (numbers[1] == 1 && numbers[2] == 0),
           "the first two edits got the numbers %d and %d", numbers[1], numbers[2]);
    for (int i = 1; i <= 2; i++)
        expect_edit(shared, numbers[i], edits[i], true);
    history_free(shared);
}

TEST(reader_and_editor, "a body stays whole for its reader while an edit pushes it out") {
    static const int one = 1;
    shared = history_new();
    for (int i = 0; i < UNDO; i++)
        history_add(shared, text_of(edits[0]));
    Task *other = task_start(add_edit, &one);
    Text body = history_body(shared, 0);
    expect_line(history_author(shared, 0), "author", edits[0].author, 0);
    task_wait(other);
    expect_body(body, body.length ? edits[0] : (Edit){}, 0);
    history_free(shared);
}

static Edit mixed_edit(int i) {
    return (Edit){.author = i % 3 == 1 ? 10 + i : 1, .summary = 1 + i, .size = BIG};
}

TEST(long_pages, "with long pages, the memory held is within its budget", .must_free = true,
     .schedules = 4) {
    check_edits(20, mixed_edit);
}

static Edit careless_edit(int i) {
    return (Edit){.author = i % 5 != 3, .summary = i % 5 == 1 ? 0 : 1 + i, .size = BIG};
}

TEST(careless_editors, "with ill-formed edits, the memory held is within its budget",
     .must_free = true, .schedules = 4) {
    check_edits(20, careless_edit);
}
