// Parsers that ask for their input, and an adapter for callers that have to push it.
#pragma once

#include "go.h"

// ---- Given: where characters come from, and where the result goes ----

constexpr int END = -1;

typedef struct {
    int (*next)(void *context);
    void *context;
} Input;

// The next character, from 0 to 255. Once there are no more it returns END, however often it is
// called.
static inline int read_char(Input *in) {
    return in->next(in->context);
}

constexpr int TEXT_ROOM = 64;

typedef struct {
    unsigned char bytes[TEXT_ROOM];
    int length;
} Text;

// Appends c, if there is room.
static inline void text_add(Text *text, int c) {
    if (text->length < TEXT_ROOM)
        text->bytes[text->length++] = c;
}

// The value of a hexadecimal digit in either case, or -1 for anything else, END included.
static inline int hex_value(int c) {
    if (c >= '0' && c <= '9')
        return c - '0';
    if (c >= 'a' && c <= 'f')
        return c - 'a' + 10;
    return c >= 'A' && c <= 'F' ? c - 'A' + 10 : -1;
}

// ---- Step 1: quoted.c ----

// Reads one quoted string, and appends what it stands for to `text`. The first character must be a
// quote ("), and the next quote that is not escaped ends it. In between:
//
//     \x and two hexadecimal digits   stand for the byte with that value
//     \ and any character but x       stand for that character
//     any other character             stands for itself
//
// Returns true after the closing quote. Returns false at the first character that breaks these
// rules, or at END, and then `text` may hold anything. Either way it takes no further character
// from `in`. What does not fit in `text` is left out, as text_add does, and is no error. Several
// goroutines may call it at once, each with its own arguments.
bool read_quoted(Input *in, Text *text);

// ---- Steps 2 and 3: feed.c ----

// Any parser in the style of read_quoted. It calls read_char at least once, and may be slow. After
// it first sees END it may read a few times more, and then it returns.
typedef bool (*ParseFn)(Input *in, Text *text);

typedef enum { NEED_MORE, ACCEPTED, REJECTED } Status;

typedef struct Parser Parser; // one goroutine uses it at a time; two Parsers share nothing

// Prepares to run parse(in, text), once, on the characters that will be fed. The caller owns
// `text`, and keeps it until parser_free has returned.
Parser *parser_new(ParseFn parse, Text *text);

// Makes c the result of parse's next read_char. Returns as soon as parse asks for the character
// after that (NEED_MORE), or returns true (ACCEPTED) or false (REJECTED). So the caller may look at
// `text` after each call. It is not called again after ACCEPTED or REJECTED. Between calls, nothing
// spins or polls.
Status parser_feed(Parser *p, unsigned char c);

// Frees all that parser_new made, and leaves no goroutine behind.
//
// In step 2, it is called only after ACCEPTED or REJECTED.
// In step 3, it may be called at any time. If parse is under way, its read_char returns END from
// then on, and parser_free returns as soon as parse has.
void parser_free(Parser *p);
