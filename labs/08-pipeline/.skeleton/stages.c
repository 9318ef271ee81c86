// Steps 1 and 3: a chain of stages, each in a goroutine of its own.
#include <stdlib.h>

#include "pipeline.h"
#include "todo.h"

void pipeline(chan(int) in, chan(int) out, Handler *const handlers[], int count) {
    // TODO (step 1)
    todo("start a goroutine for each handler, join them with channels, and wait for them to end");
}

void pipeline_until(chan(int) in, chan(int) out, Handler *const handlers[], int count,
                    chan(Token) done) {
    // TODO (step 3)
    todo("run the stages as pipeline does, but let each of them end when done is closed");
}
