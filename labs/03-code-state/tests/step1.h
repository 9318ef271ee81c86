// What the tests of step 1 share.
#pragma once

#include <stdio.h>
#include <string.h>

#include "gotest.h"
#include "parse.h"

typedef struct {
    const char *bytes;
    int length, taken, ends;
    bool yields; // lets other goroutines run before each character
} Source;

static inline int next_of(void *context) {
    Source *s = context;
    if (s->yields)
        go_yield();
    if (s->taken < s->length)
        return (unsigned char)s->bytes[s->taken++];
    expect(++s->ends < 20, "read_char has returned END 20 times, and read_quoted still reads on");
    return END;
}

typedef struct {
    char text[4 * TEXT_ROOM + 1];
} Shown;

// Bytes that cannot be printed appear as <00>.
static inline Shown shown(const void *bytes, int length) {
    Shown out = {""};
    char *end = out.text;
    for (const unsigned char *b = bytes; length-- > 0; b++)
        end += sprintf(end, *b >= ' ' && *b <= '~' ? "%c" : "<%02x>", *b);
    return out;
}

// `meaning` is nullptr if the input is to be rejected.
static inline void check_read(Source s, int taken, const char *meaning, int meaning_length) {
    doing("reading the input `%s`", shown(s.bytes, s.length).text);
    Text text = {};
    bool accepted = read_quoted(&(Input){next_of, &s}, &text);
    expect(accepted || !meaning, "this is a good quoted string, but read_quoted returned false");
    expect(!accepted || meaning, "this is no good quoted string, but read_quoted returned true");
    expect_eq(s.taken, taken, "the characters taken, up to the one that settles the result");
    if (meaning)
        expect_str(shown(text.bytes, text.length).text, shown(meaning, meaning_length).text,
                   "what the string stands for");
}

// These take string literals, which may hold a 0. `rest` follows the input, and must be left.
#define SIZE(literal) ((int)sizeof(literal) - 1)
#define ACCEPTS(input, rest, meaning)                                                              \
    check_read((Source){input rest, SIZE(input rest)}, SIZE(input), meaning, SIZE(meaning))
#define REJECTS(input, rest)                                                                       \
    check_read((Source){input rest, SIZE(input rest)}, SIZE(input), nullptr, 0)
