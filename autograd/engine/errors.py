"""The errors gradtrace raises. Each is also the built-in exception a caller would expect."""


class GradtraceError(Exception):
    """Base of every error that gradtrace raises on purpose."""


class DomainError(GradtraceError, ValueError, ArithmeticError):
    """An operation or a slope has no finite real value. For a slope, `node` is where."""

    node: object = None


class StaleGraphError(GradtraceError, RuntimeError):
    """A leaf was edited after a node used it, so the graph holds outdated numbers."""


class FormulaError(GradtraceError, ValueError):
    """Typed text cannot be read. `line` and `column` count from 1, and are None if unknown."""

    def __init__(self, cause: str, line: int | None = None, column: int | None = None) -> None:
        super().__init__(cause, line, column)
        self.cause, self.line, self.column = cause, line, column

    def __str__(self) -> str:
        place = "" if self.line is None else f"line {self.line}, column {self.column}: "
        return place + self.cause


class TooLargeError(GradtraceError, ValueError):
    """The input is past a stated limit of size or nesting."""


class InputError(GradtraceError, ValueError):
    """An argument has the right type and a value that cannot be used."""


class OperandError(GradtraceError, TypeError):
    """An argument has the wrong type, or a Value was used where a plain number is needed."""


class TapeError(GradtraceError, TypeError):
    """A function does something that a recorded graph cannot repeat."""


class LayoutError(GradtraceError, RuntimeError):
    """Graphviz is missing, failed or ran out of time."""


class MissingExtraError(GradtraceError, ImportError):
    """An optional dependency is not installed."""

    @classmethod
    def of(cls, package: str, extra: str) -> "MissingExtraError":
        """Return the error for `package`, with the command that installs it."""
        return cls(
            f"This needs {package}. Install it with: python -m pip install {package} "
            f'(or, in the gradtrace checkout: python -m pip install ".[{extra}]")'
        )
