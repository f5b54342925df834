"""Times restride beside PyTorch, JAX and cuTENSOR on case files, and checks each result.

Exits with 0 if all is right, 1 for a wrong result, and 2 for bad usage or a bad file.
"""

import argparse
import math
import re
import sys
from pathlib import Path

from cases import CaseError, read_cases

IMPLS = ["memcpy", "restride", "torch_eager", "torch_compile", "jax", "cutensor", "torch_cpu"]


def positive(text: str) -> int:
    if (value := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return value


def impl_list(text: str) -> list[str]:
    names = text.split(",")
    if unknown := set(names) - set(IMPLS):
        raise argparse.ArgumentTypeError(f"{min(unknown)!r} is none of {','.join(IMPLS)}")
    return names


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python bench/peers", description=__doc__)
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="CASES.csv")
    add("--impl", type=impl_list, default=IMPLS, help=f"some of {','.join(IMPLS)}")
    add("--filter", default="", metavar="REGEX", help="only the cases whose names match")
    add("--converting", action="store_true", help="only the copies whose two orders differ")
    add("--budget", type=float, default=math.inf, metavar="SECONDS", help="start no case after it")
    add("--samples", type=positive, default=7, help="timed runs of each (default 7)")
    add("--space", choices=["device", "host"], default="device", help="device: the GPU, if any")
    add(
        "--timer",
        choices=["device", "wall", "call"],
        default="device",
        help="the GPU's own time; a call and the wait for it; or the mean of calls in a row",
    )
    add("--json", type=Path, metavar="FILE", help="write results in restride-bench's format")
    add("--list", action="store_true", help="print the cases without running them")
    return parser


def main() -> int:
    parser = make_parser()
    options = parser.parse_args()
    try:
        pattern = re.compile(options.filter)
        cases = [case for path in options.files for case in read_cases(path)]
    except re.error as error:
        parser.error(f"--filter: {error}")
    except CaseError as error:
        parser.error(str(error))
    cases = [c for c in cases if pattern.search(c.name) and (c.converts or not options.converting)]
    if not cases:
        parser.error("no case is left by the filters")
    if options.json and (options.json.is_dir() or not options.json.parent.is_dir()):
        parser.error(f"--json: {options.json} is not a file name in an existing folder")
    if options.list:
        for case in cases:
            print(case.op, case.name, case.dtype, case.shape, case.axes or "")
        return 0

    try:
        # PyTorch takes seconds to import, so the arguments are checked first.
        from runner import Runner

        runner = Runner(options)
    except ImportError as error:
        parser.error(f"{error}; this needs restride, PyTorch and, unless --impl leaves it out, JAX")
    return 0 if runner.run(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
