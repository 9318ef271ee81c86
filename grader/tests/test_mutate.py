"""`verify --mutate` must break each kind of synchronisation, and say so when it broke none."""

import pytest
from kit import MANIFEST, REFERENCE, chanlab, make_course, write

from chanlab.authoring import mutate
from chanlab.authoring.mutants import mutants
from chanlab.build import toolchain
from chanlab.course.course import Course
from chanlab.system import processes
from chanlab.system.kit import INCLUDE

SOLUTIONS = "solutions/01-twice"
HEADERS = "".join(
    f"#include <{name}.h>\n" for name in "pthread semaphore stdatomic threads go".split()
)
GIVEN = """
pthread_t t; pthread_mutex_t m; pthread_cond_t cv; pthread_rwlock_t rw; pthread_spinlock_t spin;
pthread_barrier_t bar; pthread_once_t once; sem_t s; struct timespec at;
thrd_t th; mtx_t mx; cnd_t cn; once_flag flag; atomic_int a;
Mutex mu; RWMutex big; WaitGroup wg; chan(char *) c; Timer *timer; int n;
typedef struct { int a, b; } Pair;
void work(void *), set_up(void), P(sem_t *), V(sem_t *), Sem_wait(sem_t *), *start(void *);
int begin(void *);
"""

# A function's body, and for each of its mutants, the body that it must have.
KINDS = {
    "c = chan_make(char *, n + 1);": {
        "no buffer in chan_make(char *, n + 1)": "c = chan_make(char *, 0);"
    },
    "chan_recv(c, nullptr); n = chan_recv(c, NULL);": {
        "no chan_recv(c, nullptr)": "0; n = chan_recv(c, NULL);"
    },
    "if (n) chan_close(c);": {"no chan_close(c)": "if (n) 0;"},
    "wg_wait(&wg); timer_stop(timer);": {
        "no wg_wait(&wg)": "0; timer_stop(timer);",
        "no timer_stop(timer)": "wg_wait(&wg); 0;",
    },
    "go(work, &n);": {"work inline": "work(&n);"},
    "go_copy(work, (Pair){1, 2});": {
        "work inline": "({ __auto_type chanlab_own = ((Pair){1, 2}); work(&chanlab_own); });"
    },
    "mutex_lock(&mu); mutex_unlock(& mu); mutex_lock(&mu); defer_unlock(&mu);": {
        "no lock of &mu": "0; 0; mutex_lock(&mu); defer_unlock(&mu);",
        "no lock of &mu #2": "mutex_lock(&mu); mutex_unlock(& mu); 0; 0;",
    },
    "if (mutex_trylock(&mu)) mutex_unlock(&mu);": {"no lock of &mu": "if (1) 0;"},
    "rwmutex_lock(&big); defer(rwmutex_unlock, &big);": {
        "no lock of &big": "0; 0;",
        "only a read lock of &big": "rwmutex_rlock(&big); defer(rwmutex_runlock, &big);",
    },
    "pthread_mutex_lock(&m); } void g(void) { pthread_mutex_unlock(&m);": {
        "no lock of &m": "0; } void g(void) { 0;"
    },
    "pthread_rwlock_wrlock(&rw); pthread_rwlock_unlock(&rw);": {
        "no lock of &rw": "0; 0;",
        "only a read lock of &rw": "pthread_rwlock_rdlock(&rw); pthread_rwlock_unlock(&rw);",
    },
    "pthread_spin_lock(&spin); pthread_spin_unlock(&spin);": {"no lock of &spin": "0; 0;"},
    "n = pthread_barrier_wait(&bar);": {"no pthread_barrier_wait(&bar)": "n = 0;"},
    "pthread_cond_timedwait(&cv, &m, &at);": {"no pthread_cond_timedwait(&cv, &m, &at)": "0;"},
    "pthread_once(&once, set_up);": {"set_up every time": "((set_up)(), 0);"},
    "pthread_create(&t, 0, start, &n); pthread_detach(t);": {
        "start inline": "((start)(&n), 0); 0;"
    },
    "sem_init(&s, 0, n);": {"one more in sem_init(&s, 0, n)": "sem_init(&s, 0, (n) + 1);"},
    "while (sem_wait(&s) != 0) {}": {"no sem_wait(&s)": "while (0 != 0) {}"},
    "sem_post(&s);": {"no sem_post(&s)": "0;"},
    "P(&s); Sem_wait(&s);": {"no P(&s)": "0; Sem_wait(&s);", "no Sem_wait(&s)": "P(&s); 0;"},
    "thrd_create(&th, begin, &n); thrd_join(th, 0);": {
        "begin inline": "((begin)(&n), 0); 0;",
        "no thrd_join(th, 0)": "thrd_create(&th, begin, &n); 0;",
    },
    "mtx_lock(&mx); cnd_signal(&cn); mtx_unlock(&mx);": {
        "no lock of &mx": "0; cnd_signal(&cn); 0;",
        "no cnd_signal(&cn)": "mtx_lock(&mx); 0; mtx_unlock(&mx);",
    },
    "call_once(&flag, set_up);": {"set_up every time": "((set_up)(), 0);"},
    "atomic_store_explicit(&a, 1, memory_order_release);": {
        "no atomic_store_explicit(&a, 1, memory_order_release)": "0;",
        "atomic_store_explicit(&a, 1, memory_order_release) relaxed": (
            "atomic_store_explicit(&a, 1, __ATOMIC_RELAXED);"
        ),
    },
    "_Atomic(int) a; _Atomic long b = 1;": {
        "a: not atomic": "__typeof__(int) a; _Atomic long b = 1;",
        "b: not atomic": "_Atomic(int) a;  long b = 1;",
    },
}


