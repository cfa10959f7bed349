"""Scalar reverse-mode autodiff whose every edge can be traced, drawn and checked."""

# Absolute imports, so that a bare `import autograd` in the checkout yields the same classes.
from gradtrace.autograd.checking.check import Sheet, check, parse
from gradtrace.autograd.checking.differences import GradCheck, gradcheck
from gradtrace.autograd.checking.report import Finding, Mistake, Report
from gradtrace.autograd.drawing.picture import Picture, draw
from gradtrace.autograd.drawing.stepper import Stepper, stepper
from gradtrace.autograd.engine.custom import define_op
from gradtrace.autograd.engine.derivatives import grad
from gradtrace.autograd.engine.errors import (
    DomainError,
    FormulaError,
    GradtraceError,
    InputError,
    LayoutError,
    MissingExtraError,
    OperandError,
    StaleGraphError,
    TapeError,
    TooLargeError,
)
from gradtrace.autograd.engine.functions import dot, softmax
from gradtrace.autograd.engine.groups import autolabel, group
from gradtrace.autograd.engine.table import (
    acos,
    asin,
    atan,
    cos,
    cosh,
    exp,
    expm1,
    leaky_relu,
    log,
    log1p,
    logsumexp,
    maximum,
    minimum,
    relu,
    sigmoid,
    sin,
    sinh,
    softplus,
    sqrt,
    step,
    stop_gradient,
    tan,
    tanh,
    total,
)
from gradtrace.autograd.engine.value import Value
from gradtrace.autograd.magic import load_ipython_extension, register_if_in_ipython
from gradtrace.autograd.notation.to_sympy import to_sympy
from gradtrace.autograd.replay.tape import Tape, record
from gradtrace.autograd.tracing.explain import Explanation, explain
from gradtrace.autograd.tracing.jacobian import Jacobian, jacobian
from gradtrace.autograd.tracing.trace import Trace, trace

__all__ = [
    "DomainError",
    "Explanation",
    "Finding",
    "FormulaError",
    "GradCheck",
    "GradtraceError",
    "InputError",
    "Jacobian",
    "LayoutError",
    "MissingExtraError",
    "Mistake",
    "OperandError",
    "Picture",
    "Report",
    "Sheet",
    "StaleGraphError",
    "Stepper",
    "Tape",
    "TapeError",
    "TooLargeError",
    "Trace",
    "Value",
    "acos",
    "asin",
    "atan",
    "autolabel",
    "check",
    "cos",
    "cosh",
    "define_op",
    "dot",
    "draw",
    "exp",
    "explain",
    "expm1",
    "grad",
    "gradcheck",
    "group",
    "jacobian",
    "leaky_relu",
    "load_ipython_extension",
    "log",
    "log1p",
    "logsumexp",
    "maximum",
    "minimum",
    "parse",
    "record",
    "relu",
    "sigmoid",
    "sin",
    "sinh",
    "softmax",
    "softplus",
    "sqrt",
    "step",
    "stepper",
    "stop_gradient",
    "tan",
    "tanh",
    "to_sympy",
    "total",
    "trace",
]

register_if_in_ipython()
