// A merger takes from three inputs, and keeps a run from one input in a buffer of ten. Select may
// pick the same input, here the middle one, eleven times running.
// Kind: select's choice
// Verdict: wrong
#include <assert.h>

#include "go.h"

enum { INPUTS = 3, LINES = 14, LONGEST_RUN = 10, BUFFERED_INPUT = 1 };

static chan(int) inputs[INPUTS];

int main(void) {
    for (int i = 0; i < INPUTS; i++) {
        inputs[i] = chan_make(int, LINES);
        for (int line = 0; line < LINES; line++)
            chan_send(inputs[i], line);
    }
    int buffered = 0;
    for (int taken = 0; taken < LINES; taken++) {
        int input = chan_select(on_recv(inputs[0], nullptr), on_recv(inputs[1], nullptr),
                                on_recv(inputs[2], nullptr));
#ifdef FIXED
        if (buffered == LONGEST_RUN)
            buffered = 0;
#endif
        buffered = input == BUFFERED_INPUT ? buffered + 1 : 0;
        assert(buffered <= LONGEST_RUN);
    }
}
