"""The ways to say which derivative a claim is about."""

from typing import Any

from ..engine.errors import OperandError
from ..engine.value import Value
from ..notation.names import Names
from ..notation.tokens import match_derivative, plain, unquoted


def resolve(key: Any, output: Any, names: Names) -> tuple[Any, Value]:
    """Return the two nodes of a derivative, from w, "w", "dL/dw" or (L, w)."""
    if isinstance(key, str) and key not in names.scope.meanings:
        text = plain(key).strip()
        if (match := match_derivative(text)) and match.end() == len(text):
            key = unquoted(match["of"]), unquoted(match["by"])
    if isinstance(key, tuple) and len(key) == 2:
        return names.node(key[0]), names.node(key[1])
    if not isinstance(key, (str, Value)):
        raise OperandError(
            f'Name a derivative by a Value, a label or text such as "da/dz"; got {key!r:.60}.'
        )
    return output, names.node(key)
