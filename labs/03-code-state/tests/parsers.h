// What the tests of steps 2 and 3 share: parsers of their own, and a caller.
#pragma once

#include "gomock.h"
#include "parse.h"

static Gauge parses;
static int64_t think_time; // that read_line takes over each character, END included

// Keeps all up to a newline, which it accepts. It rejects `!`, and END.
static inline bool read_line(Input *in, Text *text) {
    gauge_enter(&parses);
    int c;
    do {
        c = read_char(in);
        expect(c >= END && c <= 255, "read_char returned %d, which is no character, nor END", c);
        if (think_time)
            time_sleep(think_time);
        expect(text->length < TEXT_ROOM, "read_char keeps returning %d, which was never fed", c);
        text_add(text, c == END ? '$' : c);
    } while (c != '\n' && c != '!' && c != END);
    gauge_leave(&parses);
    return c == '\n';
}

// Each open bracket is a call, so this parser's state is a whole stack. At END, each of those calls
// reads once more, and adds a `$`.
static inline bool read_to_bracket(Input *in, Text *text) {
    for (;;) {
        int c = read_char(in);
        expect(text->length < TEXT_ROOM, "read_char keeps returning %d, which was never fed", c);
        text_add(text, c == END ? '$' : c);
        if (c == '(')
            read_to_bracket(in, text);
        else if (c == ')' || c == END)
            return c == ')';
    }
}

static inline const char *name_of(Status status) {
    static const char *const names[] = {"NEED_MORE", "ACCEPTED", "REJECTED"};
    return status <= REJECTED ? names[status] : "no Status";
}

static inline Parser *start(ParseFn parse, Text *text) {
    doing("calling parser_new");
    return parser_new(parse, text);
}

// Both parsers keep every character, which shows that each was dealt with in time.
static inline void feed(Parser *p, const Text *text, unsigned char c, Status expected) {
    doing(c >= ' ' && c <= '~' ? "feeding '%c', which should give %s"
                               : "feeding byte %d, which should give %s",
          c, name_of(expected));
    expect_str(name_of(parser_feed(p, c)), name_of(expected), "what parser_feed returns");
    expect(text->length > 0, "parser_feed has returned before parse has dealt with the character");
    expect_eq(text->bytes[text->length - 1], c, "the last character that parse has dealt with");
}

// All but the last character must give NEED_MORE.
static inline void feed_all(Parser *p, const Text *text, const char *input, Status last) {
    for (; *input; input++)
        feed(p, text, *input, input[1] ? NEED_MORE : last);
}

static inline void finish(Parser *p) {
    doing("calling parser_free");
    parser_free(p);
    doing("over, and had called parser_free");
}

static inline void expect_text(const Text *text, const char *expected) {
    char actual[TEXT_ROOM + 1] = "";
    for (int i = 0; i < text->length; i++)
        actual[i] = (char)text->bytes[i];
    expect_str(actual, expected, "all that parse has read, with $ for END");
}
