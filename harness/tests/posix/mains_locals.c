// A thread that is still using main's locals as the program ends. The process is gone before that
// can matter, so this passes.
#include <pthread.h>
#include <stdatomic.h>

static void *count(void *counter) {
    for (int i = 0; i < 3; i++)
        atomic_fetch_add((atomic_int *)counter, 1);
    return nullptr;
}

int main(void) {
    atomic_int counter = 0;
    pthread_t thread;
    return pthread_create(&thread, nullptr, count, &counter);
}
