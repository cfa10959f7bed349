"""From tokens to a formula. What could be read in two ways is refused, with both readings."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import Any

from ..engine import table
from ..engine.errors import FormulaError, GradtraceError, TooLargeError
from ..engine.op import Op
from ..engine.terms import Term, symbol
from .functions import CONSTANTS
from .names import Scope, printable
from .numbers import exact
from .symbols import Literal
from .tokens import Source, Token, Tokenizer

MAX_NESTING = 64

CLOSERS = {"(": ")", "[": "]", "{": "}"}
OPERAND_STARTS = {"number", "constant", "name", "function", "√", r"\frac", "|", *CLOSERS}
_SIMPLE = {"number", "constant", "name"}
_COMPARISONS = {"<", ">", "≤", "≥", "=="}


def read_formula(source: Source, scope: Scope) -> Term:
    """Return the formula in `source`, over the names in `scope`."""
    return Parser(source, Tokenizer(source, scope).tokens()).formula()


def _times(a: Any, b: Any) -> Term:
    return Term(table.mul, (a, b))


class Parser:
    """Recursive descent, loosest first: comparison, sum, product, sign, power, atom."""

    def __init__(self, source: Source, tokens: Sequence[Token]) -> None:
        self.source, self.tokens = source, list(tokens)
        self.at = self.depth = 0
        self.in_bars = False

    def formula(self) -> Term:
        """Read all the tokens as one formula."""
        if self.next.kind == "end":
            raise self.source.error("the formula is empty")
        term = self._sum()
        if self.next.kind != "end":
            raise self._unexpected()
        return term if isinstance(term, Term) else symbol(term)

    @property
    def next(self) -> Token:
        """The token about to be read."""
        return self.tokens[self.at]

    def _take(self, *kinds: str) -> Token | None:
        if self.next.kind not in kinds:
            return None
        self.at += 1
        return self.tokens[self.at - 1]

    def _operand_follows(self) -> bool:
        return self.next.kind in OPERAND_STARTS and not (self.next.kind == "|" and self.in_bars)

    def _tight(self) -> bool:
        """Tell whether the next token touches the last."""
        return self.next.start == self.tokens[self.at - 1].end

    def _since(self, first: int) -> str:
        return printable(
            self.source.text[self.tokens[first].start : self.tokens[self.at - 1].end][:60]
        )

    @contextmanager
    def _nested(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise TooLargeError(
                f"line {self.source.line}, column {self.source.column + self.next.start}: "
                f"a formula may nest {MAX_NESTING} deep. Give names to its inner parts."
            )
        yield
        self.depth -= 1

    def _comparison(self) -> Any:
        """Read a sum, or an indicator such as z > 0, which is 1 where it holds and 0 elsewhere."""
        left = self._sum()
        if not (sign := self._take(*_COMPARISONS)):
            return left
        right = self._sum()
        if sign.kind == "==":
            return Term(table.equal, (left, right))
        a, b = (left, right) if sign.kind in ">≤" else (right, left)
        zero = isinstance(b, Literal) and b.operands == (0.0,)
        above = Term(table.step, (a if zero else Term(table.sub, (a, b)),))
        return above if sign.kind in "<>" else Term(table.sub, (1.0, above))

    def _sum(self) -> Any:
        term = self._product()
        while sign := self._take("+", "-"):
            term = Term(table.add if sign.kind == "+" else table.sub, (term, self._product()))
        return term

    def _product(self) -> Any:
        first, term = self.at, self._signed()
        while True:
            if self._take("*"):
                term = _times(term, self._signed())
            elif self.next.kind == "/":
                top = self._since(first)
                self.at += 1
                start, term = self.at, Term(table.div, (term, self._signed()))
                if self._operand_follows():
                    bottom = self._since(start)
                    raise self._ambiguous(first, f"({top}/{bottom})*{{}}", f"{top}/({bottom}*{{}})")
            elif self._operand_follows():
                self._check_juxtaposed_number()
                term = _times(term, self._power())
            else:
                return term

    def _check_juxtaposed_number(self) -> None:
        last = self.tokens[self.at - 1]
        if (
            self.next.kind == "number"
            and last.kind == "number"
            and self.tokens[self.at - 2].kind != "^"
        ):
            raise self.source.error(
                "two numbers in a row: put an operator between them", self.next.start
            )
        if self.next.kind == "number" and self.at > 1 and self._since(self.at - 1) == "x":
            before = self.tokens[self.at - 2]
            if before.kind in ("number", ")") and before.end < last.start:
                raise self.source.error(
                    "this x may be a name or a times sign: write * or * x * in its place",
                    last.start,
                )
        if self.next.kind == "number" and last.kind == ")" and self._tight():  # a lost superscript?
            raise self._ambiguous(self.at - 1, "(...)*{}", "(...)^{}")

    def _signed(self) -> Any:
        if not (sign := self._take("-", "+")):
            return self._power()
        with self._nested():
            term = self._signed()
        return Term(table.neg, (term,)) if sign.kind == "-" else term

    def _power(self) -> Any:
        first, base = self.at, self._atom()
        if self.next.kind == "'":
            raise self.source.error(
                "a prime belongs on a function; for a node, write da/dz", self.next.start
            )
        if self.next.kind != "^":
            return base
        base_text = self._since(first)
        self.at += 1
        start = self.at
        with self._nested():
            exponent = self._signed()
        natural = isinstance(base, Literal) and base.text == "e"
        if self._operand_follows() and self._tight() and self.tokens[self.at - 1].kind in _SIMPLE:
            # x^2y and e^x(1 - x) are products to everyone. e^2x and 2^xy are not.
            if self.tokens[self.at - 1].kind == "number":
                clear = not isinstance(base, Literal) and (
                    self.at == start + 1 or self.next.kind not in _SIMPLE
                )
            else:
                clear = self.next.kind not in _SIMPLE
            if not clear:
                raised = self._since(start)
                raise self._ambiguous(
                    first, f"{base_text}^({raised})*{{}}", f"{base_text}^({raised}*{{}})"
                )
        return Term(table.exp, (exponent,)) if natural else Term(table.power, (base, exponent))

    def _atom(self) -> Any:
        if not (token := self._take(*OPERAND_STARTS)):
            raise self._unexpected()
        if token.kind == "name":
            return token.meaning
        if token.kind == "constant":
            return Literal(CONSTANTS[token.meaning], token.meaning)
        if token.kind == "number":
            return Literal(*token.meaning)
        with self._nested():
            if token.kind == "function":
                return self._call(token)
            if token.kind == "√":
                return self._root()
            if token.kind == r"\frac":
                return Term(table.div, (self._latex_argument(), self._latex_argument()))
            (inside,) = self._bracketed(token, commas=False)
            return Term(table.absolute, (inside,)) if token.kind == "|" else inside

    def _bracketed(self, opener: Token, commas: bool) -> list[Any]:
        outer, self.in_bars = self.in_bars, opener.kind == "|"
        parts = [self._comparison()]
        while commas and self._take(","):
            parts.append(self._comparison())
        closer = CLOSERS.get(opener.kind, "|")
        if not self._take(closer):
            if self.next.kind in ("end", *CLOSERS.values()):
                raise self.source.error(
                    f"this '{opener.kind}' is never closed with '{closer}'", opener.start
                )
            raise self._unexpected()
        self.in_bars = outer
        return parts

    def _latex_argument(self) -> Any:
        token = self.next
        digits = token.meaning[1] if token.kind == "number" else ""
        if len(digits) > 1 and digits.isdigit():  # \frac12
            self.tokens[self.at] = token._replace(
                start=token.start + 1, meaning=(float(digits[1:]), digits[1:])
            )
            return Literal(float(digits[0]), digits[0])
        return self._atom()

    def _root(self) -> Term:
        first, degree = self.at - 1, None
        if self.next.kind == "[" and self.source.text[self.tokens[first].start] == "\\":
            degree = self._atom()
        start, inside = self.at, self._atom()
        if self.tokens[self.at - 1].kind in _SIMPLE and self.next.kind in _SIMPLE and self._tight():
            under = self._since(start)
            raise self._ambiguous(first, f"sqrt({under})*{{}}", f"sqrt({under}*{{}})")
        if degree is None:
            return Term(table.sqrt, (inside,))
        return Term(table.power, (inside, Term(table.div, (1.0, degree))))

    def _call(self, token: Token) -> Any:
        first = self.at - 1
        name, function = self._since(first), token.meaning
        primed, exponent = self._take("'"), None
        if self._take("^"):
            negative, exponent = self._take("-"), self._atom()
            exponent = Term(table.neg, (exponent,)) if negative else exponent
            if getattr(exponent, "operation", None) is table.neg:
                raise self.source.error(
                    f"{self._since(first)} is ambiguous: write the inverse function by its name "
                    f"(as in asin(x)), or the reciprocal as 1/{name}(x)",
                    token.start,
                )
        if opener := self._take(*CLOSERS):
            arguments = self._bracketed(opener, commas=True)
        else:
            arguments = [self._bare_argument(first, name)]
        term = self._applied(function, arguments, token, bool(primed))
        return term if exponent is None else Term(table.power, (term, exponent))

    def _bare_argument(self, first: int, name: str) -> Any:
        """Read the argument of sin 2x: one factor and those that touch it."""
        if not self._operand_follows():
            raise self.source.error(
                f"{name} needs an argument, as in {name}(x)", self.tokens[first].start
            )
        start, factors = self.at, [self._power()]
        while self.next.kind in ("name", "constant") and (
            self._tight() or all(isinstance(factor, Literal) for factor in factors)
        ):
            factors.append(self._power())
        inside = self._since(start)
        if self.next.kind == "/" and self._tight() and self.tokens[self.at + 1].kind == "number":
            self.at += 1
            raise self._ambiguous(first, f"{name}({inside})/{{}}", f"{name}({inside}/{{}})")
        if self._operand_follows() and self.next.kind != "function":
            raise self._ambiguous(first, f"{name}({inside})*{{}}", f"{name}({inside}*{{}})")
        return reduce(_times, factors)

    def _applied(self, function: Any, arguments: list[Any], token: Token, primed: bool) -> Any:
        if not isinstance(function, Op):
            if len(arguments) != 1 or primed:
                raise self.source.error(
                    "this function takes one argument and no prime", token.start
                )
            return function(arguments[0])
        try:
            term = Term(function, function.complete(arguments))
        except GradtraceError as error:
            hint = " For a decimal, write a point: 0.5." * (len(arguments) > 1)
            raise self.source.error(f"{error}{hint}", token.start) from None
        if not primed:
            return term
        if len(arguments) > 1:
            raise self.source.error("a prime needs a function of one argument", token.start)
        slope = function.textbook_slope([symbol(x) for x in term.operands], term, 0)
        return slope if isinstance(slope, Term) else Literal(slope, exact(slope))

    def _ambiguous(self, first: int, *readings: str) -> FormulaError:
        """Return the error for two readings, each with a `{}` for the factor that follows."""
        start = self.at
        self._power()
        rest = self._since(start)
        one, other = (rest.join(reading.rsplit("{}", 1)) for reading in readings)
        return self.source.error(
            f"{self._since(first)} is ambiguous: write {one} or {other}", self.tokens[first].start
        )

    def _unexpected(self) -> FormulaError:
        token, last = self.next, self.tokens[self.at - 1]
        if token.kind == "end":
            cause = "the formula ends too early: a number or a name should follow"
        elif token.kind == "," and last.kind == self.tokens[self.at + 1].kind == "number":
            cause = (
                "a comma in a number: write decimals with a point (0.5) and thousands with nothing "
                "(1000)"
            )
        elif token.kind in CLOSERS.values() and last.kind not in "+-*/^([{":
            cause = f"this '{token.kind}' closes nothing"
        elif token.kind in _COMPARISONS:
            cause = "a comparison needs brackets of its own, as in (z > 0)"
        else:
            cause = f"unexpected '{token.kind}'"
        return self.source.error(cause, token.start)
