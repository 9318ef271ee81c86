// Threads count primes. The work goes out on a buffered channel, and the verdicts come back on two
// unbuffered ones, between which main selects until both are closed.
#include <pthread.h>
#include <stdio.h>

#include "channel.h"

constexpr int WORKERS = 4, LIMIT = 1000, PRIMES_TO_LIMIT = 168;

static Channel *numbers, *primes, *composites;

static bool is_prime(int n) {
    for (int d = 2; d * d <= n; d++)
        if (n % d == 0)
            return false;
    return true;
}

static void *sort_numbers(void *) {
    for (int n; channel_recv(numbers, &n);)
        channel_send(is_prime(n) ? primes : composites, n);
    return nullptr;
}

static void *manage(void *) {
    pthread_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        pthread_create(&workers[i], nullptr, sort_numbers, nullptr);
    for (int n = 2; n <= LIMIT; n++)
        channel_send(numbers, n);
    channel_close(numbers);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], nullptr);
    channel_close(primes);
    channel_close(composites);
    return nullptr;
}

int main(void) {
    numbers = channel_new(16);
    primes = channel_new(0);
    composites = channel_new(0);
    pthread_t manager;
    pthread_create(&manager, nullptr, manage, nullptr);

    Channel *open[] = {primes, composites};
    int counts[2] = {}, latest = 0, overtaken = 0;
    while (open[0] || open[1]) {
        int n;
        bool ok;
        int which = channel_select(open[0], open[1], &n, &ok);
        if (!ok) {
            open[which] = nullptr;
            continue;
        }
        counts[which]++;
        overtaken += n < latest;
        latest = n > latest ? n : latest;
    }
    pthread_join(manager, nullptr);
    channel_free(numbers);
    channel_free(primes);
    channel_free(composites);

    printf("%d threads sorted 2 to %d into %d primes and %d others, over your channels.\n", WORKERS,
           LIMIT, counts[0], counts[1]);
    printf("%d numbers were overtaken on the way: a channel keeps order, and a pool does not.\n",
           overtaken);
    return counts[0] != PRIMES_TO_LIMIT || counts[0] + counts[1] != LIMIT - 1;
}
