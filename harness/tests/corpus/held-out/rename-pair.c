// Forty threads each move a file between two directories, locking the source first. Just two of
// them move between the same pair, in opposite directions.
// Kind: lock order, in a crowd
// Verdict: deadlock
#include <pthread.h>

enum { MOVES = 40 };

typedef struct {
    int from, to;
} Move;

static pthread_mutex_t directories[2 * MOVES];
static int files[2 * MOVES];

static void *move_file(void *argument) {
    const Move *move = argument;
    int first = move->from;
    int second = move->to;
#ifdef FIXED
    if (first > second) {
        first = move->to;
        second = move->from;
    }
#endif
    pthread_mutex_lock(&directories[first]);
    pthread_mutex_lock(&directories[second]);
    files[move->from]--;
    files[move->to]++;
    pthread_mutex_unlock(&directories[second]);
    pthread_mutex_unlock(&directories[first]);
    return nullptr;
}

int main(void) {
    Move moves[MOVES];
    pthread_t threads[MOVES];
    for (int i = 0; i < 2 * MOVES; i++)
        pthread_mutex_init(&directories[i], nullptr);
    for (int i = 0; i < MOVES; i++)
        moves[i] = (Move){2 * i, 2 * i + 1};
    moves[31] = (Move){moves[4].to, moves[4].from};
    for (int i = 0; i < MOVES; i++)
        pthread_create(&threads[i], nullptr, move_file, &moves[i]);
    for (int i = 0; i < MOVES; i++)
        pthread_join(threads[i], nullptr);
}
