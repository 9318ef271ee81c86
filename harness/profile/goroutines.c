// The goroutine profile: how many goroutines have each stack.
#include <errno.h>

#include "live/fatal.h"
#include "live/inspect.h"
#include "profile/profile.h"

static const Measures GOROUTINES = {1, {{"goroutine", "count"}}, 0, {"goroutine", "count"}};

Profile goroutines_profile(void) {
    Profile profile = profile_make(&GOROUTINES, 1);
    Snapshot snapshot = snapshot_take();
    profile.incomplete = !snapshot.views;
    for (int i = 0; snapshot.views && i < snapshot.count; i++) {
        const GoroutineView *view = &snapshot.views[i];
        Trace trace = trace_named("(runtime)");
        if (view->stack.depth > 0)
            trace_from_stack(&trace, &view->stack);
        else if (symbols_in_program(view->entry)) // it has not started yet
            trace.pc[0] = (const char *)view->entry + 1;
        profile_add(&profile, &trace, (double[MAX_VALUES]){1});
    }
    snapshot_free(&snapshot);
    return profile;
}

bool goroutines_dump(FILE *out) {
    Snapshot snapshot = snapshot_take();
    if (!snapshot.views) {
        errno = ENOMEM;
        return false;
    }
    report_lock();
    dump_print(out, snapshot.views, snapshot.count);
    report_unlock();
    snapshot_free(&snapshot);
    return true;
}
