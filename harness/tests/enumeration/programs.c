#include "tests/enumeration/programs.h"

#include <semaphore.h>

#include "core/random.h"
#include "gomock.h"
#include "posix/posix.h"

// The harness's own versions, which a program is linked to.
uint32_t WRAP(__tsan_atomic32_load)(uint32_t *cell, int order);
uint32_t WRAP(__tsan_atomic32_exchange)(uint32_t *cell, uint32_t value, int order);
int WRAP(sem_post)(sem_t *sem);
int WRAP(sem_wait)(sem_t *sem);
int WRAP(sem_clockwait)(sem_t *sem, clockid_t clock, const struct timespec *time);
long WRAP(random)(void);

// A line is a topic. A program draws on at most three topics, so that its operations meet.
// clang-format off
#define KINDS(X) \
    X(SEND) X(RECEIVE) X(CLOSE) X(LENGTH) X(OFFER) \
    X(POLL) X(EITHER) X(SWAP) X(SHARE) X(PUT) \
    X(LOCKED) X(NESTED) X(TRY) X(AS_READER) X(AS_WRITER) X(ONCE) \
    X(AWAIT) X(SIGNAL) X(BROADCAST) X(DONE) X(JOIN) \
    X(SLEEP) X(TIMEOUT) X(RESET) X(STOP) X(TICK) \
    X(LOAD) X(EXCHANGE) X(CHOOSE) X(YIELD) \
    X(POST) X(TAKE) X(TIMED_TAKE) X(TIMED_AWAIT) X(NOTIFY) X(RANDOM) \
    X(MOCK) X(GAUGE) X(GATE) X(SETTLE) X(COUNT) X(TIMERS) \
    X(EXIT) X(QUIT) X(SKIP)
// clang-format on

#define NAME(name) #name,
typedef enum { KINDS(AS_CONSTANT) GO } Kind;
static const char *const kind_names[] = {KINDS(NAME) "GO"};
static const Kind topic_starts[] = {SEND, POLL, LOCKED, AWAIT, SLEEP, LOAD, POST, MOCK, EXIT, GO};
enum { TOPICS = sizeof topic_starts / sizeof(Kind) - 1 };

enum { MAX_LENGTH = 32 };

typedef struct {
    Kind kind;
    int which; // of two objects, or the routine that GO starts
} Instruction;

typedef struct {
    int length;
    Instruction code[MAX_LENGTH];
} Routine;

static struct {
    int capacities[2];
    int count;
    Routine routines[MAX_ROUTINES];
} program;

static struct {
    chan(int) channels[2];
    Timer *timer;
    Ticker *ticker;
    Mutex mu, other_mu;
    RWMutex rw;
    Cond cv;
    WaitGroup wg;
    Once once;
    pthread_mutex_t mutex;
    pthread_cond_t cond;
    sem_t sem;
    Gate gate;
    Gauge gauges[2];
    uint32_t cells[2];
    int under_mu, under_rw, under_once, mocked;
    uint64_t records[MAX_ROUTINES];
    bool fine_steps;
} state;

static void insert(Routine *routine, int at, Instruction instruction) {
    for (int i = routine->length++; i > at; i--)
        routine->code[i] = routine->code[i - 1];
    routine->code[at] = instruction;
}

void program_generate(uint64_t seed, int size) {
    uint64_t random = scramble(seed);
#define BELOW(count) ((int)random_below(&random, count))
    program = (typeof(program)){.count = 2 + BELOW(MAX_ROUTINES - 1)};
    program.capacities[0] = BELOW(3);
    program.capacities[1] = BELOW(2);
    int topics[3];
    int topic_count = 1 + BELOW(3);
    for (int i = 0; i < topic_count; i++)
        topics[i] = BELOW(i == 0 ? TOPICS - 1 : TOPICS); // the last, ways to end, is dull alone
    for (int i = 0; i < size; i++) {
        const Kind *topic = &topic_starts[topics[BELOW(topic_count)]];
        Kind kind = topic[0] + BELOW(topic[1] - topic[0]);
        Routine *routine = &program.routines[i < program.count ? i : BELOW(program.count)];
        insert(routine, routine->length, (Instruction){kind, BELOW(3) == 0});
    }
    for (int child = 1; child < program.count; child++) {
        Routine *parent = &program.routines[BELOW(child)];
        insert(parent, BELOW(4) ? 0 : BELOW(parent->length + 1), (Instruction){GO, child});
    }
}

