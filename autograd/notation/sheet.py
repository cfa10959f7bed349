"""Sheets: inputs, formulas and claims, one statement a line. Nothing in one is ever run as code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..engine import table
from ..engine.errors import DomainError, FormulaError, OperandError, TooLargeError
from ..engine.terms import evaluate, symbols
from ..engine.value import Value
from .names import Scope, printable
from .parser import read_formula
from .symbols import Derivative
from .tokens import WORD, Source, match_derivative, plain

MAX_SHEET_LENGTH = 500_000

_STATEMENT = re.compile(r"(?:\\;|[^;])+")
_EQUALS = re.compile(r"&?(?::=|(?<![<>=])=(?!=)|≈)")
_DIRECTIVE = re.compile(r"(hold|range)\b[ :]+(?![ =])", re.IGNORECASE)
_RANGE = re.compile(rf"({WORD}) *(?:=|:|in\b) *[\[(](.+?),(.+)[\])]")
_CALL = re.compile(rf"({WORD}) *(')? *\( *({WORD})[\w, ]*\)")
_CODE_STYLE = re.compile(r"d(\w{1,40}?)_?d(\w+)")
_NEXT_INPUT = re.compile(rf",(?= *{WORD} *=(?!=))")


class Claim(NamedTuple):
    """A statement that d(of)/d(by) equals `stated`: typed text, a number or a Value."""

    of: Value
    by: Value
    stated: Any


@dataclass
class Statements:
    """What a sheet says."""

    scope: Scope = field(default_factory=Scope)
    nodes: dict[str, Value] = field(default_factory=dict)
    formulas: list[Value] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    hold: list[Value] = field(default_factory=list)
    ranges: dict[Value, tuple[float, float]] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)  # of the formulas


def read_sheet(text: str) -> Statements:
    """Read a sheet: inputs first, wherever they stand, then formulas, then claims."""
    if not isinstance(text, str):
        raise OperandError(
            f"A sheet is text, got {type(text).__name__}. For a file, use .read_text()."
        )
    if len(text) > MAX_SHEET_LENGTH:
        raise TooLargeError(f"A sheet may have {MAX_SHEET_LENGTH:,} characters, and this has more.")
    return _Reader().read(list(_statements(text)))


def _statements(text: str) -> Iterator[Source]:
    for number, line in enumerate(
        re.split(r"\r\n?|[\n\u2028\u2029]", text.removeprefix("\ufeff")), 1
    ):
        source = Source(plain(line.partition("#")[0].rstrip().removesuffix("\\\\")), number)
        for match in _STATEMENT.finditer(source.text):
            commas = [m.end() for m in _NEXT_INPUT.finditer(source.text, *match.span())]
            for start, end in zip(
                [match.start(), *commas], [*commas, match.end() + 1], strict=True
            ):
                if (statement := source.part(start, end - 1)).text:
                    yield statement


def _sides(statement: Source) -> list[Source]:
    signs = list(_EQUALS.finditer(statement.text))
    if not signs:
        raise statement.error("expected a statement such as x = 2, y = x^2 or dy/dx = 2x")
    starts, ends = [0, *(s.end() for s in signs)], [*(s.start() for s in signs), None]
    return [statement.part(start, end) for start, end in zip(starts, ends, strict=True)]


def _compute(source: Source, term: Any) -> Any:
    try:
        return evaluate(term, lambda node: node)
    except DomainError as error:
        raise DomainError(f"line {source.line}, column {source.column}: {error}") from None


class _Reader:
    def __init__(self) -> None:
        self.sheet = Statements()
        self.lines: dict[str, int] = {}  # where each name is defined

    def read(self, statements: list[Source]) -> Statements:
        directives = [s for s in statements if _DIRECTIVE.match(s.text)]
        equations = [_sides(s) for s in statements if not _DIRECTIVE.match(s.text)]
        definitions = [sides for sides in equations if not match_derivative(sides[0].text)]
        every_name = self._declare(definitions)
        formulas = [
            (name, source)
            for name, source in definitions
            if not self._input(name, source, every_name)
        ]
        for name, source in formulas:
            self._formula(name, source)
        for left, *rights in equations:
            if match_derivative(left.text):
                self._claims(left, rights)
        for directive in directives:
            self._directive(directive)
        if not self.sheet.formulas:
            raise FormulaError("the sheet has no formula. Add one, as in: x = 2; y = x^2", 1, 1)
        return self.sheet

    def _declare(self, definitions: list[list[Source]]) -> Scope:
        """Check the left-hand sides, and return a scope in which each name stands for itself."""
        for name, _, *more in definitions:
            if call := _CALL.fullmatch(name.text):
                f, prime, x = call.groups()
                raise name.error(f"write {f'd{f}/d{x}' if prime else f} in place of {name.text}")
            if not re.fullmatch(WORD, name.text):
                shown = printable(name.text[:40])
                raise name.error(f"the left of = must be one name or a derivative, not '{shown}'")
            if more:
                raise more[0].error(
                    "a second = in one statement: put each on its own line, or use ;"
                )
            if name.text in self.lines:
                raise name.error(
                    f"{name.text} is already defined on line {self.lines[name.text]}: "
                    "use a new name"
                )
            self.lines[name.text] = name.line
        for name, *_ in definitions:  # as a formula, it would pass without being checked
            match = _CODE_STYLE.fullmatch(name.text)
            if match and all(part in self.lines for part in match.groups()):
                raise name.error(f"to claim a derivative, write d{match[1]}/d{match[2]}")
        return Scope({name: Value(0.0, name) for name in self.lines})

    def _input(self, name: Source, source: Source, every_name: Scope) -> bool:
        """Make an input if the right-hand side is a number, and tell whether it was."""
        try:
            plain_number = re.fullmatch(r"[-+]?[\d.]+[eE][-+]?\d+", source.text)
            term = read_formula(source, Scope() if plain_number else every_name)
        except FormulaError:
            return False  # reported when it is read as a formula
        if symbols(term):
            return False
        self._define(name, Value(_compute(source, term)))
        return True

    def _formula(self, name: Source, source: Source) -> None:
        try:
            term = read_formula(source, self.sheet.scope)
        except FormulaError as error:
            raise self._too_early(source) or error from None
        used = symbols(term)
        if any(isinstance(x, Derivative) for x in used):  # delta = dL/dz, a shorthand for claims
            self.sheet.scope.add(name.text, term)
            return
        if early := self._too_early(source, but=name.text):  # else a later e would read as 2.718
            raise early
        node = _compute(source, term)
        if not isinstance(node, Value):
            self._define(name, Value(node))
        else:
            self.sheet.formulas.append(
                self._define(name, table.identity(node) if node.label else node)
            )
            self.sheet.sources.append(source)

    def _too_early(self, source: Source, but: str = "") -> FormulaError | None:
        """Return an error if the formula uses a name that only a later line defines."""
        for word in re.finditer(WORD, source.text):
            name = word[0]
            called = source.text.startswith("(", word.end())
            if (
                name in self.lines
                and name not in self.sheet.scope.meanings
                and name != but
                and not (called and but)
            ):
                return source.error(
                    f"{name} is used before its formula on line {self.lines[name]}", word.start()
                )
        return None

    def _define(self, name: Source, node: Value) -> Value:
        self.sheet.scope.add(name.text, node)
        self.sheet.nodes[name.text] = node
        return node.named(name.text)

    def _node(self, source: Source) -> Value:
        node = self.sheet.scope.find(source.text)
        if not isinstance(node, Value):
            raise source.error(self.sheet.scope.unknown(source.text))
        return node

    def _claims(self, left: Source, rights: list[Source]) -> None:
        match = match_derivative(left.text)
        assert match
        if match.end() < len(left.text):
            raise left.error(
                "the left of a claim must be one derivative, such as dL/dw", match.end()
            )
        of, by = (self._node(left.part(*match.span(part))) for part in ("of", "by"))
        for source in rights:
            read_formula(source, self.sheet.scope)  # a mistyped claim is reported with the sheet
            self.sheet.claims.append(Claim(of, by, source))

    def _directive(self, statement: Source) -> None:
        keyword = _DIRECTIVE.match(statement.text)
        assert keyword
        rest = statement.part(keyword.end())
        if keyword[1].lower() == "hold":
            self.sheet.hold += [
                self._node(rest.part(*m.span())) for m in re.finditer(rf"{WORD}|[^, ]+", rest.text)
            ]
        elif match := _RANGE.fullmatch(rest.text):
            low, high = (
                _compute(rest, read_formula(rest.part(*match.span(i)), Scope())) for i in (2, 3)
            )
            self.sheet.ranges[self._node(rest.part(*match.span(1)))] = low, high
        else:
            raise rest.error("write a range as: range x = [0, 1]")
