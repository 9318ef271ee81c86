// Half-way there: each state has become a label.
#include "parse.h"

bool read_quoted(Input *in, Text *text) {
    int c;
    if (read_char(in) != '"')
        return false;
inside:
    c = read_char(in);
    if (c == END || c == '"')
        return c == '"';
    if (c != '\\')
        goto add;
    c = read_char(in);
    if (c != 'x')
        goto add; // an END here is seen again by the next read
    c = 0;
    for (int digits = 0; digits < 2; digits++) {
        int digit = hex_value(read_char(in));
        if (digit < 0)
            return false;
        c = 16 * c + digit;
    }
add:
    text_add(text, c);
    goto inside;
}