void program_print(FILE *out) {
    fprintf(out, "  capacities %d and %d\n", program.capacities[0], program.capacities[1]);
    for (int i = 0; i < program.count; i++) {
        const Routine *routine = &program.routines[i];
        fprintf(out, "  routine %d:", i);
        for (const Instruction *one = routine->code; one < routine->code + routine->length; one++)
            fprintf(out, " %s/%d", kind_names[one->kind], one->which);
        fputc('\n', out);
    }
}

static int exchange(int *guarded, int value) {
    int old = *guarded;
    *guarded = value;
    return old;
}

static void set_once(void *mark) {
    state.under_once = (int)(intptr_t)mark;
}

static int use_channels(Instruction one, int mark) {
    chan(int) c = state.channels[one.which];
    chan(int) other = state.channels[!one.which];
    int value = 0;
    int index = 0;
    switch (one.kind) {
    case SEND:
    case PUT:
        chan_send(c, mark);
        break;
    case RECEIVE:
        index = chan_recv(c, &value);
        break;
    case SHARE:
        chan_retain(c);
        chan_release(c);
        if (mark % 2)
            chan_release(c);
        break;
    case CLOSE:
        chan_close(c);
        break;
    case LENGTH:
        return chan_len(c);
    case OFFER:
        return chan_select(on_send(c, mark), on_default);
    case POLL:
        index = chan_select(on_default, on_recv(other, &value), on_recv(c, &value));
        break;
    case EITHER:
        index = chan_select(on_recv(other, &value), on_recv(c, &value));
        break;
    case SWAP:
        index = chan_select(on_send(other, mark), on_recv(c, &value));
        break;
    default:
        index = chan_select(on_recv(c, &value), on_recv(state.timer->c, nullptr));
    }
    return 4 * value + index;
}

static int use_locks(Kind kind, int mark) {
    int seen = -1;
    if (kind == NESTED) { // in either order, so that some programs deadlock
        mutex_lock(mark % 2 ? &state.mu : &state.other_mu);
        mutex_lock(mark % 2 ? &state.other_mu : &state.mu);
        seen = exchange(&state.under_mu, mark);
        mutex_unlock(&state.mu);
        mutex_unlock(&state.other_mu);
    } else if (kind == ONCE) {
        once_do(&state.once, set_once, (void *)(intptr_t)mark);
        seen = state.under_once;
    } else if (kind == AS_READER) {
        rwmutex_rlock(&state.rw);
        seen = state.under_rw;
        rwmutex_runlock(&state.rw);
    } else if (kind == AS_WRITER) {
        rwmutex_lock(&state.rw);
        seen = exchange(&state.under_rw, mark);
        rwmutex_unlock(&state.rw);
    } else if (kind == TRY ? mutex_trylock(&state.mu) : (mutex_lock(&state.mu), true)) {
        if (kind == AWAIT)
            cond_wait(&state.cv, &state.mu);
        seen = exchange(&state.under_mu, mark);
        mutex_unlock(&state.mu);
    }
    return seen;
}

static int use_threads(Instruction one) {
    int64_t deadline = sim.now + one.which * SECOND;
    switch (one.kind) {
    case POST:
        return WRAP(sem_post)(&state.sem);
    case TAKE:
        return WRAP(sem_wait)(&state.sem);
    case TIMED_TAKE:
        return WRAP(sem_clockwait)(&state.sem, CLOCK_MONOTONIC,
                                   &(struct timespec){deadline / SECOND, 0});
    case NOTIFY:
        return condition_wake(&state.cond, one.which, nullptr);
    case RANDOM:
        return (int)WRAP(random)();
    default: {
        lock_acquire(&state.mutex, NEVER, nullptr);
        int result = condition_wait(&state.cond, &state.mutex, deadline, nullptr);
        lock_release(&state.mutex, nullptr);
        return result;
    }
    }
}

static void run_routine(const int *self);

