"""One name for every node of a graph, and the way back from typed text to the node."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import count

from ..engine.errors import FormulaError
from ..engine.graph import topological_order
from ..engine.value import Value

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK_NAMES.split(), strict=True))
_SPELLING = str.maketrans(GREEK | {"\u0302": "hat", "\u0304": "bar"} | dict.fromkeys("\\_{}, "))
_ACCENT = re.compile(r"\\(?:wide)?(hat|bar)\s*(\{[^{}]*\}|\\?[^\W\d_]+)")


def spelling(name: str) -> str:
    r"""Return what the ways to type a name have in common: w1 for w_1, w_{1} and w₁."""
    name = _ACCENT.sub(r"\2\1", name).replace("\\var", "")
    return unicodedata.normalize("NFKD", name).translate(_SPELLING)


def printable(text: str) -> str:
    """Return text with control characters written as escapes, so that it stays on its line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


class Scope:
    """The names that a formula may use, and what each stands for."""

    def __init__(self, meanings: dict[str, object] | None = None) -> None:
        self.meanings: dict[str, object] = {}
        self.unusual: list[str] = []  # names such as w[0], which are matched as they stand
        self._spelled: dict[str, list[str]] = {}
        for name, meaning in (meanings or {}).items():
            self.add(name, meaning)

    def add(self, name: str, meaning: object) -> None:
        """Let `name` stand for `meaning`."""
        self.meanings[name] = meaning
        self._spelled.setdefault(spelling(name), []).append(name)
        if not name.replace("@", "").isidentifier() and re.fullmatch(r"[^\W\d][^\s+*/-]*", name):
            self.unusual.append(name)

    def find(self, word: str) -> object | None:
        """Return what a word stands for, under its own spelling or the only other that fits."""
        if word in self.meanings:
            return self.meanings[word]
        names = self._spelled.get(spelling(word), [])
        return self.meanings[names[0]] if len(names) == 1 else None

    def unknown(self, word: str, others: Iterable[str] = ()) -> str:
        """Return a message about a word that `find` does not know, with the nearest name."""
        if f"{word}@2" in self.meanings:
            return f"several nodes are labelled {word}: write {word}@1, {word}@2 and so on"
        near = self._spelled.get(spelling(word))
        if not near:
            pool = [n for n in (*self.meanings, *others) if abs(len(n) - len(word)) < 4][:5000]
            near = [n for n in pool if n.lower() == word.lower()]
            near = near or difflib.get_close_matches(word[:100], pool, 1, 0.5)
        known = list(self.meanings)
        hint = f"The names are {', '.join(known[:12])}{', ...' * (len(known) > 12)}." * bool(known)
        hint = f"Did you mean {' or '.join(near[:3])}?" if near else hint
        return f"unknown name '{printable(word[:60])}'. {hint}".strip()


def inputs_first(outputs: Iterable[Value]) -> list[Value]:
    """Return a graph in the order in which tables list it."""
    return sorted(topological_order(outputs), key=lambda node: node.operation is not None)


class Names(dict[Value, str]):
    """The name of each node: its label, or else v1, v2, ... in forward order.

    An unlabelled output is called `out`. Nodes that share a label are told apart as z@1, z@2.
    """

    def __init__(self, order: Iterable[Value], output: Value | None = None) -> None:
        labels = {node: printable(node.label or "") for node in order}
        uses, numbered = Counter(labels.values()), Counter[str]()
        spare = (name for n in count(1) if (name := f"v{n}") not in uses)
        for node, label in labels.items():
            if not label.strip():
                self[node] = "out" if node is output and "out" not in uses else next(spare)
            elif uses[label] == 1:
                self[node] = label
            else:
                numbered[label] += 1
                while f"{label}@{numbered[label]}" in uses:
                    numbered[label] += 1
                self[node] = f"{label}@{numbered[label]}"

    @classmethod
    def of(cls, output: Value, others: Iterable[Value] = ()) -> "Names":
        """Return the names that every view gives to an output's graph, and names for `others`."""
        return cls([*inputs_first([output]), *inputs_first(others)], output)

    @cached_property
    def scope(self) -> Scope:
        """The names, for reading formulas."""
        return Scope({name: node for node, name in self.items()})

    def node(self, reference: Value | str) -> Value:
        """Return the node that a label refers to. A node refers to itself."""
        if isinstance(reference, Value):
            return reference
        word = printable(str(reference))
        found = self.scope.meanings.get(word, self.scope.find(word.strip()))
        if not isinstance(found, Value):
            raise FormulaError(self.scope.unknown(word.strip()))
        return found

    def nodes(self, references: Value | str | Iterable[Value | str]) -> list[Value]:
        """Return the nodes for one reference or several."""
        if isinstance(references, str) or not isinstance(references, Iterable):
            return [self.node(references)]
        return [self.node(reference) for reference in references]

    def derivative(self, of: Value, by: Value) -> str:
        """Return the text dy/dx."""
        return f"d{self[of]}/d{self[by]}"
