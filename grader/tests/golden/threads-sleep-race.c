#include <pthread.h>
#include <unistd.h>

static int answer;

static void *think(void *) {
    answer = 42;
    return nullptr;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, nullptr, think, nullptr);
    sleep(1);
    return answer - 42;
}
