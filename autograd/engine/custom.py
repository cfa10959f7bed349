"""Users' own operations."""

import inspect
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .errors import InputError, OperandError
from .graph import Node, as_float
from .op import MATH_ERRORS, OPS, Op, Rule


def define_op(
    name: str, value: Callable[..., Any], *slopes: Callable[..., Any], kinks: Iterable[float] = ()
) -> Op:
    """Add an operation, and return it as a function of Values.

        cube = define_op("cube", lambda x: x**3, lambda x: 3 * x**2)

    `value` computes the result from the inputs. There is one slope for each input, and each takes
    the same inputs. `kinks` lists values of the first input at which the slope jumps.

    Written with operators and gradtrace's or NumPy's functions, the op runs on whole arrays and has
    derivatives of every order. With `math` it has a first derivative and runs entry by entry.
    """
    if not isinstance(name, str) or not name.isidentifier():
        raise InputError(f"An operation's name is one word, as for a function; got {name!r}.")
    if name in OPS and OPS[name].builtin:
        raise InputError(f"{name} is a built-in operation. Choose another name.")
    for function in (value, *slopes):
        _check_arity(name, function, len(slopes))
    rules = tuple(_rule(name, slope, i, len(slopes)) for i, slope in enumerate(slopes))
    doc = value.__doc__ or f"The operation {name}."
    return _numeric_op(name, value, rules, doc=doc, kinks=tuple(map(as_float, kinks)))


def _check_arity(name: str, function: Callable[..., Any], size: int) -> None:
    try:
        inspect.signature(function).bind(*range(size))
    except ValueError:  # some built-in functions publish no signature
        pass
    except TypeError:
        raise OperandError(
            f"define_op({name!r}) needs a function for the value and then one for the slope by "
            f"each input, all taking the same inputs. It got {size} slope(s)."
        ) from None


def _numeric_op(
    name: str, function: Callable[..., Any], rules: tuple[Rule, ...], **options: Any
) -> Op:
    def on_floats(*xs: float) -> float:
        with np.errstate(all="ignore"):
            result = function(*xs)
        return math.nan if isinstance(result, complex) else float(result)

    def on_entry(*xs: float) -> float:
        try:
            return on_floats(*xs)
        except MATH_ERRORS:
            return math.nan

    def on_arrays(*xs: Any) -> Any:
        xs = tuple(np.broadcast_arrays(*xs))
        try:
            result = np.asarray(function(*xs), dtype=float)
            if result.shape == xs[0].shape:
                return result
        except (TypeError, ValueError):  # math.exp and `if` take one number at a time
            pass
        return np.frompyfunc(on_entry, len(xs), 1)(*xs).astype(float)

    return Op(name, on_floats, on_arrays, rules, builtin=False, **options)


def _rule(name: str, slope: Callable[..., Any], position: int, size: int) -> Rule:
    """Return a slope as a rule. Where it cannot work on nodes, it is an op of its own."""

    def no_rule(*_: Any) -> Any:
        raise OperandError(
            f"The slope of {name} works on plain numbers only, so it has no derivative of its own. "
            "Write it with gradtrace's functions, such as exp(x) in place of math.exp(x)."
        )

    suffix = "'" if size == 1 else f"_slope{position + 1}"
    opaque = _numeric_op(name + suffix, slope, (no_rule,) * size)

    def rule(*operands_and_result: Any) -> Any:
        xs = operands_and_result[:-1]
        if any(isinstance(x, Node) for x in xs):
            try:
                result = np.asarray(slope(*xs)).item()
                return result if isinstance(result, Node) else as_float(result)
            except (TypeError, AttributeError):
                pass
        return opaque(*xs)

    return rule
