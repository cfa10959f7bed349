import numpy as np
import pytest

from gradtrace import nn
from gradtrace.autograd import GradtraceError, Value, check, grad, sigmoid, softmax
from support import close, required

Z, SIGNS, SOFT = [0.3, -1.7, 2.2], [1.0, 1.0, -1.0], [0.2, 0.7, 0.1]


def squashed(z):
    return [sigmoid(x) for x in z]


def by_hand(ps):
    """Hide where probabilities come from, so that a loss has to take their logs."""
    return [p * 1.0 for p in ps]


# Ours, then PyTorch's, of the outputs z and the target t.
LOSSES = {
    "sse": (nn.sse, lambda F, z, t: F.mse_loss(z, t, reduction="sum"), SOFT),
    "mse": (nn.mse, lambda F, z, t: F.mse_loss(z, t), SOFT),
    "mae": (nn.mae, lambda F, z, t: F.l1_loss(z, t), SOFT),
    "hinge": (nn.hinge, lambda F, z, t: F.margin_ranking_loss(z, 0 * z, t, margin=1), SIGNS),
    "perceptron": (nn.perceptron_loss, lambda F, z, t: F.margin_ranking_loss(z, 0 * z, t), SIGNS),
}
for kind, target in (("hard", [1.0, 0.0, 0.0]), ("soft", SOFT)):
    for way, loss in {
        "logits": nn.binary_cross_entropy_with_logits,
        "sigmoid": lambda z, t: nn.binary_cross_entropy(squashed(z), t),
        "logs": lambda z, t: nn.binary_cross_entropy(by_hand(squashed(z)), t),
    }.items():
        LOSSES[f"binary {kind} {way}"] = (
            loss,
            lambda F, z, t: F.binary_cross_entropy_with_logits(z, t),
            target,
        )
for kind, target in (("index", 1), ("one-hot", [0.0, 0.0, 1.0]), ("soft", SOFT)):
    for way, loss in {
        "logits": nn.cross_entropy_with_logits,
        "softmax": lambda z, t: nn.cross_entropy(softmax(z), t),
        "logs": lambda z, t: nn.cross_entropy(by_hand(softmax(z)), t),
    }.items():
        LOSSES[f"classes {kind} {way}"] = loss, lambda F, z, t: F.cross_entropy(z, t), target


@pytest.mark.parametrize("name", LOSSES)
def test_losses_match_pytorch(name):
    torch = required("torch")
    ours, theirs, target = LOSSES[name]
    z, tensor = [Value(x) for x in Z], torch.tensor(np.array(Z), requires_grad=True)
    expected = theirs(torch.nn.functional, tensor, torch.tensor(np.array(target)))
    expected.backward()
    loss = ours(z, target)
    assert loss.data == close(expected.item())
    assert grad(loss, z) == close(tensor.grad.tolist(), abs=1e-15)


@pytest.mark.parametrize("logit", [40.0, 800.0])
def test_a_saturated_probability_keeps_its_loss_and_slope(logit):
    z = Value(logit)
    for loss in (
        nn.binary_cross_entropy(sigmoid(z), 0),
        nn.binary_cross_entropy(1 - sigmoid(z), 1),
        nn.cross_entropy(softmax([z, Value(0.0)]), 1),
        nn.cross_entropy([sigmoid(z), 1 - sigmoid(z)], 1),
    ):
        assert (loss.data, grad(loss, z)) == (logit, [1.0])


def test_claims_may_name_the_probabilities():
    model = nn.MLP(2, [3], output="softmax", seed=0)
    loss = nn.cross_entropy(model([0.3, 0.9]), 2)
    assert check(loss, {"z1_0": "a1_0", "z1_2": "a1_2 - 1"}).ok


def test_the_l2_penalty():
    weights = [Value(3.0), Value(-4.0)]
    penalty = nn.l2_penalty(weights, 0.1)
    assert [penalty.data, *grad(penalty, weights)] == close([2.5, 0.6, -0.8])


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda z: nn.mse(z, 1.0), r"3 output\(s\) and 1 target"),
        (lambda z: nn.sse(z[0], [1, 2]), r"1 output\(s\) and 2 target"),
        (lambda z: nn.hinge(z[0], 0), r"-1 or \+1"),
        (lambda z: nn.cross_entropy(z, 0), "with_logits"),
        (lambda z: nn.binary_cross_entropy(z[2], 1), "with_logits"),
        (lambda z: nn.binary_cross_entropy(nn.Neuron(1, seed=0)([0.1]), 1), "a logit"),
        (lambda z: nn.cross_entropy_with_logits(softmax(z), 0), "already"),
        (lambda z: nn.binary_cross_entropy_with_logits(sigmoid(z[0]), 0), "already"),
        (lambda z: nn.binary_cross_entropy(sigmoid(z[0]), -1), "from 0 to 1"),
        (lambda z: nn.cross_entropy(softmax(z), 3), "from 0 to 2"),
        (lambda z: nn.cross_entropy(softmax(z), [1, 1, 0]), "sum to 1"),
    ],
)
def test_misuse_is_named(action, cause):
    with pytest.raises(GradtraceError, match=cause):
        action([Value(x) for x in Z])
