"""The `%%gradtrace` cell magic."""

import sys
from typing import Any

from .drawing.stepper import stepper
from .engine.errors import GradtraceError, InputError
from .session import WorkedSheet

VIEWS = ("draw", "trace", "step", "check")


def load_ipython_extension(shell: Any) -> None:
    """Add `%%gradtrace` to an IPython shell. Importing gradtrace in a notebook does this."""
    from IPython.display import display

    def gradtrace(line: str, cell: str) -> None:
        """Work through the sheet in this cell.

        Name the views to show after the magic: draw, trace, step, check. The default is all but step.
        """
        views = [word.lstrip("-").lower() for word in line.split()]
        try:
            if unknown := [view for view in views if view not in VIEWS]:
                raise InputError(f"unknown view {unknown[0]!r}. Choose from {', '.join(VIEWS)}.")
            worked = WorkedSheet("\n" + cell)  # the magic itself is the cell's first line
            for view in views or ["draw", "trace"] + ["check"] * bool(len(worked.report)):
                show: Any = display
                show(
                    stepper(worked.sheet.output)
                    if view == "step"
                    else getattr(worked, _ATTRIBUTES[view])
                )
        except GradtraceError as error:
            print(f"gradtrace: {error}", file=sys.stderr)

    shell.register_magic_function(gradtrace, "cell")


_ATTRIBUTES = {"draw": "picture", "trace": "trace", "check": "report"}


def register_if_in_ipython() -> None:
    """Add the magic to the running IPython shell, if there is one."""
    if (ipython := sys.modules.get("IPython")) and (shell := ipython.get_ipython()):
        load_ipython_extension(shell)
