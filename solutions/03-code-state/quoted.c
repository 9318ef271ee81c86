// Step 1: read a quoted string, with no variable that says which state you are in.
#include "parse.h"

// What the escape after a backslash stands for, or END if it is broken.
static int read_escape(Input *in) {
    int c = read_char(in);
    if (c != 'x')
        return c;
    int high = hex_value(read_char(in));
    if (high < 0)
        return END;
    int low = hex_value(read_char(in));
    return low < 0 ? END : 16 * high + low;
}

bool read_quoted(Input *in, Text *text) {
    if (read_char(in) != '"')
        return false;
    for (int c = read_char(in); c != '"'; c = read_char(in)) {
        if (c == '\\')
            c = read_escape(in);
        if (c == END)
            return false;
        text_add(text, c);
    }
    return true;
}
