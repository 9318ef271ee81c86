// Step 4.
#include "history.h"

// Long pages give way to short ones, so that the budget shrinks. Some bodies are empty.
static Edit any_edit(int i) {
    int size = i < 20 ? BIG : i % 7 * 500;
    return (Edit){.author = i % 11 == 5 ? 0 : 1 + i, .summary = i % 13 == 7 ? 0 : 1 + i, size};
}

TEST(hundreds_of_authors, "hundreds of authors are all remembered, within the budget",
     .must_free = true, .schedules = 1) {
    check_edits(400, any_edit);
}

TEST(outlives_the_history, "what a caller was given is its own until it releases it",
     .must_free = true, .schedules = 20) {
    History *h = history_new();
    Edit e = {.author = 1, .summary = 2, .size = 10};
    history_add(h, text_of(e));
    Text author = history_author(h, 0), summary = history_summary(h, 0), body = history_body(h, 0);
    history_free(h);
    expect_line(author, "author", e.author, 0);
    expect_line(summary, "summary", e.summary, 0);
    expect_body(body, e, 0);
}

static History *shared;

static void add_edit(const Edit *e) {
    int number = history_add(shared, text_of(*e));
    if (e->summary)
        expect_edit(shared, number, *e, true);
    else
        expect_eq(number, -1, "what history_add returns for an edit with no summary");
}

TEST(all_at_once, "editors who add and read at once each find their own edit, and leave nothing",
     .must_free = true) {
    static const Edit edits[] = {{1, 1, 5}, {1, 2, 6}, {2, 0, 7}};
    shared = history_new();
    Task *others[] = {task_start(add_edit, &edits[1]), task_start(add_edit, &edits[2])};
    add_edit(&edits[0]);
    task_wait(others[0]);
    task_wait(others[1]);
    history_free(shared);
}

TEST(thousands_of_edits, "short edits are within the budget too, and the oldest is not forgotten",
     .must_free = true, .schedules = 1) {
    constexpr int EDITS = 2100, SIZE = 2 * EDIT_OVERHEAD;
    History *h = history_new();
    long allowed = HISTORY_OVERHEAD + UNDO * (SIZE + 2 * LINE);
    for (int n = 0; n < EDITS; n++) {
        Text edit = text_of((Edit){1 + n % 1000, 1 + n, SIZE});
        allowed += edit.length - SIZE + EDIT_OVERHEAD;
        history_add(h, edit);
        if (n % 100 == 0) {
            wait_blocked();
            expect_le(memory_in_use(), allowed, "bytes in use after %d short edits", n + 1);
        }
    }
    for (int n = 0; n < EDITS; n += 333)
        expect_edit(h, n, (Edit){1 + n % 1000, 1 + n, SIZE}, n >= EDITS - UNDO);
    history_free(h);
}

static Text borrow(char *string) {
    return (Text){.bytes = string, .length = (int)strlen(string)};
}

static void expect_text(Text got, char *right, const char *what) {
    expect_eq(got.length, strlen(right), "the length of the %s", what);
    expect(text_equal(got, borrow(right)), "the %s is \"%.*s\", not \"%.*s\"", what,
           got.length < LINE ? got.length : LINE, got.bytes, LINE, right);
    text_release(got);
}

TEST(odd_edits, "lines that are long, alike or missing are all dealt with", .must_free = true,
     .schedules = 1) {
    static char long_line[BIG], edit[3 * BIG];
    memset(long_line, 'a', BIG - 1);
    char *lines[] = {"Aa", "BB", "A", "aa", long_line}; // the first two have the same text_hash
    constexpr int LINES = sizeof lines / sizeof *lines;
    History *h = history_new();
    expect_eq(history_add(h, text_new(0)), -1, "what history_add returns for an empty edit");
    expect_eq(history_add(h, text_copy(borrow("Aa"))), -1, "what it returns for one line alone");
    for (int n = 0; n < LINES; n++) {
        snprintf(edit, sizeof edit, "%s\n%s\n", lines[n], lines[n]);
        history_add(h, text_copy(borrow(edit)));
    }
    for (int n = 0; n < LINES; n++) {
        expect_text(history_author(h, n), lines[n], "author");
        expect_text(history_summary(h, n), lines[n], "summary");
    }
    history_free(h);
}

TEST(two_histories, "each history has its own edits", .must_free = true, .schedules = 1) {
    const Edit edits[] = {{1, 1, 5}, {1, 2, 6}};
    History *histories[] = {history_new(), history_new()};
    for (int i = 0; i < 2; i++)
        expect_eq(history_add(histories[i], text_of(edits[i])), 0, "a first edit's number");
    for (int i = 0; i < 2; i++) {
        doing("reading a history when the other %s", i ? "has been freed" : "has an edit too");
        expect_edit(histories[i], 0, edits[i], true);
        history_free(histories[i]);
    }
}
