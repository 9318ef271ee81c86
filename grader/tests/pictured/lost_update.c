// Two threads add one each.
#include <assert.h>
#include <pthread.h>

static int count;

static void *add(void *arg) {
    count++;
    return nullptr;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, nullptr, add, nullptr);
    add(nullptr);
    pthread_join(other, nullptr);
    assert(count == 2);
}
