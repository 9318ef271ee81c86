// Steps 1 and 2: many calls at once over one link.
#include <stdlib.h>

#include "mux.h"
#include "table.h"
#include "todo.h"

struct Mux {
    // TODO (step 1): the link, the calls that await a reply, and whatever keeps sends apart.
};

Mux *mux_new(Link link) {
    // TODO (step 1)
    todo("make the mux, and start the goroutines that look after the link");
}

MuxResult mux_call(Mux *m, const Message *request, Message *reply, int64_t timeout) {
    // TODO (step 1): send the request, and wait for the reply with its tag.
    // TODO (step 2): duplicate tags, the timeout, and a mux that goes down.
    todo("have the request sent, and wait for the reply that has its tag");
}

void mux_shutdown(Mux *m) {
    // TODO (step 2)
    todo("close the link, and make every call, now or later, return MUX_CLOSED");
}

void mux_free(Mux *m) {
    // TODO (step 1)
    todo("close the link, wait until the mux's goroutines have finished with it, and free the mux");
}
