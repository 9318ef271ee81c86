#include <pthread.h>

static void *peek(void *number) {
    return *(int *)number ? nullptr : number;
}

static pthread_t start(void) {
    int number = 1;
    pthread_t other;
    pthread_create(&other, nullptr, peek, &number);
    return other;
}

int main(void) {
    pthread_join(start(), nullptr);
}
