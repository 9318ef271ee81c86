// Step 3.
#include "parsers.h"

static bool read_to_end(Input *in, Text *text) {
    for (int c; (c = read_char(in)) != END && text->length < TEXT_ROOM;)
        text_add(text, c);
    return true;
}

TEST(others_go_on, "stopping one parser, which then accepts, leaves another alone",
     .must_free = true) {
    static Text first, second;
    Parser *stopped = start(read_to_end, &first), *kept = start(read_to_bracket, &second);
    feed_all(kept, &second, "(", NEED_MORE);
    feed_all(stopped, &first, "z", NEED_MORE);
    finish(stopped);
    expect_text(&first, "z");
    feed_all(kept, &second, ")(((((", NEED_MORE);
    finish(kept);
    expect_text(&second, "()((((($$$$$$");
}
