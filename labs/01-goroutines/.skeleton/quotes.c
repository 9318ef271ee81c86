// Step 4: a send that does not wait, and receives that wait only so long.
#include "goroutines.h"
#include "todo.h"

bool offer(chan(int) quotes, int price) {
    // TODO
    todo("send the price only if that needs no waiting");
}

int collect(chan(int) quotes, int *prices, int wanted, int64_t timeout) {
    // TODO
    todo("receive prices until there are enough, or no more, or the time is up");
}
