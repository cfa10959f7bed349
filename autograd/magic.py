"""The `%%gradtrace` cell magic."""

import sys
from collections.abc import Callable
from typing import Any

from .drawing.stepper import stepper
from .engine.errors import GradtraceError, InputError
from .worked import WorkedSheet

VIEWS: dict[str, Callable[[WorkedSheet], object]] = {
    "draw": lambda worked: worked.picture,
    "trace": lambda worked: worked.trace,
    "step": lambda worked: stepper(worked.sheet.output),
    "check": lambda worked: worked.report,
}


def load_ipython_extension(shell: Any) -> None:
    """Add `%%gradtrace` to an IPython shell. Importing gradtrace in a notebook does this."""
    from IPython.display import display

    def gradtrace(line: str, cell: str) -> None:
        """Work through the sheet in this cell.

        Name the views after the magic: draw, trace, step, check. The default is all but step.
        """
        views = line.lower().replace("-", " ").replace(",", " ").split()
        try:
            if unknown := [view for view in views if view not in VIEWS]:
                raise InputError(f"unknown view {unknown[0]!r}. Choose from {', '.join(VIEWS)}.")
            worked = WorkedSheet("\n" + cell)  # the magic itself is the cell's first line
            usual = ["draw", "trace", "check"] if worked.report.findings else ["draw", "trace"]
            for view in views or usual:
                display(VIEWS[view](worked))
        except GradtraceError as error:
            print(f"gradtrace: {error}", file=sys.stderr)

    shell.register_magic_function(gradtrace, "cell")


def register_if_in_ipython() -> None:
    """Add the magic to the running IPython shell, if there is one."""
    if (ipython := sys.modules.get("IPython")) and (shell := ipython.get_ipython()):
        load_ipython_extension(shell)
