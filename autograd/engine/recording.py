"""What the engine notices while `record` runs a function, since a tape cannot repeat it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from .errors import InputError, TapeError


@dataclass(frozen=True)
class Requirement:
    """A condition on some operands. `holds` takes their numbers, as floats or as arrays."""

    operands: Sequence[Any]
    holds: Callable[..., Any]
    message: str

    def enforce(self, xs: Sequence[float]) -> None:
        """Raise InputError unless the condition holds for these numbers."""
        if not self.holds(*xs):
            shown = [f"{x:g}" for x in xs[:8]] + ["..."] * (len(xs) > 8)
            raise InputError(self.message.format(", ".join(shown)))


@dataclass
class Recording:
    """Whether the function read any `.data`, and the conditions it placed on its Values."""

    read_data: bool = False
    requirements: list[Requirement] = field(default_factory=list)


_recording: ContextVar[Recording | None] = ContextVar("recording", default=None)
current_recording = _recording.get


@contextmanager
def recording() -> Iterator[Recording]:
    """Watch the Values used inside the block."""
    token = _recording.set(watched := Recording())
    try:
        yield watched
    finally:
        _recording.reset(token)


def refuse_branch() -> None:
    """Raise TapeError if a Value's number is about to steer Python code that is being recorded."""
    if current_recording():
        raise TapeError(
            "A recorded function cannot branch on a Value (if, while, <, max, sorted), since the "
            "tape would follow the same branch at every point. Write the choice with maximum, "
            "minimum, relu or step."
        )


def require(operands: Sequence[Any], holds: Callable[..., Any], message: str) -> None:
    """Check a condition on Values or floats now, and have a tape check it on every row.

    `message` has one `{}`, for the numbers that failed.
    """
    requirement = Requirement(operands, holds, message)
    requirement.enforce([x if type(x) is float else x._data for x in operands])
    if watched := current_recording():
        watched.requirements.append(requirement)