// Returns what the instruction observed. `mark` is a value that no other instruction writes.
static int execute(Instruction one, int mark) {
    int seen = 0;
    switch (one.kind) {
    case SEND ... PUT:
    case TIMEOUT:
        return use_channels(one, mark);
    case LOCKED ... AWAIT:
        return use_locks(one.kind, mark);
    case SIGNAL:
    case BROADCAST:
        (one.kind == SIGNAL ? cond_signal : cond_broadcast)(&state.cv);
        return 0;
    case DONE:
        wg_add(&state.wg, one.which ? 1 : -1);
        return 0;
    case JOIN:
        wg_wait(&state.wg);
        return 0;
    case SLEEP:
        time_sleep((1 + one.which) * SECOND);
        return 0;
    case RESET:
        return timer_reset(state.timer, one.which * SECOND);
    case STOP:
        return timer_stop(state.timer);
    case TICK:
        return chan_select(on_recv(state.ticker->c, nullptr), on_recv(state.timer->c, nullptr));
    case LOAD:
        return (int)WRAP(__tsan_atomic32_load)(&state.cells[one.which], __ATOMIC_SEQ_CST);
    case EXCHANGE:
    case CHOOSE:
        seen = one.kind == CHOOSE ? choose(0, 1) : one.which;
        return 2 * (int)WRAP(__tsan_atomic32_exchange)(&state.cells[seen], mark, __ATOMIC_SEQ_CST) +
               seen;
    case YIELD:
        go_yield();
        return 0;
    case POST ... RANDOM:
        return use_threads(one);
    case MOCK:
        atomically {
            seen = exchange(&state.mocked, mark) + 1000 * state.gate.waiting +
                   10000 * state.gauges[0].now;
        }
        return seen;
    case GAUGE:
        return gauge_enter(&state.gauges[one.which]);
    case GATE:
        (one.which ? gate_open : gate_pass)(&state.gate);
        return 0;
    case SETTLE:
        wait_blocked();
        return 0;
    case COUNT:
        return one.which ? goroutines_peak() : goroutines_alive();
    case TIMERS:
        if (one.which)
            timer_stop(timer_new(HOUR));
        return timers_running();
    case EXIT:
        process_exit(0, nullptr);
    case GO:
        go_copy(run_routine, one.which);
        return 0;
    default:
        return 0;
    }
}

static int routine_of_slot[MAX_ROUTINES];

// What a routine has seen decides what it does next: QUIT and SKIP act on half of all records.
static void run_routine(const int *self) {
    const Routine *routine = &program.routines[*self];
    uint64_t *record = &state.records[*self];
    routine_of_slot[sim.current->number - 1] = *self;
    for (int at = 0; at < routine->length; at++) {
        Instruction one = routine->code[at];
        if (one.kind == QUIT && *record % 2)
            one.kind = EXIT;
        at += one.kind == SKIP && *record % 2;
        sim.current->fresh &= !state.fine_steps;
        uint64_t seen = (uint32_t)execute(one, 1 + *self * MAX_LENGTH + at);
        // Where time may pass at any step, only a step of its own may look at it.
        *record = scramble(*record + seen + 1) + (subject.stall ? 0 : (uint64_t)(sim.now / SECOND));
    }
}

static bool uses(Kind kind) {
    for (const Routine *r = program.routines; r < program.routines + program.count; r++)
        for (int at = 0; at < r->length; at++)
            if (r->code[at].kind == kind)
                return true;
    return false;
}

void program_run(bool fine_steps) {
    state = (typeof(state)){.wg.count = 1, .fine_steps = fine_steps};
    // Each has a site of its own, so that one can be a channel that is never sent on.
    state.channels[0] = chan_make(int, program.capacities[0]);
    state.channels[1] = chan_make(int, program.capacities[1]);
    if (uses(TIMEOUT) || uses(RESET) || uses(STOP) || uses(TICK))
        state.timer = timer_new(SECOND);
    if (uses(TICK))
        state.ticker = ticker_new(SECOND);
    run_routine(&(int){0});
}

uint64_t program_result(void) {
    if (outcome->verdict ==
        VERDICT_MEMORY) // releases commute, so any of them may be the one too many
        return outcome->verdict;
    const G *last = sim.last->goroutine;
    if (outcome->verdict == VERDICT_PANIC || (last && last->actor.op == OP_EXIT)) {
        int self = routine_of_slot[last->number - 1];
        return scramble(state.records[self] + (uint64_t)self) + outcome->verdict;
    }
    uint64_t result = outcome->verdict;
    for (int i = 0; i < program.count; i++)
        result = scramble(result + state.records[i]);
    return result;
}
