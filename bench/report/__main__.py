#!/usr/bin/env python3
"""Draws the result files of restride-bench, and prints the names of the pictures.

Each operation gets those that its results suit: the share of memcpy per case, bandwidth against
size, a sweep's heat map, and the spread over nodes.
"""

import argparse
import re
import signal
import sys
from pathlib import Path
from typing import NoReturn

from reading import ReportError, Result, read_results

MAX_FILTER_SECONDS = 3
MAX_LINE = 300


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="restride-report", description=__doc__)
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="RESULTS.json")
    add("-o", "--output", type=Path, default=Path("report"), metavar="DIR", help="default: report")
    add("--format", choices=["png", "svg", "pdf"], default="png")
    add("--impl", metavar="A,B", help="only these implementations")
    add("--filter", default="", metavar="REGEX", help="only the cases whose names match")
    add("--converting", action="store_true", help="only the cases whose operands' orders differ")
    return parser


def give_up(*_: object) -> NoReturn:
    raise ReportError(f"--filter: matching takes longer than the limit of {MAX_FILTER_SECONDS} s")


def one_line(message: object) -> str:
    text = str(message)
    line = "".join(c if c.isprintable() else "?" for c in text.partition("\n")[0][:MAX_LINE])
    return line if len(line) == len(text) else f"{line}..."


def select(options: argparse.Namespace) -> list[Result]:
    results = [result for path in options.files for result in read_results(path)]
    if len(settings := sorted({result.setting for result in results})) > 1:
        raise ReportError(f"the files mix {' with '.join(settings)}; draw them one at a time")
    if options.impl:
        wanted, present = set(options.impl.split(",")), {result.impl for result in results}
        if missing := wanted - present:
            raise ReportError(f"no {min(missing)!r} among {', '.join(sorted(present))}")
        results = [result for result in results if result.impl in wanted]
    try:
        signal.signal(signal.SIGALRM, give_up)
        signal.alarm(MAX_FILTER_SECONDS)
        cases = set(filter(re.compile(options.filter).search, {r.case for r in results}))
    except (re.error, RecursionError, OverflowError) as error:
        raise ReportError(f"--filter: {error}") from None
    finally:
        signal.alarm(0)
    return [r for r in results if r.case in cases and (r.converts or not options.converting)]


def draw(results: list[Result], folder: Path, extension: str) -> None:
    try:
        from pictures import PICTURES
    except ImportError as error:
        raise ReportError(f"{error}; run: python3 -m pip install 'matplotlib>=3.7'") from None

    drawn = False
    for op in dict.fromkeys(result.op for result in results):
        wrong = [r for r in results if r.op == op and not r.correct]
        for r in wrong:
            print(
                one_line(f"wrong, and left out: {op}/{r.case}/{r.impl} on {r.node}"),
                file=sys.stderr,
            )
        for picture in PICTURES:
            figure = picture([r for r in results if r.op == op and r.correct])
            if figure is None:
                continue
            if wrong:
                note = f"wrong results left out: {len(wrong)}"
                figure.text(0.01, 0.99, note, color="red", va="top", size=8)
            folder.mkdir(parents=True, exist_ok=True)
            path = folder / f"{op}-{picture.__name__}.{extension}"
            figure.savefig(path, dpi=130)
            print(path)
            drawn = True
    if not drawn:
        raise ReportError(
            "nothing to draw: it takes shares of memcpy, two sizes, a sweep or two nodes"
        )


def main() -> int:
    options = make_parser().parse_args()
    try:
        draw(select(options), options.output, options.format)
    except (ReportError, OSError) as error:
        print(f"restride-report: {one_line(error)}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