def made(source):
    found = mutants("a.c", source.encode())
    return {
        one.name.rpartition(": f: ")[2].removeprefix("a.c: "): one.source.decode() for one in found
    }


def function(body):
    return f"void f(void) {{ {body} }}\n"


def compiler_errors(folder, source, *options):
    write(folder, {"a.c": HEADERS + source})
    flags = [*toolchain.flags("LANGUAGE", "WARNINGS", "LAB_WARNINGS"), f"-I{INCLUDE}", *options]
    done = processes.run([toolchain.clang(), *flags, folder / "a.c"])
    return done.stderr if done.returncode else ""


@pytest.mark.parametrize("body", KINDS)
def test_each_kind_of_mutant_is_made(body):
    assert made(function(body)) == {name: function(new) for name, new in KINDS[body].items()}


def test_each_kind_of_mutant_compiles(tmp_path):
    sources = [source for body in KINDS for source in made(function(body)).values()]
    renamed = (s.replace(" f(", f" f{i}(").replace(" g(", f" g{i}(") for i, s in enumerate(sources))
    assert compiler_errors(tmp_path, GIVEN + "".join(renamed), "-fsyntax-only") == ""


ATOMIC_CALLS = [
    "atomic_load(&a)",
    "atomic_fetch_add(&a, 2)",
    "atomic_fetch_sub_explicit(&a, 2, memory_order_relaxed)",
    "atomic_fetch_xor(&a, 3)",
    "atomic_exchange(&a, 9)",
    "atomic_compare_exchange_strong(&a, &same, 9)",
    "atomic_compare_exchange_strong(&a, &other, 9)",
    "atomic_flag_test_and_set(&busy)",
    "__atomic_or_fetch(&p, 2, __ATOMIC_RELAXED)",
    "__sync_fetch_and_and(&p, 4)",
    "__sync_add_and_fetch(&p, 4)",
    "__sync_lock_test_and_set(&p, 7)",
    "__sync_bool_compare_and_swap(&p, 5, 9)",
    "__sync_val_compare_and_swap(&p, 4, 9)",
]


def test_on_one_thread_a_broken_atomic_does_what_the_real_one_does(tmp_path):
    """Otherwise any test would kill it, and the kill would say nothing of concurrency."""
    checks = ""
    for call in ATOMIC_CALLS:
        (broken,) = made(function(call)).values()
        broken = broken.removeprefix("void f(void) {").removesuffix("}\n")
        checks += f'if (STATE({call}) != STATE({broken})) puts("{call}");\n'
    source = f"""#include <stdio.h>
        #define STATE(call) ({{ atomic_int a = 5; atomic_flag busy = ATOMIC_FLAG_INIT; \\
            int p = 5, same = 5, other = 4, result = (call); \\
            atomic_flag_test_and_set(&busy) + 2 * (result + 16 * (a + 16 * (p + 16 * other))); }})
        int main(void) {{ {checks} puts("done"); }}"""
    assert compiler_errors(tmp_path, source, "-o", tmp_path / "a") == ""
    assert processes.run([tmp_path / "a"]).stdout == "done\n"


