// Two threads add one each.
#include <assert.h>
#include <pthread.h>

static int count;

static void *add(void *arg) {
    count++;
    return NULL;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, add, NULL);
    add(NULL);
    pthread_join(other, NULL);
    assert(count == 2);
}
