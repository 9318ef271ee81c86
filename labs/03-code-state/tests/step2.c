// Step 2.
#include "parsers.h"

static Text text;

TEST(one_character, "the very first character may settle the result") {
    Parser *p = start(read_line, &text);
    bool good = choose(0, 1) == 0;
    feed(p, &text, good ? '\n' : '!', good ? ACCEPTED : REJECTED);
    finish(p);
}

TEST(in_step, "each status is the answer to the character just fed", .must_free = true) {
    Parser *p = start(read_line, &text);
    feed_all(p, &text, "hi", NEED_MORE);
    feed(p, &text, 0, NEED_MORE);
    feed(p, &text, 255, NEED_MORE);
    feed(p, &text, '\n', ACCEPTED);
    finish(p);
    expect_eq(text.length, 5, "the number of characters that parse has read");
    atomically {
        expect_eq(parses.total, 1, "the number of times that parse was called");
    }
}

TEST(nested, "the parser may be deep in recursion between one character and the next",
     .stall = HOUR) {
    Parser *p = start(read_to_bracket, &text);
    feed_all(p, &text, "((a)))", ACCEPTED);
    expect_text(&text, "((a)))");
    finish(p);
}

TEST(slow_sides, "each side waits for the other, for just as long as it takes") {
    think_time = MINUTE + NANOSECOND;
    Parser *p = start(read_line, &text);
    for (const char *c = "ab!"; *c; c++) {
        expect(wait_blocked(), "between characters the goroutine must block, but it spins");
        time_sleep(7 * SECOND + NANOSECOND);
        int64_t fed = time_now();
        feed(p, &text, *c, c[1] ? NEED_MORE : REJECTED);
        expect_time(time_now() - fed, think_time, "how long parser_feed takes, with a slow parse");
    }
    finish(p);
}

TEST(many_parsers, "a thousand parsers can each be half-way through", .schedules = 2) {
    constexpr int COUNT = 1000;
    static Text texts[COUNT];
    static Parser *parsers[COUNT];
    for (int i = 0; i < COUNT; i++) {
        parsers[i] = start(read_line, &texts[i]);
        feed(parsers[i], &texts[i], 'a' + i % 26, NEED_MORE);
    }
    for (int i = 0; i < COUNT; i++) {
        feed(parsers[i], &texts[i], i % 3 ? '\n' : '!', i % 3 ? ACCEPTED : REJECTED);
        finish(parsers[i]);
    }
}
