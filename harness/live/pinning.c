// Pinning a goroutine to the thread that it is on. While it is pinned it runs on no other thread,
// and no other goroutine runs on that one: when it parks, the thread gives its P away and waits.
//
// A signal handler pins and unpins too, and may do so between any two lines here.
#include "live/live.h"

static void update(M *m, G *g) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    g->pinned = g->holds > 0 || g->keeps_thread;
    g->thread = g->pinned ? m : nullptr;
}

void thread_hold(void) {
    M *m = this_m();
    if (m->g && !m->g->owns_thread) {
        m->g->holds++;
        update(m, m->g);
    }
}

void thread_let_go(void) {
    M *m = this_m();
    if (m->g && m->g->holds > 0) {
        m->g->holds--;
        update(m, m->g);
    }
}

void thread_keep(void) {
    M *m = this_m();
    if (m->g && !m->g->owns_thread && !INSIDE(m->activity)) {
        m->g->keeps_thread = true;
        update(m, m->g);
    }
}
