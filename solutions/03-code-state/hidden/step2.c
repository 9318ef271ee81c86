// Step 2.
#include "parsers.h"

static void parse_brackets(Text *text) {
    Parser *p = start(read_to_bracket, text);
    feed_all(p, text, "())", ACCEPTED);
    finish(p);
}

TEST(two_callers, "two goroutines may each feed a parser of their own", .must_free = true) {
    static Text mine, theirs;
    Task *other = task_start(parse_brackets, &theirs);
    Parser *p = start(read_line, &mine);
    feed_all(p, &mine, ")!", REJECTED);
    finish(p);
    task_wait(other);
}
