"""Reads result files into one list of measurements."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

FORMAT = 1
MAX_FILE_BYTES = 256 << 20
# Parsed, a value takes many times the room of its text. Commas and opening brackets count them.
MAX_VALUES = 16_000_000
MAX_FIGURE = 1e30
RANK_HOST = re.compile(r"rank_\d+_host")


class ReportError(Exception):
    """Input that can't be drawn."""


@dataclass(frozen=True)
class Result:
    op: str
    case: str
    impl: str
    node: str
    setting: str  # Where and how it was timed. Results of two settings don't compare.
    hardware: str
    correct: bool
    converts: bool
    point: tuple[tuple[str, str], ...]  # A sweep's axes and their values.
    time_us: float | None
    bytes_rw: float | None
    gb_per_s: float | None
    of_memcpy: float | None


@dataclass(frozen=True)
class Node:
    """A node as `restride-bench fleet` judged it."""

    name: str
    verdict: str
    reason: str
    speed: float | None  # Of its worst case, over the median or the baseline.


@dataclass
class Contents:
    results: list[Result] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # Why, for each node that failed.
    fleet: list[Node] = field(default_factory=list)


def _positive(row: dict[str, Any], key: str) -> float | None:
    value = float(row.get(key) or 0)
    if not abs(value) < MAX_FIGURE or 0 < value < 1 / MAX_FIGURE:
        raise ValueError(f"{key} is {value}")
    return value if value > 0 else None


def _text(context: dict[str, Any], key: str) -> str:
    value = context.get(key, "")
    if not isinstance(value, str):
        raise TypeError(f"{key} is not text")
    return value


def _node_name(context: dict[str, Any], rank: int) -> str:
    host = _text(context, f"rank_{rank}_host") or _text(context, "host_name")
    return f"{host} rank {rank}" if int(context.get("ranks", 1)) > 1 else host


def _failures(context: dict[str, Any]) -> dict[str, str]:
    """By the run's own verdicts. One that blames no rank fails them all."""
    ranks = [0, *(int(key.split("_")[1]) for key in context if RANK_HOST.fullmatch(key))]
    verdicts = {rank: _text(context, f"rank_{rank}_verdict") or "ok" for rank in ranks}
    blamed = {_node_name(context, rank): word for rank, word in verdicts.items() if word != "ok"}
    # A check that was killed has no verdict, but neither has any run of release 0.1.
    is_check = _text(context, "command").startswith("restride-bench check")
    owes_one = is_check and not _text(context, "restride_version").startswith("0.1.")
    verdict = _text(context, "verdict") or ("UNFINISHED" if owes_one else "PASS")
    if blamed or verdict == "PASS":
        return blamed
    return {_node_name(context, rank): verdict for rank in ranks}


def _result(row: dict[str, Any], context: dict[str, Any]) -> Result:
    op, case, impl = row["name"].split("/")[:3]
    if not op.isidentifier():  # It becomes part of a file's name.
        raise ValueError(f"unknown operation {op!r}")
    axes = _text(context, "sweep_axes").split(",")
    pairs = [pair.partition("=") for pair in case.split(",") if "=" in pair]
    return Result(
        op=op,
        case=case,
        impl=impl,
        node=_node_name(context, int(row.get("rank", 0))),
        setting=f"{_text(context, 'space')} memory, {_text(context, 'cache')} cache",
        hardware=_text(context, "gpu") or "CPU",
        correct=bool(row.get("correct", 1)) and not row.get("error_occurred"),
        converts=bool(row.get("converts")),
        point=tuple((axis, value) for axis, _, value in pairs if axis in axes),
        time_us=_positive(row, "real_time"),
        bytes_rw=_positive(row, "bytes_rw"),
        gb_per_s=_positive(row, "GB_per_s"),
        of_memcpy=_positive(row, "of_memcpy"),
    )


def read_into(contents: Contents, path: Path) -> None:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise ReportError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        if sum(map(data.count, (b",", b"[", b"{"))) > MAX_VALUES:
            raise ReportError(f"{path}: more values than the limit of {MAX_VALUES}")
        document = json.loads(data)
        if "restride_fleet" in document:
            for node in document["nodes"]:
                words = [_text(node, key) for key in ("name", "verdict", "reason")]
                contents.fleet.append(Node(words[0], words[1], words[2], _positive(node, "speed")))
            return
        context = document["context"]
        if int(context["restride_format"]) > FORMAT:
            raise ReportError(
                f"{path}: format {context['restride_format']} needs a later restride-report"
            )
        results = [_result(row, context) for row in document["benchmarks"]]
        contents.results += results
        contents.failures |= _failures(context)
        contents.failures |= {result.node: "WRONG" for result in results if not result.correct}
    except OSError as error:
        raise ReportError(f"{path}: {error.strerror}") from None
    except (
        KeyError,
        TypeError,
        ValueError,
        AttributeError,
        RecursionError,
        OverflowError,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ReportError(f"{path}: not a result file of restride-bench --json: {cause}") from None
