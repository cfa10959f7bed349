"""One sheet worked through, as the command and the cell magic both show it."""

from functools import cached_property
from typing import Any

from .checking.check import parse
from .drawing.picture import Picture, draw
from .engine.errors import DomainError
from .tracing.trace import Trace, trace


class WorkedSheet:
    """A sheet's trace, the report on its claims, and its picture with the first mistake marked."""

    def __init__(self, text: str) -> None:
        self.sheet = parse(text)
        try:
            self.trace: Trace = trace(self.sheet.output)
            self.report = self.sheet.check()
        except DomainError as error:
            raise DomainError(f"{self.sheet.place(error.node)}: {error}") from None

    @cached_property
    def picture(self) -> Picture:
        """The drawn graph."""
        return draw(self.sheet.output, highlight=self.report)

    def to_dict(self) -> dict[str, Any]:
        """Return the report and the trace as plain data."""
        return self.report.to_dict() | self.trace.to_dict()
