// Step 3: a fixed number of workers, which stop when they are told to.
#include "jobs.h"
#include "todo.h"

void serve_until(chan(Job) jobs, chan(Token) quit, int limit, Handler *handle) {
    // TODO
    todo("start `limit` workers that take jobs until jobs or quit is closed, and wait for them");
}
