"""What to think about next after a failure. docs/learners/verdicts.md says more.

A failure comes down to a topic, which progress.json keeps, and `choose` turns that into advice.
"""

from chanlab.model.codes import Code, Kind
from chanlab.model.result import Failure

_UNSET = "unset"
_OF_THREADS = "threads:"  # before the topic of a pthreads program

# These are mistakes in C or go.h itself, for which a lab's advice on its own subject would mislead.
_C_MISTAKES = {
    _UNSET,
    Kind.USE_AFTER_RETURN,
    Kind.USE_AFTER_EXIT,
    Kind.USE_AFTER_SCOPE,
    Kind.NULL_POINTER,
    Kind.WILD_POINTER,
    Kind.STACK_OVERFLOW,
    Kind.UNDEFINED,
    Kind.WAITGROUP_RACE,
}

# Memory that was never set holds 0xAA in every byte. These are near the int and the int64_t that it
# makes, since a count or a sum may have been added to them.
_UNSET_VALUES = (
    range(-1_431_699_999, -1_431_599_999),
    range(-6_148_914_691_299_999_999, -6_148_914_691_199_999_999),
)

_ADVICE: dict[str, str] = {
    Kind.DEADLOCK: "For each that waits, ask who was meant to wake it, and why it never does.",
    Kind.GOROUTINE: (
        "Every goroutine needs a way to end. Who should close or serve what it waits on?"
    ),
    Kind.TIMER: "Stop a timer once nobody needs it, on every path: timer_stop or timer_free.",
    Kind.DATA_RACE: (
        "Order the two accesses: hold the same lock for both, or make one wait for the other, as a "
        "receive waits for a send and a join for a thread's end."
    ),
    Kind.CLOSE_RACE: (
        "Close only after every send has finished. The usual way is to let the one sender close."
    ),
    Kind.FREE_RACE: "Free it only after every other goroutine is known to be done with it.",
    Kind.WAITGROUP_RACE: (
        "Call wg_add before the go that starts the work, not inside it. To use a WaitGroup again, "
        "first make sure that every wg_wait of the last round has returned. Work that is waited "
        "for separately needs its own WaitGroup."
    ),
    Kind.USE_AFTER_EXIT: (
        "pthread_exit ends a thread's local variables, even in main. Join the threads that use "
        "them first, or use static variables or memory from malloc."
    ),
    Kind.USE_AFTER_FREE: "Decide who owns this memory. Only its last user may free it.",
    Kind.USE_AFTER_RETURN: (
        "A local variable ends with its function. Use go_copy or malloc, or wait for the goroutine "
        "before returning."
    ),
    Kind.USE_AFTER_SCOPE: (
        "A variable ends at the closing brace of its block. Use go_copy, or declare it further out."
    ),
    _UNSET: (
        "This looks like a variable that was never given a value. In C, a local and memory from "
        "malloc do not start as zero: write = {0}, or use calloc."
    ),
    Kind.UNDEFINED: (
        "Undefined behaviour means that C promises no result: the program may seem to work here, "
        "and fail with another compiler or with optimisation. Check the values before this line."
    ),
    Kind.STACK_OVERFLOW: "Look for recursion that never ends, or a very large local array.",
    Kind.ENDLESS: "Look for a loop whose condition nothing changes, or a retry that never wins.",
    Kind.STUCK: "It may be waiting for input, or working on far more data than the test needs.",
    Kind.NULL_POINTER: "Find where that pointer should have been set.",
    Kind.WILD_POINTER: "Find where that pointer should have been set.",
    Kind.GOROUTINES: "Look for a loop that starts goroutines with nothing to bound it.",
    Kind.OUTPUT: "Look for a printf in a loop that never ends.",
}

_ADVICE_FOR_THREADS = _ADVICE | {
    Kind.GOROUTINE: "Every thread needs a way to end. Who should signal or post what it waits on?",
    Kind.DATA_RACE: (
        "Order the two accesses: hold the same mutex for both, or make one wait for the other, as "
        "pthread_join waits for a thread's end and sem_wait for a sem_post."
    ),
    Kind.FREE_RACE: "Free it only after every other thread is known to be done with it.",
    Kind.USE_AFTER_RETURN: (
        "A local variable ends with its function. Give the thread memory from malloc, or join it "
        "before returning."
    ),
    Kind.USE_AFTER_SCOPE: (
        "A variable ends at the closing brace of its block. Give each thread its own element of an "
        "array that is declared further out, or memory from malloc."
    ),
    _UNSET: (
        "This looks like a variable that was never given a value. In C, a local and memory from "
        "malloc do not start as zero: give a number a value, and call a lock's init function."
    ),
    Kind.GOROUTINES: "Look for a loop that starts threads with nothing to bound it.",
}


def _looks_unset(failure: Failure) -> bool:
    if failure.code is Code.COMPARISON:
        return any(failure.arguments["value"] in values for values in _UNSET_VALUES)
    return failure.code in (Code.UNSET_OBJECT, Code.UNSET_POSIX_OBJECT)


def topic(failure: Failure) -> str:
    if failure.kind == Kind.TODO:
        return failure.kind
    return _OF_THREADS * failure.has_threads + (_UNSET if _looks_unset(failure) else failure.kind)


def choose(topic: str, lab_hint: str = "") -> str:
    """The advice for a topic, or "". `lab_hint` is the step's hint for the verdict."""
    kind = topic.removeprefix(_OF_THREADS)
    if kind == Kind.TODO:
        return ""
    if lab_hint.strip() and kind not in _C_MISTAKES:
        return " ".join(lab_hint.split())
    return (_ADVICE if kind == topic else _ADVICE_FOR_THREADS).get(kind, "")
