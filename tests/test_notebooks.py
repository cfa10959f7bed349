import pytest

from support import ROOT, required

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
ANSWERS = [
    '"(1 - 2u) e^(-u)"',
    '"u5 (u2 + 1) + u4 u2^2"',
    '"dC0/dz2_0 * w2_0_1 + dC0/dz2_1 * w2_1_1"',
    '"-t x (t z < 0)"',
    '"p - y"',
    '"1 - 2 eta k"',
    '"2(wx - y) x + 2 lambda w"',
    'f"a4_{j} a3_{k}"',
]


@pytest.mark.parametrize(
    ("path", "answer"), list(zip(NOTEBOOKS, ANSWERS, strict=True)), ids=[p.stem for p in NOTEBOOKS]
)
def test_a_notebook_runs_and_its_exercise_can_be_solved(path, answer, tmp_path):
    nbformat, nbclient = required("nbformat"), required("nbclient")
    notebook = nbformat.read(path, 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert path.stat().st_size < 1.5e6
    cells[-1].source = cells[-1].source.replace('answer = "0"', f"answer = {answer}")
    nbclient.execute(notebook, cwd=tmp_path)
    outputs = [output for cell in cells for output in cell.outputs]
    assert outputs[-1].data["text/plain"] == "'correct'"
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    assert any({"image/png", "image/svg+xml"} & set(output.get("data", ())) for output in outputs)
