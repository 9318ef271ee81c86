#include "go.h"

static int count;

static void bump(void *) {
    count++;
}

int main(void) {
    go(bump, nullptr);
    time_sleep(SECOND);
    count++;
}
