import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gradtrace.autograd import (
    FormulaError,
    GradtraceError,
    TooLargeError,
    Value,
    check,
    parse,
    to_sympy,
    total,
)
from gradtrace.autograd.engine.terms import symbol
from gradtrace.autograd.notation.names import Names
from gradtrace.autograd.notation.printing import Printer
from gradtrace.autograd.notation.symbols import Inliner
from support import build, cases, close, exactly, random_graph

INPUTS = {
    "x": 0.7,
    "y": 1.3,
    "z": 0.4,
    "a": 0.6,
    "w1": 1.7,
    "x1": -0.9,
    "yhat": 0.8,
    "beta": 0.3,
    "w_10": 2.0,
}


def read(text, inputs=INPUTS):
    leaves = [Value(x, name) for name, x in inputs.items()]
    return check(total(leaves), {leaves[0]: text})[0]


def meaning(text, inputs):
    return close(float(exactly(inputs, [("result", text)])))


@cases("typed_formulas")
def test_typed_formulas(case):
    sheet = (
        "".join(f"{name} = {x}\n" for name, x in case["inputs"].items())
        + f"result = {case['typed']}"
    )
    if case["means"] is None:
        for attempt in (lambda: read(case["typed"], case["inputs"]), lambda: parse(sheet)):
            with pytest.raises(FormulaError):
                attempt()
        return
    finding = read(case["typed"], case["inputs"])
    reread = read(finding.read_as, case["inputs"])
    results = [finding.claimed, reread.claimed, parse(sheet)["result"].data]
    assert results == [meaning(case["means"], case["inputs"])] * 3


MORE = {
    "2(a − y)a(1 – a)x": "2*(a-y)*a*(1-a)*x",
    "x⁻¹ + e⁻ᶻ": "1/x + exp(-z)",
    "sin²x + COS^2(x)": "1",
    "w₁x₁ + w_1 x_{1}": "2*w1*x1",
    "w_{10} + w10": "4",
    r"\hat{y} - ŷ + \hat y": "yhat",
    r"βx + \beta\,x": "2*beta*x",
    r"$\left(a - y\right)\cdot\sigma'(z)$": "(a-y)*sigmoid(z)*(1-sigmoid(z))",
    r"\frac12 x^{2} + \dfrac{x}{y}z": "x**2/2 + x/y*z",
    r"\sqrt[3]{x} \times \operatorname{ReLU}(x1) + \sqrt{y}": "sqrt(y)",
    r"\ln\left|x1\right| + \log_{10} y": "log(-x1) + log(y)/log(10)",
    "½x + 𝑥 + ２ｘ": "3.5*x",
    "||x1| - y| |x|": "0.4*x",
    "xe^x + sinx + 3x^2y": "x*exp(x) + sin(x) + 3*x**2*y",
    "x(z > 0) + [x1 >= 0]y + 1[a < y]": "x + 1",
    "math.sqrt(x)**3 * np.pi": "x**1.5*pi",
    "sech^2(z) + tanh'(z)": "2/cosh(z)**2",
    "max(0, x1) + Min(x, y)": "x",
    "x - -y + 2^-x": "x + y + 2**-x",
    "e^-z/(1+e^-z)^2": "exp(-z)/(1+exp(-z))**2",
    "4.2 × 10^-3 x": "0.0042*x",
}


@pytest.mark.parametrize("typed", MORE)
def test_more_forms(typed):
    assert read(typed).claimed == meaning(MORE[typed], INPUTS)


REFUSED = {
    "1/2x": r"\(1/2\)\*x or 1/\(2\*x\)",
    "x/y z": "ambiguous",
    "1/2(a - y)": "ambiguous",
    "e^2x": r"e\^\(2\)\*x or e\^\(2\*x\)",
    "2^xy": "ambiguous",
    "sin x/2": "ambiguous",
    "ln x y": "ambiguous",
    "√2x": "ambiguous",
    "cos⁻¹(x)": "inverse",
    "(a-y)2": "ambiguous",
    "x2": "unknown name 'x2'",
    "yhta": "Did you mean yhat",
    "X": "Did you mean x",
    "sigmiod(z)": "Did you mean sigmoid",
    "1 000": "two numbers",
    "sin(0,5)": "point",
    "x +": "ends too early",
    "x)": "closes nothing",
    "(x]": "never closed",
    "a'": "prime",
    "1e999": "range",
    "\frac{1}{x}": "raw string",
    "__import__('os')": "unknown name",
    "": "empty",
}


@pytest.mark.parametrize("typed", REFUSED)
def test_refusals_name_the_cause(typed):
    with pytest.raises(FormulaError, match=REFUSED[typed]):
        read(typed)


def test_the_graphs_names_win():
    inputs = {
        "w1": 2.0,
        "x1": 3.0,
        "w1x1": 7.0,
        "pi": 3.0,
        "sigma": 5.0,
        "a'": 11.0,
        "w[0]": 13.0,
        "my loss": 17.0,
    }
    assert read("w1x1 + pi + σ(x1) + a' w[0] + `my loss`", inputs).claimed == 7 + 3 + 15 + 143 + 17
    for typed, names in (("abc", ["a", "ab", "bc", "c"]), ("2e-3", ["e"])):
        with pytest.raises(FormulaError, match="ambiguous"):
            read(typed, dict.fromkeys(names, 1.5))


@pytest.mark.parametrize(
    "text",
    ["(" * 5000 + "x", "-" * 5000 + "x", "x^" * 5000 + "x", "sin " * 5000 + "x", "x+" * 30_000],
    ids=range(5),
)
def test_limits(text):
    with pytest.raises(TooLargeError):
        read(text)


def test_long_flat_formulas_need_no_recursion():
    assert read("+".join(["x"] * 5000)).claimed == close(3500, 1e-9)


@given(st.integers(0, 10**6), st.sampled_from(["", "*"]))
def test_what_is_printed_reads_back(seed, times):
    inputs, steps = random_graph(seed, 4)
    nodes = build(inputs, steps)
    for name, _ in steps:
        nodes[name].label = None
    text = Printer(Names.of(nodes["out"]), times)(Inliner(10**6)(symbol(nodes["out"])))
    assert read(text, inputs).claimed == close(nodes["out"].data, 1e-10, 1e-12)


@given(st.integers(0, 10**6))
@settings(max_examples=15)
def test_to_sympy(seed):
    inputs, steps = random_graph(seed, 4)
    expression = to_sympy(build(inputs, steps)["out"])
    value = expression.evalf(subs={s: inputs[s.name] for s in expression.free_symbols})
    assert float(value) == close(float(exactly(inputs, steps)), 1e-10)


PIECES = [
    *"xyz0129.,+-*/^()[]{}|'=;#\n _\\²⁻√∂σ½<>`@e",
    "sin",
    "ln ",
    "max",
    "dy/dx",
    r"\frac",
    "1e308",
    "hold ",
    "range ",
    "relu",
    "step",
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=30),
    st.sampled_from(["", "z = ", "dy/dx = "]),
)
@settings(max_examples=1500)
def test_any_text_gives_a_result_or_our_error(text, start):
    with contextlib.suppress(GradtraceError):
        assert str(parse(f"x = 2; y = x^2\n{start}{text}").check())


def test_to_sympy_refuses_what_sympy_cannot_hold():
    x = deep = shared = Value(0.5, "x")
    for _ in range(40):
        deep, shared = deep.sin().cos(), shared.sin() * shared
    for y in (deep, shared):
        with pytest.raises(TooLargeError, match="to_sympy"):
            to_sympy(y)
    assert str(to_sympy(sum([x] * 500))) == "500*x"
