import pytest
from hypothesis import given
from hypothesis import strategies as st

from gradtrace.autograd import DomainError, grad, record
from support import FUNCTIONS, SMOOTH, build, cases, close, exact_slope, exactly, random_graph


@cases("worked_examples")
def test_worked_examples(case):
    nodes = build(case["inputs"], case["steps"])
    nodes[case["output"]].backward()
    assert {name: node.data for name, node in nodes.items()} == close(case["exact"]["values"])
    assert {name: node.grad for name, node in nodes.items()} == close(case["exact"]["gradients"])


def by_backward(case):
    nodes = build(case["inputs"], [("result", case["expr"])])
    nodes["result"].backward()
    return nodes["result"].data, [nodes[name].grad or 0.0 for name in case["inputs"]]


def by_graph(case):
    nodes = build(case["inputs"], [("result", case["expr"])])
    slopes = grad(nodes["result"], [nodes[name] for name in case["inputs"]], create_graph=True)
    return nodes["result"].data, [slope.data for slope in slopes]


def tape_of(case):
    return record(
        lambda *xs: eval(case["expr"], dict(FUNCTIONS), dict(zip(case["inputs"], xs, strict=True)))
    )


def by_tape(case):
    return tape_of(case).value_and_grad(*case["inputs"].values())


def by_arrays(case):
    value, grads = tape_of(case).value_and_grad(*[[x] * 3 for x in case["inputs"].values()])
    return value[2], [g[2] for g in grads]


@pytest.mark.parametrize("run", [by_backward, by_graph, by_tape, by_arrays])
@cases("edge_cases")
def test_edge_cases(case, run):
    if case["kind"].endswith("error"):
        with pytest.raises(DomainError):
            run(case)
    else:
        value, grads = run(case)
        assert [value, *grads] == close([case["value"], *case["gradients"].values()])


@cases("edge_cases")
def test_errors_come_in_the_right_pass_and_write_nothing(case):
    if case["kind"] == "forward_error":
        with pytest.raises(DomainError):
            build(case["inputs"], [("result", case["expr"])])
        return
    nodes = build(case["inputs"], [("result", case["expr"])])
    if case["kind"] == "backward_error":
        with pytest.raises(DomainError, match="edge"):
            nodes["result"].backward()
    assert all(node.grad is None for node in nodes.values())


@given(st.integers(0, 10**6))
def test_random_graphs_against_mpmath(seed):
    inputs, steps = random_graph(seed)
    nodes = build(inputs, steps)
    assert nodes["out"].data == close(float(exactly(inputs, steps)), 1e-10, 1e-12)
    expected = [exact_slope(inputs, steps, name) for name in inputs]
    assert grad(nodes["out"], [nodes[name] for name in inputs]) == close(expected, 1e-9, 1e-12)


@given(st.integers(0, 10**6))
def test_third_derivatives_against_mpmath(seed):
    inputs, steps = random_graph(seed, 5, SMOOTH)
    nodes = build(inputs, steps)
    result = nodes["out"]
    for order in (1, 2, 3):
        (result,) = grad(result, [nodes["x"]], create_graph=True)
        assert result.data == close(exact_slope(inputs, steps, "x", order), 1e-8, 1e-10)
