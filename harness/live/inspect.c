// A parked goroutine's frames are read from its saved context. A running one's are known only to
// its thread, which is sent a signal, describes itself in the handler, and waits there.
#include "live/inspect.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/chan.h"
#include "live/live.h"

// A thread may have blocked the signal, or be in a wait that nothing interrupts.
constexpr int64_t PATIENCE = 2 * SECOND;
constexpr int64_t RESEND_PERIOD = 5 * MILLISECOND;

typedef enum { UNASKED, ASKED, ANSWERED } Progress;

static const char RUNNING[] = "running";

static unsigned lock;   // one snapshot at a time
static unsigned frozen; // odd while one is being taken

static GoroutineView outline(const G *g, const char *state) {
    return (GoroutineView){.number = g->number,
                           .parent = g->parent,
                           .state = state,
                           .entry = (const void *)g->fn,
                           .created_at = g->created_at};
}

// All of a stack above its pointer is mapped. After an overflow the pointer is below the stack.
static FrameChain frames(const G *g, const CallFrame *frame, const char *pointer) {
    const char *top = g->stack + g->stack_size;
    bool near = g->stack && pointer < top && pointer + (16 << 20) > g->stack;
    return (FrameChain){frame, !near ? top : pointer < g->stack ? g->stack : pointer, top};
}

// A thread that the runtime has not met has the C library's record of it at the top of its stack.
int inspect_unwind(const void **pcs, int room, const ucontext_t *context) {
    const G *g = this_m()->g;
    Span stack = {0};
    if (g && g->stack)
        stack = (Span){g->stack, g->stack + g->stack_size};
    else if (this_m() == &unknown_thread)
        stack = (Span){__builtin_frame_address(0), (const char *)pthread_self()};
    return stack_unwind(pcs, room, context, stack);
}

static void capture(Stack *stack, const ucontext_t *context) {
    stack->depth = inspect_unwind(stack->pc, STACK_DEPTH, context);
}

bool inspect_interrupted(GoroutineView *view, const ucontext_t *context) {
    const G *g = this_m()->g;
    if (!g)
        return false;
    *view = outline(g, RUNNING);
    capture(&view->stack, context);
    return true;
}

bool inspect_self(GoroutineView *view) {
    const G *g = this_m()->g;
    if (!g)
        return false;
    *view = outline(g, RUNNING);
    const CallFrame *frame = __builtin_frame_address(0);
    stack_capture(&view->stack, nullptr, frames(g, frame, (const char *)frame));
    return true;
}

void inspect_wait(void) {
    unsigned seen = __atomic_load_n(&frozen, __ATOMIC_SEQ_CST);
    while (seen % 2 && ACQUIRE(frozen) == seen)
        os_wait(&frozen, seen, NEVER);
}

void inspect_answer(const ucontext_t *context) {
    M *m = this_m();
    unsigned asked = ASKED;
    // Claimed first, because the signal may be sent again while this runs.
    if (!__atomic_compare_exchange_n(&m->question, &asked, UNASKED, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED))
        return;
    m->answer.depth = 0;
    if (m->g)
        capture(&m->answer, m->stopped_at ? m->stopped_at : context);
    PUBLISH(m->question, ANSWERED);
    inspect_wait();
}

// Returns whether all have answered.
static bool ask_all(M *threads, const M *self) {
    for (M *m = threads; m; m = m->next_of_all) {
        pid_t tid = m == self ? 0 : __atomic_load_n(&m->tid, __ATOMIC_SEQ_CST);
        m->was_blocked = tid && PEEK(m->g) && os_thread_blocked(tid);
        m->answer.depth = 0;
        PUBLISH(m->question, tid ? ASKED : ANSWERED);
    }
    int64_t start = sched_now();
    for (int64_t now = start, send_at = start; now - start < PATIENCE; now = sched_now()) {
        bool all = true;
        for (M *m = threads; m; m = m->next_of_all) {
            pid_t tid = PEEK(m->tid);
            if (!tid || ACQUIRE(m->question) == ANSWERED)
                continue;
            all = false;
            if (now >= send_at)
                syscall(SYS_tgkill, getpid(), tid, RUNTIME_SIGNAL);
        }
        if (all)
            return true;
        send_at = now >= send_at ? now + RESEND_PERIOD : send_at;
        os_wait(&(unsigned){0}, 0, 20 * MICROSECOND);
    }
    return false;
}

static const char *state_off_cpu(const G *g) {
    return g->waiting ? wait_names[g->reason] : "runnable";
}

// `settled` says that no thread can be changing what the goroutine waits for.
static void view_goroutine(GoroutineView *view, const G *g, const M *threads, bool settled) {
    const M *m = g->thread;
    for (const M *other = threads; g->on_cpu && other && !m; other = other->next_of_all)
        m = other->g == g ? other : nullptr;
    if (m == this_m() && inspect_self(view))
        return;

    bool running = m && g->on_cpu;
    bool in_kernel = running && m->was_blocked && !INSIDE(m->activity);
    *view = outline(g, in_kernel ? "syscall" : running ? RUNNING : state_off_cpu(g));
    if (m)
        view->stack = m->answer;
    else if (g->stack && g->context)
        stack_capture(&view->stack, nullptr, frames(g, context_frame(g->context), g->context));
    if (settled && !g->on_cpu && g->waiting)
        view->channel_count =
            chan_list_awaited(g->reason, g->waiters, view->channels_made_at, DUMP_CHANNELS);
}

static int running_then_by_number(const void *a, const void *b) {
    const GoroutineView *first = a;
    const GoroutineView *second = b;
    int order = (second->state == RUNNING) - (first->state == RUNNING);
    return order ? order : first->number - second->number;
}

Snapshot snapshot_take(void) {
    os_lock(&lock);
    size_t room = 2 * goroutines_made() + 65536; // more may be made before all have stopped
    Snapshot snapshot = {.mapped = room * sizeof(GoroutineView)};
    snapshot.views = os_map(snapshot.mapped);

    __atomic_fetch_add(&frozen, 1, __ATOMIC_SEQ_CST);
    M *threads = __atomic_load_n(&live.all_threads, __ATOMIC_SEQ_CST);
    bool settled = ask_all(threads, this_m());
    for (size_t i = 0; snapshot.views && i < goroutines_made() && i < room; i++)
        if (ACQUIRE(goroutine_at(i)->alive))
            view_goroutine(&snapshot.views[snapshot.count++], goroutine_at(i), threads, settled);
    __atomic_fetch_add(&frozen, 1, __ATOMIC_SEQ_CST);
    os_wake(&frozen);
    os_unlock(&lock);

    if (snapshot.count > 1)
        qsort(snapshot.views, snapshot.count, sizeof *snapshot.views, running_then_by_number);
    return snapshot;
}

void snapshot_free(Snapshot *snapshot) {
    if (snapshot->views)
        munmap(snapshot->views, snapshot->mapped);
    *snapshot = (Snapshot){0};
}
