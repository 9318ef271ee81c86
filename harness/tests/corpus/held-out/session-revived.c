// A session whose count has fallen to zero is still in the registry until its last user has locked
// that. A lookup in between takes it back, and uses it after a long request, when it is freed.
// Kind: use after free
// Verdict: memory
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { HEADERS = 18 };

typedef struct {
    atomic_int references, requests;
} Session;

static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;
static Session *registered;
static atomic_int headers;

static void release(Session *session) {
#ifdef FIXED
    pthread_mutex_lock(&mu);
    if (atomic_fetch_sub(&session->references, 1) == 1) {
        registered = nullptr;
        free(session);
    }
    pthread_mutex_unlock(&mu);
#else
    if (atomic_fetch_sub(&session->references, 1) == 1) {
        pthread_mutex_lock(&mu);
        registered = nullptr;
        free(session);
        pthread_mutex_unlock(&mu);
    }
#endif
}

static void *handle(void *) {
    for (int i = 0; i < HEADERS; i++)
        atomic_fetch_add(&headers, 1);
    pthread_mutex_lock(&mu);
    Session *session = registered;
    if (session)
        atomic_fetch_add(&session->references, 1);
    pthread_mutex_unlock(&mu);
    if (session) {
        atomic_fetch_add(&session->requests, 1);
        release(session);
    }
    return nullptr;
}

int main(void) {
    Session *session = registered = calloc(1, sizeof *session);
    assert(session);
    atomic_store(&session->references, 1);
    pthread_t handler;
    pthread_create(&handler, nullptr, handle, nullptr);
    release(session);
    pthread_join(handler, nullptr);
}
