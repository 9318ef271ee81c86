"""Replay tokens: `pubsub/3:keeps_order:<data>` for a lab's test, `main:<data>` for a program.

The data is base 32: a format byte, four bytes of the source's fingerprint, the build, a list of
numbers, and two check bytes. The numbers are the schedule itself. If that would be too long to
paste, they are the settings of the search that found it, which finds the same one again.

Format 1 is from before stalls, overtaken locks and weak memory, and is replayed without them.

A class is graded with a secret seed, so search.py gives its students only tokens that are public.
"""

import base64
import binascii
from dataclasses import dataclass

from chanlab.build.toolchain import CHECKED_BUILDS, Sanitizer
from chanlab.system.errors import ChanlabError

FORMAT = 2
MAIN = "main"
FINGERPRINT_DIGITS = 8
_LONGEST_PLAN = 48  # bytes
_LONGEST_WHOLE_PLAN = 10_000  # bytes, where no search can stand for it
_PUBLIC_FAIRNESS = 1  # a plan's first number seeds fairness, and comes from the search's seed


@dataclass(frozen=True)
class Token:
    target: str  # a step, or "" for an explored program
    test: str
    fingerprint: str
    sanitizer: Sanitizer
    plan: tuple[int, ...] = ()
    # If there is no plan: the seed, the schedules (0: the default), and from format 2 the `work`,
    # `prove` and `is_provable` of search.Budget.
    search: tuple[int, ...] = ()
    format: int = FORMAT

    @property
    def runner_plan(self) -> str:
        """As harness/sim/plan.h writes it. Format 1 had only one stepping, which is now 0."""
        seed, *rest = self.plan
        return ",".join(map(str, [seed, 0, *rest] if self.format == 1 else self.plan))

    @property
    def is_public(self) -> bool:
        """Whether it holds no seed, and no number that was computed from one."""
        return self.plan[0] <= _PUBLIC_FAIRNESS if self.plan else self.search[0] == 0

    def __str__(self) -> str:
        build = 2 * CHECKED_BUILDS.index(self.sanitizer) + (not self.plan)
        body = bytes([self.format, *bytes.fromhex(self.fingerprint), build])
        body += _pack(self.plan or self.search)
        data = base64.b32encode(body + _check(body)).decode().rstrip("=").lower()
        return ":".join(part for part in (self.target, self.test, data) if part)


def short_plan(plan: str, longest: int = _LONGEST_PLAN) -> tuple[int, ...]:
    """The plan's numbers, or none if they would make a token too long."""
    numbers = tuple(int(number) for number in plan.split(",") if number)
    return numbers if len(_pack(numbers)) <= longest else ()


def public_plan(plan: str) -> tuple[int, ...]:
    """As short_plan, but far longer if need be, and with a seed for fairness that is no secret."""
    numbers = short_plan(plan, _LONGEST_WHOLE_PLAN)
    return numbers and (min(numbers[0], _PUBLIC_FAIRNESS), *numbers[1:])


def parse(text: str) -> Token:
    *names, data = text.strip().split(":")
    try:
        raw = base64.b32decode(data + "=" * (-len(data) % 8), casefold=True)
    except ValueError:
        raw = b""
    body = raw[:-2]
    named = len(names) == 2 or names == [MAIN]
    if not named or len(body) < 8 or raw[-2:] != _check(body):
        raise ChanlabError(
            f"`{text}` is not a replay token. Copy all of it from the last line of a failure."
        )
    if not 1 <= body[0] <= FORMAT or body[5] >= 2 * len(CHECKED_BUILDS):
        raise ChanlabError("This token is from a newer chanlab.")
    numbers = _unpack(body[6:])
    searches = body[5] % 2 == 1
    return Token(
        target=names[0] if len(names) == 2 else "",
        test=names[-1],
        fingerprint=body[1:5].hex(),
        sanitizer=CHECKED_BUILDS[body[5] // 2],
        plan=() if searches else numbers,
        search=numbers if searches else (),
        format=body[0],
    )


def _check(body: bytes) -> bytes:
    return binascii.crc_hqx(body, 0).to_bytes(2, "big")


def _pack(numbers: tuple[int, ...]) -> bytes:
    """Seven bits a byte, low bits first; the top bit says that more follow."""
    packed = bytearray()
    for number in numbers:
        rest = number
        while rest >= 0x80:
            packed.append(rest & 0x7F | 0x80)
            rest >>= 7
        packed.append(rest)
    return bytes(packed)


def _unpack(packed: bytes) -> tuple[int, ...]:
    numbers, number, shift = [], 0, 0
    for byte in packed:
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            numbers.append(number)
            number = shift = 0
    return tuple(numbers)
