"""Makes mistakes mechanically: each mutant is a C file with one piece of synchronisation broken.

What a mutant adds is GNU C that clang takes in every dialect.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from chanlab.authoring import c_calls
from chanlab.authoring.c_calls import Call

type Edit = tuple[int, int, str]  # the text from one offset to another, and what replaces it
type Mutation = tuple[str, list[Edit]]  # what is done in words, and the edits that do it

_LOCK = (
    r"(pthread_)?(mutex|spin)_(try|timed|clock)?lock|mtx_(try|timed)?lock|rwmutex_r?lock"
    r"|pthread_rwlock_(try|timed|clock)?(rd|wr)lock"
)
_UNLOCK = r"(pthread_)?(mutex|spin|rwlock)_unlock|mtx_unlock|rwmutex_r?unlock|defer_unlock"
_JOIN = r"(pthread|thrd)_(join|detach)"
_DELETABLE = (
    r"chan_close|wg_(wait|done)|(timer|ticker)_(stop|free)|(pthread|thrd)_join"
    r"|((pthread_)?cond|cnd)_((timed|clock)?wait|signal|broadcast)"
    r"|sem_((try|timed|clock)?wait|post)|P|V|pthread_barrier_wait"
    r"|(__)?atomic_(store(_n)?|(flag_)?clear|thread_fence)(_explicit)?"
    r"|__sync_(synchronize|lock_release)"
)
_OPERATORS = {"add": "+", "sub": "-", "or": "|", "and": "&", "xor": "^"}
_OPERATOR = "|".join(_OPERATORS)
_ORDER = re.compile(
    r"memory_order_(acquire|release|acq_rel|seq_cst)|__ATOMIC_(ACQUIRE|RELEASE|ACQ_REL|SEQ_CST)"
)
_ATOMIC_DECLARATION = re.compile(
    r"(?:\b_Atomic\b(?P<brackets>\s*\()?|\batomic_(?!flag)\w+\b(?!\s*\())"
    r"(?=[^;,=\[{]*?(?P<name>\w+)\s*[;,=\[])"
)


@dataclass(frozen=True)
class Mutant:
    name: str  # stays the same while its function does
    source: bytes


def _callee(call: Call) -> tuple[str, tuple[str, ...]]:
    """The function that the call runs, now or deferred, and its arguments."""
    is_deferred = call.name == "defer" and len(call.arguments) > 1
    return (call.arguments[0], call.arguments[1:]) if is_deferred else (call.name, call.arguments)


def _is(call: Call, pattern: str, least_arguments: int = 1) -> bool:
    """Textbooks wrap a call under its name with a capital, such as Sem_wait, or as P and V."""
    name, arguments = _callee(call)
    spellings = (name, name[:1].lower() + name[1:])
    return len(arguments) >= least_arguments and any(re.fullmatch(pattern, s) for s in spellings)


def _lock_of(call: Call) -> str:
    return _callee(call)[1][0]


def _put(call: Call, text: str) -> Edit:
    return call.start, call.end, text


def _deleted(call: Call) -> Edit:
    """It does nothing, and returns what means success."""
    return _put(call, "1" if call.name == "mutex_trylock" else "0")


def _with_argument(call: Call, index: int, text: str) -> Edit:
    arguments = list(call.arguments)
    arguments[index] = text
    return _put(call, f"{call.name}({', '.join(arguments)})")


def _on_the_same_lock(call: Call, calls: Sequence[Call], pattern: str) -> list[Call]:
    """Those of its own function."""
    lock = _lock_of(call).replace(" ", "")
    alike = (other for other in calls if other.scope == call.scope and _is(other, pattern))
    return [other for other in alike if _lock_of(other).replace(" ", "") == lock]


def _unpaired(calls: Sequence[Call]) -> list[Call]:
    """Locks and unlocks whose other half is in another function, or names the lock otherwise."""
    return [
        call
        for call in calls
        for own, other in ((_LOCK, _UNLOCK), (_UNLOCK, _LOCK))
        if _is(call, own) and not _on_the_same_lock(call, calls, other)
    ]


def _lock_mutations(call: Call, calls: Sequence[Call]) -> Iterator[Mutation]:
    lock = _lock_of(call)
    if call in (unpaired := _unpaired(calls)):
        if call is next(one for one in unpaired if _is(one, _LOCK)):
            yield f"no lock of {lock}", [*map(_deleted, unpaired)]
        return
    # Its unlocks are those up to the next time that the same lock is taken.
    locks = _on_the_same_lock(call, calls, _LOCK)
    until = min((one.start for one in locks if one.start > call.start), default=calls[-1].end)
    unlocks = [u for u in _on_the_same_lock(call, calls, _UNLOCK) if call.start < u.start < until]
    if unlocks:
        yield f"no lock of {lock}", [*map(_deleted, [call, *unlocks])]
    if call.name.endswith("wrlock"):
        yield f"only a read lock of {lock}", [_put(call, str(call).replace("wrlock", "rdlock", 1))]
    elif call.name == "rwmutex_lock" and unlocks:
        edits = [_put(one, str(one).replace("_unlock", "_runlock", 1)) for one in unlocks]
        yield f"only a read lock of {lock}", [_put(call, f"rwmutex_rlock({lock})"), *edits]


def _start_mutations(call: Call, calls: Sequence[Call]) -> Iterator[Mutation]:
    """A function that should run beside its caller, or only once, is simply called."""
    arguments = call.arguments
    if _is(call, "go|go_copy", 2):
        function, value = arguments[0], ", ".join(arguments[1:])
        copied = f"({{ __auto_type chanlab_own = ({value}); {function}(&chanlab_own); }})"
        plain = f"{function}({value})"
        yield f"{function} inline", [_put(call, plain if call.name == "go" else copied)]
    elif _is(call, "(pthread|thrd)_create", 3):
        function, value = arguments[-2:]
        joins = [_deleted(one) for one in calls if _is(one, _JOIN)]
        yield f"{function} inline", [_put(call, f"(({function})({value}), 0)"), *joins]
    elif _is(call, "pthread_once|call_once|once_do", 2):
        function, value = arguments[1], ", ".join(arguments[2:])
        yield f"{function} every time", [_put(call, f"(({function})({value}), 0)")]


def _plain_pointer(call: Call) -> str:
    """The call's first argument, as a pointer to a type that is not atomic."""
    pointer = call.arguments[0]
    if "test_and_set" in call.name and "sync" not in call.name:
        return f"(char *)({pointer})"
    return f"(__typeof__(((void)0, *({pointer}))) *)({pointer})"


