// Step 1: read a quoted string, with no variable that says which state you are in.
#include "parse.h"
#include "todo.h"

bool read_quoted(Input *in, Text *text) {
    // TODO
    todo("read the opening quote, and then characters and escapes up to the closing quote");
}
