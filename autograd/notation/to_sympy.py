"""`to_sympy`: a graph as a SymPy expression."""

from collections.abc import Iterable
from typing import Any

from ..engine import table
from ..engine.derivatives import as_value
from ..engine.errors import MissingExtraError, TooLargeError
from ..engine.op import Op
from ..engine.value import Value
from .names import Names
from .numbers import exact

MAX_SIZE, MAX_DEPTH = 20_000, 64
_SUMS = (table.add, table.sub, table.total)


def to_sympy(y: Value) -> Any:
    """Return `y` as an expression in real symbols, one for each input, named as in `trace`.

    `stop_gradient` becomes its operand. An op from `define_op` becomes an undefined function.
    """
    try:
        import sympy
    except ImportError:
        raise MissingExtraError.of("sympy", "sympy") from None

    names, functions = Names.of(as_value(y, "The output")), _functions(sympy)
    _check_size(names)
    done: dict[Value, Any] = {}
    for node, name in names.items():
        if (op := node.operation) is None:
            done[node] = sympy.Symbol(name, real=True)
            continue
        if op not in functions:
            functions[op] = getattr(sympy, op.name) if op.builtin else sympy.Function(op.name)
        xs = [sympy.Rational(exact(x)) if type(x) is float else done[x] for x in node.operands]
        done[node] = functions[op](*xs)
    return done[y]


def _check_size(order: Iterable[Value]) -> None:
    """Refuse what SymPy cannot hold: it recurses, and writes out a shared node at every use."""
    sizes: dict[Value, int] = {}
    depths: dict[Value, int] = {}
    for node in order:
        parents, flat = node.parents, node.operation in _SUMS  # a sum of sums becomes one sum
        sizes[node] = 1 + sum(sizes[parent] for parent in parents)
        depths[node] = max(
            (depths[p] + (not flat or p.operation not in _SUMS) for p in parents), default=0
        )
        if sizes[node] > MAX_SIZE or depths[node] > MAX_DEPTH:
            raise TooLargeError(
                f"to_sympy takes expressions of up to {MAX_SIZE:,} parts, written out, and "
                f"{MAX_DEPTH} levels. Convert a node nearer the inputs, or use explain()."
            )


def _functions(s: Any) -> dict[Op, Any]:
    """Return the operations that SymPy lacks, or knows by another name."""

    def dot(*xs: Any) -> Any:
        n = len(xs) // 2
        return s.Add(*map(s.Mul, xs[:n], xs[n:]), *xs[2 * n :])

    return {
        **{op: op.on_floats for op in (table.add, table.sub, table.mul, table.div, table.neg)},
        table.identity: lambda x: x,
        table.stop_gradient: lambda x: x,
        table.power: s.Pow,
        table.absolute: s.Abs,
        table.total: s.Add,
        table.maximum: s.Max,
        table.minimum: s.Min,
        table.weighted_sum: dot,
        table.expm1: lambda x: s.exp(x) - 1,
        table.log1p: lambda x: s.log(1 + x),
        table.sigmoid: lambda x: 1 / (1 + s.exp(-x)),
        table.softplus: lambda x: s.log(1 + s.exp(x)),
        table.logsumexp: lambda *xs: s.log(s.Add(*map(s.exp, xs))),
        table.relu: lambda x: s.Piecewise((x, x > 0), (0, True)),
        table.leaky_relu: lambda x, k: s.Piecewise((x, x > 0), (k * x, True)),
        table.step: lambda x: s.Piecewise((1, x > 0), (0, True)),
        table.sech2: lambda x: s.cosh(x) ** -2,
        table.xlogy: lambda a, b: a * s.log(b),
        table.equal: lambda a, b: s.Piecewise((1, s.Eq(a, b)), (0, True)),
        table.pinned: lambda a, b: s.Piecewise((0, s.Eq(a, b))),
    }