def _in_two_steps(call: Call) -> str | None:
    """A read-modify-write as a load and then a store. Both are atomic, so that no race detector
    objects, and only a test that sees the lost update can kill it."""

    def store(value: str) -> str:
        return f"__atomic_store_n(chanlab_at, {value}, __ATOMIC_SEQ_CST)"

    named = re.fullmatch(r"(?:__)?(?:atomic|sync)_(\w+?)(?:_n|_explicit)?", call.name)
    match named and named[1], call.arguments[1:]:
        case "test_and_set" | "flag_test_and_set", _:
            rest = f"{store('1')}; chanlab_old"
        case "exchange" | "lock_test_and_set", (new, *_):
            rest = f"{store(new)}; chanlab_old"
        case str(name), (expected, new, *_) if name.startswith("compare_exchange"):
            equal = f"chanlab_old == *({expected})"
            rest = f"{equal} ? ({store(new)}, 1) : (*({expected}) = chanlab_old, 0)"
        case str(name), (expected, new) if name.endswith("compare_and_swap"):
            result = "chanlab_old" if name.startswith("val") else f"chanlab_old == ({expected})"
            rest = f"if (chanlab_old == ({expected})) {store(new)}; {result}"
        case str(name), (operand, *_) if found := re.fullmatch(
            rf"fetch_(?:and_)?({_OPERATOR})|({_OPERATOR})_(?:and_)?fetch", name
        ):
            new = f"chanlab_old {_OPERATORS[found[1] or found[2]]} ({operand})"
            rest = f"{store(new)}; {'chanlab_old' if found[1] else new}"
        case _:
            return None
    load = "__auto_type chanlab_old = __atomic_load_n(chanlab_at, __ATOMIC_SEQ_CST)"
    return f"({{ __auto_type chanlab_at = {_plain_pointer(call)}; {load}; {rest}; }})"


def _atomic_mutations(call: Call) -> Iterator[Mutation]:
    if split := _in_two_steps(call):
        yield f"{call} in two steps", [_put(call, split)]
    if _is(call, r"(__)?atomic_load(_n|_explicit)?"):
        yield f"{call} as a plain read", [_put(call, f"(*{_plain_pointer(call)})")]
    if _is(call, r"(__)?atomic_(?!\w+_fence)\w+") and any(map(_ORDER.fullmatch, call.arguments)):
        yield f"{call} relaxed", [_put(call, _ORDER.sub("__ATOMIC_RELAXED", str(call)))]


def _mutations(call: Call, calls: Sequence[Call]) -> Iterator[Mutation]:
    if _is(call, _LOCK):
        yield from _lock_mutations(call, calls)
    only_waits = _is(call, "chan_recv", 2) and call.arguments[-1] in ("NULL", "nullptr")
    if _is(call, _DELETABLE) or (only_waits and call.is_statement):
        yield f"no {call}", [_deleted(call)]
    if _is(call, "chan_make", 2) and call.arguments[-1] != "0":
        yield f"no buffer in {call}", [_with_argument(call, -1, "0")]
    if _is(call, "sem_init", 3):
        yield f"one more in {call}", [_with_argument(call, -1, f"({call.arguments[-1]}) + 1")]
    yield from _start_mutations(call, calls)
    yield from _atomic_mutations(call)


def _declaration_mutations(source: str) -> Iterator[Mutation]:
    """For a variable that is used through operators, as in `count++`. If any function of
    <stdatomic.h> is called on it, this mutant does not compile, and those of the calls count."""
    for found in _ATOMIC_DECLARATION.finditer(c_calls.code_only(source)):
        if found[0].startswith("_Atomic"):
            plain = "__typeof__(" if found["brackets"] else ""
        else:
            plain = f"__typeof__(((void)0, *({found[0]} *)0))"
        yield f"{found['name']}: not atomic", [(*found.span(), plain)]


def mutants(file: str, content: bytes) -> list[Mutant]:
    source = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    calls = c_calls.calls(source)
    found = [(f"{c.scope}: {what}", edits) for c in calls for what, edits in _mutations(c, calls)]
    made = []
    seen: Counter[str] = Counter()
    for what, edits in [*found, *_declaration_mutations(source)]:
        seen[what] += 1
        mutated = source
        for start, end, text in sorted(edits, reverse=True):
            mutated = mutated[:start] + text + mutated[end:]
        number = f" #{seen[what]}" if seen[what] > 1 else ""
        made.append(Mutant(f"{file}: {what}{number}", mutated.encode()))
    return made
