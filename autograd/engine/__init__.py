"""The engine. Read `graph`, `op`, `table`, `value` and `passes`, in that order."""

from . import copying

__all__ = ["copying"]  # importing it teaches pickle and copy about Values