def test_layout_comments_and_strings_change_nothing():
    tidy = "int take(Gate *g) {\n    sem_wait(&g->s);\n    pthread_join(g->t, NULL);\n}\n"
    untidy = """\ufeff/* sem_post(&g->s); { */ int sem_post(sem_t *);
        #include "gate.h"
        static const int sizes[] = {sizeof(int)};
        __attribute__((cold)) static chan(int)
        take (Gate *g) // it's "odd
          {
            puts("sem_post(s); }"); putchar('}'); g->sem_post(1);
            if (g) sem_wait (&g->s) ; pthread_join( g->t, /* nothing ) */
                                                    NULL );
          }""".replace("\n", "\r\n")
    names = ["take: no sem_wait(&g->s)", "take: no pthread_join(g->t, NULL)"]
    assert list(made(tidy)) == list(made(untidy)) == names
    assert "if (g) 0 ; pthread_join(" in made(untidy)[names[0]]


def test_calls_in_macros_are_broken_too():
    source = (
        "#define LOCK(x) \\\n pthread_mutex_lock(x)\n#define UNLOCK(x) pthread_mutex_unlock(x)\n"
    )
    assert made(source) == {"LOCK: no lock of x": "#define LOCK(x) \\\n 0\n#define UNLOCK(x) 0\n"}


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path)


def test_a_lab_on_semaphores_and_atomics_is_checked(course):
    reference = f"""{HEADERS}
        static sem_t done;
        static atomic_int sum;
        static void *add(void *n)
        {{
            sum += *(int *)n;
            sem_post(&done);
            return 0;
        }}
        int twice(int n)
        {{
            pthread_t thread;
            sem_init(&done, 0, 0);
            pthread_create(&thread, 0, add, &n);
            pthread_detach(thread);
            sum += n;
            sem_wait(&done);
            return sum;
        }}""".replace("\n", "\r\n")
    manifest = MANIFEST.partition("[[step.forbid]]")[0]
    write(course, {f"{SOLUTIONS}/twice.c": reference, "labs/01-twice/lab.toml": manifest})
    (tally,) = mutate.mutate(Course(course).steps)
    assert (tally.made, tally.killed) == (5, 4)
    assert '"twice.c: twice: add inline" survives' in tally.faults[0]


def test_with_no_mutant_it_is_not_ok(course):
    write(course, {f"{SOLUTIONS}/twice.c": "int twice(int n) { return n + n; }\n"})
    done = chanlab(course, "verify", "--mutate")
    assert done.returncode == 1
    assert "SKIPPED 01-twice" in done.stdout
    assert "twice.c was not checked" in done.stdout


def test_a_reference_that_fails_kills_no_mutant(course):
    write(course, {f"{SOLUTIONS}/twice.c": REFERENCE.replace("n + n", "n * n")})
    (tally,) = mutate.mutate(Course(course).steps)
    assert tally.killed == 0
    assert "the reference fails step 1" in tally.faults[0]


def test_a_survivor_needs_a_reason_and_a_reason_needs_a_survivor(course):
    write(
        course,
        {f"{SOLUTIONS}/twice.c": REFERENCE.replace("    return", "    chan_close(c);\n    return")},
    )
    (tally,) = mutate.mutate(Course(course).steps)
    assert (tally.made, tally.killed, tally.explained) == (2, 1, 0)
    assert '"twice.c: twice: no chan_close(c)" survives' in tally.faults[0]

    reasons = '"twice.c: twice: no chan_close(c)" = "Nobody waits."\n"twice.c: gone" = "Stale."\n'
    write(course, {f"{SOLUTIONS}/survivors.toml": reasons})
    (tally,) = mutate.mutate(Course(course).steps)
    assert (tally.explained, len(tally.faults)) == (1, 1)
    assert "no such mutant" in tally.faults[0]
