import os

import numpy as np
import pytest

from gradtrace import nn
from gradtrace.autograd import Value, sin
from support import ROOT, close

VERSION_1 = ROOT / "tests" / "data" / "model_v1.npz"


def numbers(model):
    return [(p.label, p.data) for p in model.parameters()]


@pytest.mark.parametrize(
    "model",
    [
        nn.MLP(2, [3, 1, 4], ["tanh", "relu"], "softmax", seed=0, bias=[True, False, True]),
        nn.MLP(2, [1], output=sin, seed=0, expand=True),
        nn.Layer(2, 3, "softmax", seed=0, number=4),
        nn.Neuron(2, "sigmoid", bias=False, seed=0),
    ],
)
def test_a_round_trip_is_exact(model, tmp_path):
    nn.save(model, tmp_path / "model")
    loaded = nn.load(tmp_path / "model")
    assert (repr(loaded), numbers(loaded)) == (repr(model), numbers(model))
    assert (loaded.predict([[0.3, -2]]) == model.predict([[0.3, -2]])).all()
    assert os.listdir(tmp_path) == ["model"]


def test_a_version_1_file_opens():
    """It holds Mazur's network, whose outputs he prints."""
    assert nn.load(VERSION_1).predict([[0.05, 0.1]])[0] == close([0.75136507, 0.772928465], 1e-8)


def test_a_failed_save_leaves_the_older_file(tmp_path, monkeypatch):
    def disk_full(file, **_):
        file.write(b"PK")
        raise OSError("disk full")

    path, model = tmp_path / "model.npz", nn.MLP(2, [2], seed=0)
    nn.save(model, path)
    monkeypatch.setattr(np, "savez", disk_full)
    with pytest.raises(OSError, match="disk full"):
        nn.save(nn.MLP(3, [3]), path)
    assert numbers(nn.load(path)) == numbers(model) and os.listdir(tmp_path) == ["model.npz"]


def test_what_cannot_be_restored_is_refused_with_the_way_round(tmp_path):
    class Own(nn.MLP):
        pass

    extended, tied = nn.MLP(2, [1]), nn.MLP(2, [2, 2])
    extended.gain, tied.layers[1] = Value(1.0), tied.layers[0]
    for model in (nn.MLP(2, [2, 1], lambda z: z * z), Own(2, [1]), extended, tied):
        with pytest.raises(nn.StorageError, match="state_dict"):
            nn.save(model, tmp_path / "model.npz")
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2.*Upgrade"),
        ({"format": "other"}, "not one that gradtrace"),
        ({"architecture": "{"}, "damaged"),
        ({"2.weight": np.ones((2, 5))}, "damaged"),
        ({"0.bias": np.array([np.nan, 1])}, "damaged"),
        ({"0.bias": np.array([None, 1])}, "damaged"),
    ],
)
def test_newer_and_foreign_files_are_refused(change, cause, tmp_path):
    with np.load(VERSION_1) as entries:
        np.savez(tmp_path / "model.npz", **dict(entries) | change)
    with pytest.raises(nn.StorageError, match=cause):
        nn.load(tmp_path / "model.npz")


def test_damage_never_gives_another_model(tmp_path):
    whole, path, expected = VERSION_1.read_bytes(), tmp_path / "model.npz", nn.load(VERSION_1)
    flipped = [whole[:i] + bytes([whole[i] ^ 0x41]) + whole[i + 1 :] for i in range(len(whole))]
    refused = 0
    for content in [b"", b"text", whole[:500], whole[:-9], *flipped]:
        path.write_bytes(content)
        try:
            assert numbers(nn.load(path)) == numbers(expected)
        except nn.StorageError:
            refused += 1
    assert refused > len(whole) / 2
