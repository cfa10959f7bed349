import json
import subprocess
import sys

import pytest

from gradtrace.autograd.cli import main
from support import close, required

GRAPH = "x1 = 2; x2 = 5; y = ln(x1) + x1*x2 - sin(x2)"
RIGHT, WRONG = f"{GRAPH}; dy/dx1 = 1/x1 + x2", f"{GRAPH}; dy/dx1 = x2"


def test_the_main_job(tmp_path, capsys):
    svg, page = tmp_path / "y.svg", tmp_path / "y.html"
    assert main([RIGHT, "--svg", str(svg), "--html", str(page)]) == 0
    printed = capsys.readouterr().out
    for text in ("y = 11.652", "dy/dx1 = 5.5", "dy/dx2 = 1.716", "correct: dy/dx1"):
        assert text in printed
    assert "grad 5.5" in svg.read_text("utf-8") and "grad 5.5" in page.read_text("utf-8")


def test_a_wrong_claim_as_json(capsys):
    assert main([WRONG, "--json"]) == 1
    result = json.loads(capsys.readouterr().out)
    assert result["gradients"]["x2"] == close(1.7163378145367738)
    assert result["claims"][0]["mistakes"][0]["kind"] == "dropped_path"


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("x = 2; y = 1/2x", "line 1, column 12: 1/2x is ambiguous"),
        ("x = -1\ny = ln x", "line 2, column 5: log(-1)"),
        ("x = 0\ny = sqrt x", "line 2, column 5: The gradient at x is not finite"),
        ("missing.txt", "no such file"),
        (".", "cannot use ."),
    ],
)
def test_bad_input(sheet, cause, capsys):
    assert main([sheet]) == 2
    assert cause in capsys.readouterr().err


def test_a_class_of_sheets_with_bad_files_among_them(tmp_path, capsys):
    files = {
        "notepad": b"\xef\xbb\xbf" + RIGHT.replace("; ", "\r\n\r\n\t").encode(),
        "utf16": RIGHT.encode("utf-16"),
        "empty": b"",
        "wrong": WRONG.encode(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    paths = [str(tmp_path / name) for name in files]
    assert main([*paths, "--json"]) == 2
    results = json.loads(capsys.readouterr().out)
    assert [r["ok"] for r in results] == [True, False, False, False]
    assert "UTF-8" in results[1]["error"] and results[3]["claims"][0]["verdict"] == "wrong"
    assert main([paths[0], paths[3]]) == 1
    assert capsys.readouterr().out.endswith("wrong: The claim does not hold.\n")


def test_a_sheet_is_never_overwritten(tmp_path):
    (sheet := tmp_path / "sheet.txt").write_text(RIGHT)
    assert main([str(sheet), "--html", str(sheet)]) == 2
    assert sheet.read_text() == RIGHT


def test_standard_input():
    command = [sys.executable, "-m", "gradtrace.autograd"]
    done = subprocess.run(command, input="x = 3\ny = x²\n∂y/∂x = 2·x".encode(), capture_output=True)
    assert done.returncode == 0 and b"dy/dx = 6" in done.stdout


def test_the_cell_magic():
    nbformat, nbclient = required("nbformat"), required("nbclient")
    sources = [
        "import gradtrace.autograd",
        f"%%gradtrace\n{WRONG}",
        f"%%gradtrace step\n{GRAPH}",
        "%%gradtrace\nx = 1\ny = x +",
        f"%%gradtrace plot\n{GRAPH}",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    _, usual, stepped, bad, unknown = (cell.outputs for cell in nbclient.execute(notebook).cells)
    picture, tables, report = (output.data for output in usual)
    assert "image/svg+xml" in picture and "Backward pass" in tables["text/html"]
    assert "missing from your sum" in report["text/html"]
    assert "<iframe" in stepped[0].data["text/html"]
    assert bad[0].text.startswith("gradtrace: line 3, column 8")
    assert "unknown view 'plot'" in unknown[0].text
