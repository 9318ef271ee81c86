// Step 4.
#pragma once

#include <stdio.h>
#include <string.h>

#include "gotest.h"
#include "wiki.h"

constexpr int LINE = 32, BIG = 20000;

// An author or a summary of 0 is left empty. The body is `size` times the summary's letter.
typedef struct {
    int author, summary, size;
} Edit;

static inline char letter_of(Edit e) {
    return (char)('a' + e.summary % 26);
}

static inline Text line_of(char line[LINE], const char *what, int n) {
    return (Text){.bytes = line, .length = n ? snprintf(line, LINE, "%s %d", what, n) : 0};
}

static inline Text text_of(Edit e) {
    char author[LINE] = "", summary[LINE] = "";
    int head = line_of(author, "author", e.author).length +
               line_of(summary, "summary", e.summary).length + 2;
    Text text = text_new(head + e.size);
    snprintf(text.bytes, head, "%s\n%s", author, summary);
    text.bytes[head - 1] = '\n';
    memset(text.bytes + head, letter_of(e), e.size);
    return text;
}

static inline void expect_line(Text got, const char *what, int n, int number) {
    char line[LINE];
    expect(text_equal(got, line_of(line, what, n)), "the %s of edit %d is \"%.*s\", not \"%s\"",
           what, number, got.length < LINE ? got.length : LINE, got.length ? got.bytes : "", line);
    text_release(got);
}

static inline void expect_body(Text got, Edit e, int number) {
    expect_eq(got.length, e.size, "the length of the body of edit %d", number);
    expect(e.size == 0 || (got.bytes[0] == letter_of(e) && got.bytes[e.size - 1] == letter_of(e)),
           "the body of edit %d is not what was added", number);
    text_release(got);
}

static inline void expect_edit(History *h, int number, Edit e, bool recent) {
    expect_line(history_author(h, number), "author", e.author, number);
    expect_line(history_summary(h, number), "summary", e.summary, number);
    expect_body(history_body(h, number), recent ? e : (Edit){}, number);
}

// Adds edit_number(0), edit_number(1) and so on, and checks the memory held after each. Then checks
// all that the history should remember.
static inline void check_edits(int count, Edit edit_number(int)) {
    History *h = history_new();
    Edit kept[count];
    int accepted = 0;
    long lines = 0;
    for (int i = 0; i < count; i++) {
        Edit e = edit_number(i);
        bool good = e.author && e.summary;
        Text text = text_of(e);
        lines += good ? text.length - e.size + EDIT_OVERHEAD : 0;
        expect_eq(history_add(h, text), good ? accepted : -1, "what history_add returns");
        if (good)
            kept[accepted++] = e;
        long allowed = HISTORY_OVERHEAD + lines;
        for (int n = accepted - 1; n >= 0 && n >= accepted - UNDO; n--)
            allowed += kept[n].size + 2 * LINE;
        wait_blocked();
        expect_le(memory_in_use(), allowed, "bytes in use after %d calls of history_add", i + 1);
    }
    for (int n = 0; n < accepted; n++)
        expect_edit(h, n, kept[n], n >= accepted - UNDO);
    history_free(h);
}
