"""Slips in writing a formula down, found by mending it until it equals the true derivative."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from ..engine.errors import GradtraceError
from ..engine.op import MATH_ERRORS
from ..engine.terms import evaluate, symbols
from ..engine.value import Value
from ..notation.names import Scope
from ..notation.parser import CLOSERS, OPERAND_STARTS, Parser
from ..notation.tokens import Token, Tokenizer
from .claims import Statement
from .evidence import Evidence
from .report import Mistake
from .roles import Roles

_MOST_TOKENS_READ = 12_000
_MOST_NAMES, _MOST_NODES = 40, 3000


def repairs(e: Evidence, claim: Statement, scope: Scope) -> list[Mistake]:
    """Return the changes of one name, or of one pair of brackets, that make a formula right."""
    if claim.is_number:
        return []
    return list(islice(chain(_brackets(e, claim, scope), _names(e, claim)), 3))


def _brackets(e: Evidence, claim: Statement, scope: Scope) -> Iterator[Mistake]:
    if claim.source is None or len(claim.source.text) > 600:
        return
    tokens = Tokenizer(claim.source, scope).tokens()
    for attempt in islice(_rebracketed(tokens), _MOST_TOKENS_READ // len(tokens)):
        try:
            term = Parser(claim.source, attempt).formula()
            result = evaluate(term, e.samples.__getitem__)
        except (GradtraceError, *MATH_ERRORS):
            continue
        if e.fits(result, e.true):
            fault = "The brackets are wrong. With them mended it is right: {}."
            yield Mistake("brackets", (e.y,), e.say.sentence(fault, term))
            return


def _rebracketed(tokens: list[Token]) -> Iterator[list[Token]]:
    """Yield the tokens with one pair of brackets added, removed, or closed somewhere else."""
    added, moved = [], []
    for start, first in enumerate(tokens):
        if first.kind in OPERAND_STARTS or first.kind == "-":
            ends = list(_stretches(tokens, start))
            added += [(start, end) for end in ends if end > start + 1]
        if first.kind == "(":
            *_, close = _stretches(tokens, start + 1)
            bare = tokens[:start] + tokens[start + 1 : close] + tokens[close + 1 :]
            moved += [bare, *(_bracketed(bare, start, end) for end in _stretches(bare, start))]

    def promising(span: tuple[int, int]) -> tuple[bool, int]:  # most often a sum after * or /
        kinds = [token.kind for token in tokens[span[0] + 1 : span[1]]]
        return not ("+" in kinds or "-" in kinds), len(kinds)

    ranked = [_bracketed(tokens, *span) for span in sorted(added, key=promising)[:400]]
    yield from chain(ranked[:60], moved, ranked[60:])


def _stretches(tokens: list[Token], start: int) -> Iterator[int]:
    """Yield the places at which a stretch from `start` could end with its brackets balanced."""
    depth = 0
    for at in range(start, len(tokens) - 1):
        kind = tokens[at].kind
        depth += (kind in CLOSERS) - (kind in CLOSERS.values())
        if depth < 0:
            return
        if depth == 0 and kind in ("name", "number", "constant", "|", *CLOSERS.values()):
            yield at + 1


def _bracketed(tokens: list[Token], start: int, end: int) -> list[Token]:
    return [
        *tokens[:start],
        Token("(", -1, -1),
        *tokens[start:end],
        Token(")", -1, -1),
        *tokens[end:],
    ]


def _names(e: Evidence, claim: Statement) -> Iterator[Mistake]:
    roles = Roles(list(e.adjoints))
    others = [node for node in e.adjoints if node.label][-_MOST_NODES:]
    stack = np.array([e.samples[node] for node in others])
    names = [x for x in symbols(claim.term) if isinstance(x, Value)] if others else []
    for name in names[:_MOST_NAMES]:
        for row in np.flatnonzero(e.fits(e.substituted(claim.term, name, stack), e.true))[:1]:
            right = others[row]
            peers = roles.role.get(name) == roles.role[right]
            message = e.say.sentence("You used {} where {} belongs.", name, right)
            yield Mistake("swapped_index" if peers else "wrong_argument", (right,), message)
