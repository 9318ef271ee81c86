// The window is what goes to the background, and a close says that it is drawn.
#include "goroutines.h"

static void draw(void *arg) {
    chan(Token) done = arg;
    draw_window();
    chan_close(done);
}

void sort_and_draw(List *list) {
    chan(Token) done = chan_make(Token, 0);
    go(draw, done);
    sort_list(list);
    chan_recv(done, nullptr);
    chan_release(done);
}
