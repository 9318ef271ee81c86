// Step 1.
#include "step1.h"

TEST(plain_strings, "a string runs from its quote to the next, and what follows is left unread") {
    ACCEPTS("\"hi\"", "", "hi");
    ACCEPTS("\"\"", "\"", "");
    ACCEPTS("\"x41 y\"", " and more", "x41 y");
    REJECTS("h", "i\"\"");
}

TEST(escapes, "a backslash takes away the special meaning of the next character") {
    ACCEPTS("\"a\\\"b\"", "c", "a\"b");
    ACCEPTS("\"a\\\\\"", "b\"", "a\\");
    ACCEPTS("\"\\n\\\\x41\"", "", "n\\x41");
}

TEST(hex_escapes, "\\x and exactly two hexadecimal digits stand for one byte") {
    ACCEPTS("\"\\x41\"", "", "A");
    ACCEPTS("\"\\x4a\\x4B7\"", "", "JK7");
    ACCEPTS("\"\\x22\\x5c\"", "\"", "\"\\");
    REJECTS("\"\\xg", "1\"");
    REJECTS("\"\\x4\"", "\"");
}

TEST(cut_short, "the input may end anywhere") {
    const char *whole = "\"a\\\"\\x41\"";
    for (int length = 0; length < (int)strlen(whole); length++)
        check_read((Source){whole, length}, length, nullptr, 0);
}

TEST(any_byte, "no byte is mistaken for the end of the input") {
    ACCEPTS("\"\xff\0\n\"", "", "\xff\0\n");
    ACCEPTS("\"\\\xff\\xff\\x00\"", "", "\xff\xff\0");
}

TEST(appends, "what the text held before stays in front") {
    doing("reading the input `\"go\"` into a text that holds `let ` already");
    Text text = {"let ", 4};
    expect(read_quoted(&(Input){next_of, &(Source){"\"go\"", 4}}, &text),
           "this is a good quoted string, but read_quoted returned false");
    expect_str(shown(text.bytes, text.length).text, "let go", "the text afterwards");
}

TEST(long_string, "a string that does not fit in the text is still read to its closing quote") {
    char input[2 * TEXT_ROOM];
    int length = (int)one_of(TEXT_ROOM + 2, TEXT_ROOM + 3, 2 * TEXT_ROOM);
    for (int i = 0; i < length; i++)
        input[i] = (char)('a' + i % 26);
    input[0] = input[length - 1] = '"';
    check_read((Source){input, length}, length, input + 1, TEXT_ROOM);
}
