// What each goroutine has for itself: errno, and thread_local variables, which programs are
// compiled to reach through a call (-femulated-tls).
#include <errno.h>
#include <stdlib.h>

#include "arch/emutls.h"
#include "live/live.h"

typedef struct Local {
    const Variable *variable;
    void *value;
    struct Local *next;
} Local;

[[gnu::noinline]] EXPORT int *chanlab_errno(void) {
    __asm__ volatile(""); // so that a compiler cannot conclude that the result never changes
    return &errno;
}

EXPORT void *__emutls_get_address(const Variable *variable) {
    G *g = sched_current();
    for (const Local *local = g->locals; local; local = local->next)
        if (local->variable == variable)
            return local->value;

    Local *local = malloc(sizeof *local);
    if (!local ||
        posix_memalign(&local->value, variable_alignment(variable), variable->size + 1) != 0)
        fatal_resources("memory for a thread-local variable");
    local->variable = variable;
    local->next = g->locals;
    g->locals = local;
    return variable_initialise(variable, local->value);
}

void locals_free(G *g) {
    for (Local *local; (local = g->locals);) {
        g->locals = local->next;
        free(local->value);
        free(local);
    }
}
