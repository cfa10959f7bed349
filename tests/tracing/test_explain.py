import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradtrace import nn
from gradtrace.autograd import TooLargeError, Value, check, explain, parse
from support import build, close, exact_slope, mazur, neuron, random_graph


def test_the_formula_is_what_a_person_would_write():
    n = neuron()
    explained = explain(n["L"], n["w"])
    assert explained.formula == "2(a - y) a(1 - a) x"
    assert [node.label for node in explained.paths[0].nodes] == ["w", "z", "a", None, "L"]
    assert "1.082 * 0.192 * 1.5 = 0.3115" in str(explained)
    assert r"\frac{\partial L}{\partial w}" in explained.to_latex()


def test_mazurs_two_paths():
    explained = explain(mazur()[1], "a1_0")
    assert [path.product for path in explained.paths] == close([0.055399425, -0.019049119], 1e-7)


@given(st.integers(0, 10**6))
def test_paths_add_up_and_the_formula_is_accepted(seed):
    inputs, steps = random_graph(seed, 6)
    y = build(inputs, steps)["out"]
    explained = explain(y, "x", max_paths=10_000)
    sizes = [abs(path.product) for path in explained.paths]
    assert len({path.edges for path in explained.paths}) == explained.path_count
    assert sizes == close(sorted(sizes, reverse=True))
    assert sum(path.product for path in explained.paths) == close(
        exact_slope(inputs, steps, "x"), 1e-9, 1e-12
    )
    assert check(y, {"x": explained.formula})["x"].verdict == "correct"


def test_paths_are_counted_without_being_listed():
    x = y = Value(0.3, "x")
    for i in range(200):
        y = (0.5 * y.sin() + 0.5 * y).named(f"y{i}")
    explained = explain(y, x)
    assert explained.path_count == 2**200 and len(explained.paths) == 8
    assert explained.rest == close(explained.total) and "1.61e60 paths" in str(explained)
    assert check(y, {x: explained.formula}).ok


def test_a_hopeless_formula_is_refused_and_the_rest_still_shows():
    explained = explain(nn.MLP(2, [20] * 5 + [1], "tanh", seed=0)([1, 2])[0], "w1_0_0")
    with pytest.raises(TooLargeError):
        _ = explained.formula
    assert "160,000 paths" in str(explained) and "aligned" in explained._repr_html_()


@pytest.mark.parametrize(
    ("sheet", "reason"),
    [
        ("x = -1; h = relu(x); y = 3h", "h is a dead ReLU"),
        ("x = 30; h = sigmoid(x); y = 3h", "h is a saturated sigmoid"),
        ("x = 1; y = sin(x)^2 + cos(x)^2", "paths cancel"),
        ("x = 1; w = 2; y = w^2", "no path"),
        ("x = 1; w = 0; y = w x", "is w = 0"),
        ("x = 1; w = 2; y = max(x, w)", "loses the max"),
        ("x = 1e-9; y = ln(x)", "1/x = 1e+09"),
        ("x = 1; y = " + "sigmoid(" * 12 + "x" + ")" * 12, "vanishes"),
        ("x = 1; y = " + "3(" * 12 + "x" + ")" * 12, "explodes"),
        ("x = 0; y = abs(x)", "kink"),
    ],
)
def test_reasons(sheet, reason):
    nodes = parse(sheet)
    assert reason in str(explain(nodes.output, nodes["x"]))


def test_an_ordinary_gradient_needs_no_reason():
    assert explain(neuron()["L"], "w").reasons == []
