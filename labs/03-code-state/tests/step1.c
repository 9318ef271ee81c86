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
        check_read((Source){whole, length}, length, NULL, 0);
}

TEST(any_byte, "no byte is mistaken for the end of the input") {
    ACCEPTS("\"\xff\0\n\"", "", "\xff\0\n");
    ACCEPTS("\"\\\xff\\xff\\x00\"", "", "\xff\xff\0");
}
