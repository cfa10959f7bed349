"""From text as people type or paste it to tokens."""

import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from ..engine.errors import FormulaError, TooLargeError
from ..engine.value import Value
from .functions import CONSTANTS, find_function, function_names
from .names import Scope, printable, spelling
from .symbols import Derivative

MAX_FORMULA_LENGTH = 50_000
_LONGEST_PRODUCT = 48  # letters in a word that is tried as a product of names

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
_FRACTIONS = "½⅓⅔¼¾⅕⅙⅛"
_SIGNS = {"-": "−–—‐‑‒", "*": "×·⋅∗•∙✕", "/": "÷⁄∕", "'": "′’‘", "|": "∣│", "^": "ˆ"}
_SIGNS[" "] = "\t\ufeff\u200b\u2061\u2062\u2060$"
_PLAIN = {typed: sign for sign, variants in _SIGNS.items() for typed in variants}
_COMMANDS = {"cdot": "*", "times": "*", "ast": "*", "div": "/", "partial": "∂", "approx": "≈"}
_COMMANDS |= {"ge": "≥", "geq": "≥", "le": "≤", "leq": "≤", "gt": ">", "lt": "<", "prime": "'"}
_COMMANDS |= dict.fromkeys(("vert", "lvert", "rvert", "mid"), "|")
_DECORATION = "left right big Big bigl bigr Bigl Bigr quad qquad displaystyle"
_COMMANDS |= dict.fromkeys(_DECORATION.split(), "")
_LATEX = re.compile(
    r"\\(?:operatorname|mathrm|mathit|mathbf|mathbb|mathcal|textrm|text)\s*\{(?P<inside>[^{}]*)\}"
    r"|\^\{?\\prime\}?|\\(?P<command>[A-Za-z]+)|\\(?P<brace>[{}])|\\[,;:! ()\[\]]"
)

_LETTER = rf"[^\W\d_{_SUPERSCRIPTS}{_FRACTIONS}]"
WORD = (
    rf"(?:\\(?:wide)?(?:hat|bar) *(?:\{{[^{{}}]*\}}|\\?{_LETTER})|\\?{_LETTER}|_)"
    rf"(?:_\{{[\w, ]*\}}|{_LETTER}|[\d_\u0300-\u036f])*+(?:@\d+)?"
)
_NAME = rf"(?:`(?:[^`]|``)+`|{WORD})"
_DERIVATIVES = [
    re.compile(rf"(?P<d>[d∂]) *(?P<of>{_NAME}) */ *[d∂] *(?P<by>{_NAME})"),
    re.compile(
        rf"\\[dt]?frac *\{{ *(?P<d>[d∂]) *(?P<of>{_NAME}) *\}} *\{{ *[d∂] *(?P<by>{_NAME}) *\}}"
    ),
]
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf"|(?P<fraction>[{_FRACTIONS}])|(?P<raised>[{_SUPERSCRIPTS}]+)"
    r"|(?P<sign>\*\*|[<>=]=|[-+*/^(){}\[\]|,'<>≤≥√]|\\[dt]?frac|\\sqrt)"
    rf"|(?:np|numpy|math|torch|F)\.(?P<builtin>{WORD})|(?P<word>{_NAME})"
)
_SAME_SIGN = {
    "**": "^",
    ">=": "≥",
    "<=": "≤",
    r"\sqrt": "√",
    r"\dfrac": r"\frac",
    r"\tfrac": r"\frac",
}


class Token(NamedTuple):
    """A sign (its own kind), or a "number", "constant", "name", "function" or the "end"."""

    kind: str
    start: int
    end: int
    meaning: Any = None  # for a number, its value and its text


class Source(NamedTuple):
    """A formula's text and where it stands, for errors."""

    text: str
    line: int = 1
    column: int = 1

    def error(self, cause: str, at: int = 0) -> FormulaError:
        """Return an error at the offset `at`."""
        return FormulaError(cause, self.line, self.column + at)

    def part(self, start: int, end: int | None = None) -> "Source":
        """Return a stretch of the text, without the blanks around it."""
        text = self.text[start:end]
        return Source(text.strip(), self.line, self.column + start + len(text) - len(text.lstrip()))


