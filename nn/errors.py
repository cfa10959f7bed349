"""The errors of `nn`, beyond those of the engine."""

from numbers import Integral, Real

from ..autograd.engine.errors import DomainError, GradtraceError, InputError


class DivergenceError(DomainError):
    """Training has run away. The model holds its last good weights."""


class GradientError(GradtraceError, RuntimeError):
    """An optimiser was about to step on gradients that are not the ones meant."""


class StorageError(GradtraceError, ValueError):
    """A model cannot be saved, or a file cannot be loaded as one."""


def whole_number(name: str, number: object, least: int = 1) -> int:
    """Return a setting as an int, or refuse it by name."""
    if not isinstance(number, Integral) or isinstance(number, bool) or int(number) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, got {number!r}.")
    return int(number)


def bounded(name: str, number: object, below: float = float("inf")) -> float:
    """Return a setting as a float from 0 up to `below`, or refuse it by name."""
    if not isinstance(number, Real) or not 0 <= float(number) < below:
        limit = f" and below {below:g}" if below < float("inf") else ""
        raise InputError(f"{name} must be a number of at least 0{limit}, got {number!r}.")
    return float(number)
