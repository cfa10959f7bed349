"""The `gradtrace` command."""

import argparse
import io
import json
import os
import sys
from collections.abc import Sequence
from typing import Any

from .drawing.stepper import stepper
from .engine.errors import FormulaError, GradtraceError, InputError
from .notation.names import printable
from .notation.sheet import MAX_SHEET_LENGTH
from .tracing.trace import MAX_ROWS
from .worked import WorkedSheet

HOLDS, FAILS, BAD_INPUT = 0, 1, 2

_EPILOG = """\
example:
  gradtrace "x1 = 2; x2 = 5; y = ln(x1) + x1*x2 - sin(x2); dy/dx1 = 1/x1 + x2" --svg y.svg

A sheet has one statement a line, or several split by ";", and comments after "#":
  w = 0.7               a number makes an input
  L = (w x - y)^2       a formula; the last one is the output
  dL/dw = 2(w x - y) x  a claim to check, as a formula or a number
  hold y                keep an input fixed while claims are tried at other points
  range x = [0, 1]      or keep it within bounds

exit status: 0 if all claims hold, 1 if one does not, 2 on bad input"""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gradtrace",
        description="Differentiate a sheet of formulas edge by edge, and check its claims.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add(
        "sheets",
        nargs="*",
        metavar="SHEET",
        help=(
            "a sheet as text, a UTF-8 file, or - for standard input; "
            "with several, only their reports are shown"
        ),
    )
    add("--svg", metavar="FILE", help="draw the graph (or name a .png, .pdf or .dot file)")
    add("--html", metavar="FILE", help="write a page that steps through both passes")
    add(
        "--json",
        action="store_true",
        help="print the results as JSON: an object, or a list for several sheets",
    )
    add("--full", action="store_true", help="print long tables whole")
    return parser


def _is_text(argument: str) -> bool:
    return "=" in argument and not os.path.exists(argument)


def _read(argument: str) -> str:
    if _is_text(argument):
        return argument
    try:
        piped = argument == "-"
        with open(0 if piped else argument, encoding="utf-8-sig", closefd=not piped) as file:
            return file.read(MAX_SHEET_LENGTH + 1)
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text. Save it as plain text in UTF-8.") from None
    except FileNotFoundError:
        raise InputError(
            'there is no such file. A sheet given as text needs an =, as in "x = 2; y = x^2".'
        ) from None


def _write_files(worked: WorkedSheet, options: argparse.Namespace, source: str) -> None:
    for path in filter(None, (options.svg, options.html)):
        if os.path.exists(path) and os.path.exists(source) and os.path.samefile(path, source):
            raise InputError(f"{path} is the sheet itself. Choose another name to write to.")
    if options.svg:
        worked.picture.save(options.svg)
    if options.html:
        stepper(worked.sheet.output).save(options.html)


def _text(worked: WorkedSheet, options: argparse.Namespace) -> str:
    tables = worked.trace.to_text(None if options.full else MAX_ROWS)
    return f"{tables}\n\n{worked.report}" if worked.report.findings else tables


def _work(argument: str, options: argparse.Namespace, alone: bool) -> tuple[int, dict[str, Any]]:
    """Work through one sheet, print its results unless they go to JSON, and return its status."""
    name = "sheet" if _is_text(argument) else "stdin" if argument == "-" else printable(argument)
    try:
        worked = WorkedSheet(_read(argument))
        if not options.json:
            print(
                _text(worked, options) if alone else f"== {name}\n\n{worked.report}\n", flush=True
            )
        _write_files(worked, options, argument)
    except BrokenPipeError:
        raise
    except (GradtraceError, OSError) as error:
        failure: dict[str, Any] = {"sheet": name, "ok": False, "error": str(error)}
        if isinstance(error, OSError):
            failure["error"] = f"cannot use {error.filename}: {error.strerror}"
        elif isinstance(error, FormulaError):
            failure |= {"line": error.line, "column": error.column}
        print(f"gradtrace: {name}: {failure['error']}", file=sys.stderr)
        return BAD_INPUT, failure
    details = worked.to_dict() if options.json else {"summary": worked.report.summary}
    return HOLDS if worked.report.ok else FAILS, {"sheet": name} | details


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    if not options.sheets and sys.stdin.isatty():
        parser.print_help(sys.stderr)
        return BAD_INPUT
    sheets = options.sheets or ["-"]
    alone = len(sheets) == 1
    if not alone and (options.svg or options.html):
        parser.error("--svg and --html take one sheet at a time")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        statuses, results = zip(*[_work(sheet, options, alone) for sheet in sheets], strict=True)
        if options.json:
            print(json.dumps(results[0] if alone else results, indent=2))
        elif not alone:
            print("== Summary")
            for result in results:
                print(
                    f"{result['sheet']}:", result.get("summary") or f"Bad input: {result['error']}"
                )
    except BrokenPipeError:  # a reader such as head has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BAD_INPUT
    return int(max(statuses))