@cache
def _plain_character(c: str) -> str:
    plain = unicodedata.normalize("NFKC", c)
    keep = len(plain) != 1 or unicodedata.decomposition(c).startswith(("<super>", "<sub>"))
    return _PLAIN.get(c, c if keep else _PLAIN.get(plain, plain))


def _plain_latex(match: re.Match[str]) -> str:
    if match["command"]:
        plain = _COMMANDS.get(match["command"], match[0])
    else:
        plain = match["inside"] or match["brace"] or "'" * match[0].startswith("^")
    return plain.rjust(len(match[0]))


def plain(text: str) -> str:
    """Return the text with pasted signs and LaTeX's decoration made plain, column for column."""
    return _LATEX.sub(_plain_latex, "".join(map(_plain_character, text)))


def match_derivative(text: str, at: int = 0) -> re.Match[str] | None:
    """Match dy/dx, ∂y/∂x or the same as a LaTeX fraction, in text that is `plain`."""
    return _DERIVATIVES[0].match(text, at) or _DERIVATIVES[1].match(text, at)


def unquoted(word: str) -> str:
    """Return a name without its backticks."""
    return word[1:-1].replace("``", "`") if word.startswith("`") else word


class Tokenizer:
    """Splits one formula into tokens. The names in `scope` win over every other reading."""

    def __init__(self, source: Source, scope: Scope) -> None:
        if len(source.text) > MAX_FORMULA_LENGTH:
            raise TooLargeError(
                f"line {source.line}: a formula may have {MAX_FORMULA_LENGTH:,} characters, and "
                f"this has {len(source.text):,}. Give names to its parts."
            )
        self.source, self.scope = source, scope
        self.text = plain(source.text).replace("\n", " ").replace("\r", " ")
        self._splits: dict[str, list[Token]] = {}

    def tokens(self) -> list[Token]:
        """Return all the tokens, with an "end" last."""
        tokens: list[Token] = []
        at, end = 0, len(self.text.rstrip(" .,…"))  # a formula from a book may end its sentence
        while at < end:
            if self.text[at] == " ":
                at += 1
            else:
                tokens += self._unusual_name(at) or self._derivative(at) or self._ordinary(at)
                at = tokens[-1].end
        return [*tokens, Token("end", at, at)]

    def _unusual_name(self, at: int) -> list[Token]:
        text = self.source.text
        fits = [name for name in self.scope.unusual if text.startswith(name, at)]
        for name in sorted(fits, key=len, reverse=True):
            end = at + len(name)
            if not (name[-1].isalnum() and text[end : end + 1].isalnum()):
                return [Token("name", at, end, self.scope.meanings[name])]
        return []

    def _derivative(self, at: int) -> list[Token]:
        match = match_derivative(self.text, at)
        if not match:
            return []
        first = re.match(_NAME, self.text[match.start("d") : match.end("of")])
        if first and self.scope.find(first[0]) is not None:  # d1/d2 may be a plain quotient
            return []
        nodes = [self.scope.find(unquoted(match[part])) for part in ("of", "by")]
        if isinstance(nodes[0], Value) and isinstance(nodes[1], Value):
            return [Token("name", at, match.end(), Derivative(nodes[0], nodes[1]))]
        if match["d"] == "d" and all(node is None for node in nodes):
            return []
        part = "by" if isinstance(nodes[0], Value) else "of"
        raise self.source.error(self.scope.unknown(match[part]), match.start(part))

    def _ordinary(self, at: int) -> list[Token]:
        match = _TOKEN.match(self.text, at)
        if not match:
            raise self.source.error(self._stray(at), at)
        text, end = match[0], match.end()
        match match.lastgroup:
            case "sign":
                return [Token(_SAME_SIGN.get(text, text), at, end)]
            case "number":
                return [self._number(text, at)]
            case "fraction":
                ratio = plain(unicodedata.normalize("NFKC", text))
                return [Token("number", at, end, (unicodedata.numeric(text), ratio))]
            case "raised":
                source = Source(
                    unicodedata.normalize("NFKC", text), self.source.line, self.source.column + at
                )
                inner = Tokenizer(source, self.scope).tokens()[:-1]
                inner = [t._replace(start=t.start + at, end=t.end + at) for t in inner]
                return [Token("^", at, at), Token("{", at, at), *inner, Token("}", end, end)]
            case "builtin":
                if token := _builtin(match["builtin"], at, end):
                    return [token]
                raise self.source.error(Scope().unknown(match["builtin"], function_names()), at)
        word = unquoted(self.source.text[at:end]) if text[0] == "`" else text
        if token := self._whole(self.source.text[at:end], at, end) or self._whole(word, at, end):
            return [token]
        if word not in self._splits:
            self._splits[word] = self._split(word, at)
        return [t._replace(start=t.start + at, end=t.end + at) for t in self._splits[word]]

    def _number(self, text: str, at: int) -> Token:
        number = float(text)
        if math.isinf(number) or (number == 0 and re.match(r"[0.]*[1-9]", text)):
            raise self.source.error(f"{text[:30]} is beyond the range of a float", at)
        parts = re.fullmatch(r"(?!1e)(\d+)e([-+])([1-9]\d*)", text)
        if parts and self.scope.find("e") is not None:
            a, sign, b = parts.groups()
            raise self.source.error(
                f"{text} is ambiguous, since e is a name here: "
                f"write {a}.0e{sign}{b} or {a}*e {sign} {b}",
                at,
            )
        return Token("number", at, at + len(text), (number, text))

    def _whole(self, word: str, start: int, end: int) -> Token | None:
        meaning = self.scope.find(word)
        return _builtin(word, start, end) if meaning is None else Token("name", start, end, meaning)

    def _split(self, word: str, at: int) -> list[Token]:
        """Read a word such as w1x1 or sinx as a product, if there is exactly one way to."""
        ways: list[list[list[Token]]] = [[[]], *([] for _ in word)]
        for start in range(len(word) if len(word) <= _LONGEST_PRODUCT else 0):
            for before in ways[start][:2]:
                for token in self._pieces(word, start, before):
                    ways[token.end].append([*before, token])
        readings = [
            way
            for way in ways[-1]
            if way[-1].kind != "function" or _opens(self.text, at + len(word))
        ]
        if len(readings) == 1 and not self._misspelt_call(word, at, readings[0]):
            return readings[0]
        if len(readings) > 1:
            one, other = (" ".join(word[t.start : t.end] for t in way) for way in readings[:2])
            raise self.source.error(f"{word} is ambiguous: write {one} or {other}", at)
        raise self.source.error(self.scope.unknown(word, function_names()), at)

    def _pieces(self, word: str, start: int, before: list[Token]) -> Iterator[Token]:
        digits = re.match(r"[0-9]+", word[start:])
        if digits and before and before[-1].kind == "function":
            yield Token("number", start, start + digits.end(), (float(digits[0]), digits[0]))
        elif word[start].isalpha() or start == 0:
            for end in range(start + 1, len(word) + 1):
                if word[end - 1] not in "_{," and (
                    token := self._whole(word[start:end], start, end)
                ):
                    yield token

    def _misspelt_call(self, word: str, at: int, reading: list[Token]) -> bool:
        """Tell whether a word is more likely a misspelt function, as in tanhh(z) or relue(z)."""
        called = self.text.startswith("(", at + len(word))
        return (
            called
            and reading[0].kind == "function"
            and len(reading) == 2
            and reading[1].kind != "function"
        )

    def _stray(self, at: int) -> str:
        c = self.text[at]
        if c in "\a\b\f\v":
            return (
                f'unexpected {printable(c)}. In Python, write LaTeX as a raw string: r"\\frac..."'
            )
        if c == ".":
            return "unexpected '.': a formula has numbers, names and functions, and no attributes"
        if c in "=≈":
            return f"unexpected '{c}': give only the right-hand side here"
        return f"unexpected character '{printable(c)}'"


def _opens(text: str, at: int) -> bool:
    """Tell whether something that could be a function's argument follows."""
    return bool(re.match(r" *[^-+*/)\]}, ]", text[at : at + 20]))


def _builtin(word: str, start: int, end: int) -> Token | None:
    if (key := spelling(word)) in CONSTANTS or (key := key.lower()) == "pi":
        return Token("constant", start, end, key)
    function = find_function(word)
    return Token("function", start, end, function) if function else None
