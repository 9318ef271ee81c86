// Step 3.
#include "parsers.h"

static Text text;

TEST(hangs_up, "the caller stops in the middle, and nothing is left behind", .must_free = true,
     .stall = HOUR) {
    Parser *p = start(read_to_bracket, &text);
    feed_all(p, &text, "a", NEED_MORE);
    finish(p);
}

TEST(sees_the_end, "parse is told END, and has returned when parser_free does") {
    think_time = one_of(3 * SECOND + NANOSECOND, 0);
    Parser *p = start(read_line, &text);
    feed_all(p, &text, "ab", NEED_MORE);
    int64_t stopped = time_now();
    finish(p);
    doing("looking at what parse did, after parser_free had returned");
    atomically {
        expect(parses.now == 0, "parser_free has returned, but parse is still running, and may "
                                "write to a `text` that its caller has freed");
    }
    expect_text(&text, "ab$");
    expect_time(time_now() - stopped, think_time, "how long parser_free waits for a slow parse");
}

TEST(reads_on, "parse may read several times after the end, and gets END each time") {
    Parser *p = start(read_to_bracket, &text);
    feed_all(p, &text, "((", NEED_MORE);
    finish(p);
    wait_blocked(); // a goroutine that outlives its Parser shows itself first
    expect_text(&text, "(($$$");
}

TEST(never_fed, "a parser may be freed before its first character", .must_free = true) {
    finish(start(read_line, &text));
    atomically {
        expect(parses.now == 0, "parser_free has returned, but parse is still running");
    }
    expect_le(text.length, 1, "the number of times that parse has read");
}

TEST(already_over, "a parser that has finished is still freed properly", .must_free = true) {
    Parser *p = start(read_line, &text);
    bool good = choose(0, 1) == 0;
    feed_all(p, &text, good ? "a\n" : "a!", good ? ACCEPTED : REJECTED);
    finish(p);
}
