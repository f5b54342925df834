#!/usr/bin/env python3
"""Draws the result files of restride-bench, and prints the names of the pictures.

Each operation gets those that its results suit: the share of memcpy per case, bandwidth against
size, a sweep's heat map, and the spread over nodes. The --json file of `restride-bench fleet`
gets a picture of the whole fleet.
"""

import argparse
import re
import signal
import sys
from pathlib import Path
from typing import Any, NoReturn

from reading import Contents, ReportError, Result, read_into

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


def select(results: list[Result], options: argparse.Namespace) -> list[Result]:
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


def draw(contents: Contents, folder: Path, extension: str) -> None:
    try:
        from pictures import fleet, nodes, share, size, sweep
    except ImportError as error:
        raise ReportError(f"{error}; run: python3 -m pip install 'matplotlib>=3.7'") from None

    results = contents.results
    drawn: list[Path] = []

    def save(figure: Any, name: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        drawn.append(folder / f"{name}.{extension}")
        figure.savefig(drawn[-1], dpi=130)
        print(drawn[-1])

    if contents.fleet:
        save(fleet(contents.fleet), "fleet")
    for op in dict.fromkeys(result.op for result in results):
        wrong = [r for r in results if r.op == op and not r.correct]
        for r in wrong:
            print(
                one_line(f"wrong, and left out: {op}/{r.case}/{r.impl} on {r.node}"),
                file=sys.stderr,
            )
        right = [r for r in results if r.op == op and r.correct]
        for name, figure in {
            "share": share(right),
            "size": size(right),
            "sweep": sweep(right),
            "nodes": nodes(right, contents.failures),
        }.items():
            if figure is None:
                continue
            if wrong:
                note = f"wrong results left out: {len(wrong)}"
                figure.text(0.01, 0.99, note, color="red", va="top", size=8)
            save(figure, f"{op}-{name}")
    if not drawn:
        raise ReportError(
            "nothing to draw: it takes shares of memcpy, two sizes, a sweep or two nodes"
        )


def main() -> int:
    options = make_parser().parse_args()
    try:
        contents = Contents()
        for path in options.files:
            read_into(contents, path)
        contents.results = select(contents.results, options)
        draw(contents, options.output, options.format)
    except (ReportError, OSError) as error:
        print(f"restride-report: {one_line(error)}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
