"""What to think about next, for each kind of failure. docs/learners/verdicts.md says more."""

ADVICE = {
    "deadlock": "For each that waits, ask who was meant to wake it, and why it never does.",
    "goroutine": "Every goroutine needs a way to end. Who should close or serve what it waits on?",
    "timer": "Stop a timer once nobody needs it, on every path: timer_stop or timer_free.",
    "data-race": (
        "Order the two accesses: hold the same lock for both, or make one wait for the other, as a "
        "receive waits for a send and a join for a thread's end."
    ),
    "close-race": (
        "Close only after every send has finished. The usual way is to let the one sender close."
    ),
    "free-race": "Free it only after every other goroutine is known to be done with it.",
    "use-after-free": "Decide who owns this memory. Only its last user may free it.",
    "use-after-return": (
        "A local variable ends with its function. Use go_copy or malloc, or wait for the goroutine "
        "before returning."
    ),
    "use-after-scope": (
        "A variable ends at the closing brace of its block. Use go_copy, or declare it further out."
    ),
    "unset": (
        "This looks like a variable that was never given a value. In C, a local and memory from "
        "malloc do not start as zero: write = {0}, or use calloc."
    ),
    "stack-overflow": "Look for recursion that never ends, or a very large local array.",
    "endless": "Look for a loop whose condition nothing changes, or a retry that never wins.",
    "stuck": "It may be waiting for input, or working on far more data than the test needs.",
    "null-pointer": "Find where that pointer should have been set.",
    "wild-pointer": "Find where that pointer should have been set.",
    "goroutines": "Look for a loop that starts goroutines with nothing to bound it.",
    "output": "Look for a printf in a loop that never ends.",
}
