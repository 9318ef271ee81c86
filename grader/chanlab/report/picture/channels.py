"""Following each value from its send to its receive.

As in harness/core/chan.c, whoever wakes a goroutine has finished its operation for it. So a "wake"
on a channel is followed by the waker's own "sent" or "received", which tells the direction, and the
woken side's comes later and moves nothing.
"""

from collections import defaultdict, deque
from dataclasses import dataclass

from chanlab.model.codes import EventKind, ObjectKind
from chanlab.model.result import Event, Object
from chanlab.report import text
from chanlab.report.actions import Action
from chanlab.report.picture.layout import Layout
from chanlab.report.picture.model import CLOCK, Arrow, Status

_CELLS = 12
_EMPTY_CELLS = 4  # a larger buffer's free slots are not drawn
_SIGNAL = "\N{BULLET}"  # stands for a value of no size


@dataclass(frozen=True)
class _Message:
    value: str
    sender: int | None = None  # None if it was sent before the journal begins
    sent_at: float = 0


def value_of(event: Event) -> str:
    return text.harmless(event.element) or _SIGNAL


class Channels:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._buffers: dict[Object, deque[_Message]] = defaultdict(deque)
        self._closed: set[Object] = set()
        self._wake: Event | None = None  # by the operation under way
        self._served: dict[int, str] = {}  # goroutines yet to run again, and what was done for each

    def follow(self, event: Event, channel: Object, action: Action) -> None:
        buffer = self._buffers[channel]
        if event.kind == EventKind.CLOSE:
            self._closed.add(channel)
        elif event.kind == EventKind.TIMER:  # stopped, reset or freed
            buffer.clear()
        elif event.kind == EventKind.FIRE and not buffer:
            buffer.append(_Message(text.duration(event.time), CLOCK, self._layout.dot))
        elif event.kind == EventKind.WAKE:
            self._woken(event, channel, action)
        elif event.kind in (EventKind.SENT, EventKind.RECEIVED) and event.goroutine in self._served:
            action.note(self._with_channel(self._served.pop(event.goroutine), channel, action))
        elif event.kind in (EventKind.SENT, EventKind.RECEIVED):
            move = self._send if event.kind == EventKind.SENT else self._receive
            action.note(self._with_channel(move(event, channel), channel, action))
            self._wake = None
        self._layout.set(channel, self._state(channel))

    def _with_channel(self, words: str, channel: Object, action: Action) -> str:
        """A select's line does not say which channel it was."""
        name = self._layout.names[channel]
        if channel.kind == ObjectKind.TIMER:
            return f"receives from {name}"
        return f"{words}, on {name}" if action.kind == EventKind.SELECT else words

    def _woken(self, event: Event, channel: Object, action: Action) -> None:
        layout = self._layout
        if channel.kind == ObjectKind.TIMER:
            self._hand_over(self._tick(event, channel), event.other)
        elif channel in self._closed and action.kind == EventKind.CLOSE:
            action.woken.append(event.other)
            layout.arrows.append(
                Arrow("close", event.goroutine, layout.dot, event.other, layout.bottom, "closed")
            )
        else:
            self._wake = event

    def _tick(self, event: Event, timer: Object) -> _Message:
        """A timer that is due also fires when a receiver looks, and then has no event."""
        buffer = self._buffers[timer]
        unseen = _Message(text.duration(event.time), CLOCK, self._layout.top)
        return buffer.popleft() if buffer else unseen

    def _draw(self, message: _Message, receiver: int, end: float) -> str:
        if message.sender is None:
            return f"receives {message.value}"
        self._layout.arrows.append(
            Arrow("message", message.sender, message.sent_at, receiver, end, message.value)
        )
        return f"receives {message.value} from g{message.sender}"

    def _hand_over(self, message: _Message, receiver: int) -> None:
        self._served[receiver] = self._draw(message, receiver, self._layout.bottom)

    def _send(self, event: Event, channel: Object) -> str:
        message = _Message(value_of(event), event.goroutine, self._layout.dot)
        if self._wake:
            self._hand_over(message, self._wake.other)
            return f"sends {message.value} to g{self._wake.other}"
        if not channel.capacity:
            return f"has sent {message.value}"
        self._buffers[channel].append(message)
        self._fit(channel, event.length)
        return f"puts {message.value} in the buffer"

    def _receive(self, event: Event, channel: Object) -> str:
        layout, buffer = self._layout, self._buffers[channel]
        if channel.kind == ObjectKind.TIMER:
            return self._draw(self._tick(event, channel), event.goroutine, layout.dot)
        if self._wake:
            buffer.append(_Message(value_of(self._wake), self._wake.other, layout.top))
            self._served[self._wake.other] = f"has sent {buffer[-1].value}"
        self._fit(channel, event.length + 1)
        return self._draw(buffer.popleft(), event.goroutine, layout.dot)

    def _fit(self, channel: Object, length: int) -> None:
        """The journal may begin with values in the buffer already."""
        buffer = self._buffers[channel]
        buffer.extendleft([_Message("?")] * (length - len(buffer)))
        while len(buffer) > length:
            buffer.popleft()

    def _state(self, channel: Object) -> Status:
        buffer = self._buffers[channel]
        slots = channel.capacity if channel.capacity <= _EMPTY_CELLS else min(len(buffer), _CELLS)
        cells = tuple(buffer[slot].value if slot < len(buffer) else None for slot in range(slots))
        if channel.kind == ObjectKind.TIMER:
            return Status("has fired", cells=cells) if buffer else Status("nothing to receive")
        words = f"holds {len(buffer):,} of {channel.capacity:,}"
        if len(buffer) == channel.capacity:
            words = f"full ({channel.capacity:,})" if channel.capacity else "unbuffered"
        return Status(words + (", closed" if channel in self._closed else ""), cells=cells)
