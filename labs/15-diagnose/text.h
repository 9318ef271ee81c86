// Strings that share their bytes, as Go's do. This is provided, and has no fault.
#pragma once

// Some or all of the bytes of a buffer, with no '\0' after them. A buffer is freed when its last
// reference is released. As with a channel, assigning a Text or passing it only lends it, and any
// goroutine may retain and release. (Text){} is empty, and has no buffer.
typedef struct {
    struct Buffer *buffer;
    char *bytes;
    int length;
} Text;

Text text_new(int length); // a new buffer of zeros, with one reference
Text text_copy(Text t);    // a new buffer that holds t's bytes, with one reference
Text text_retain(Text t);  // adds a reference to t's buffer, and returns t
void text_release(Text t); // drops one

// Returns the first line of *rest, without its '\n', and leaves what follows in *rest. Both are
// parts of the same buffer as before, and no reference is added.
Text text_cut_line(Text *rest);

bool text_equal(Text a, Text b);
unsigned text_hash(Text t);
