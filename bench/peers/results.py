"""Rows in the layout of restride-bench's JSON files, and their summary."""

import json
import math
import statistics
from pathlib import Path
from typing import Any

from cases import Case

Row = dict[str, Any]


def make_row(case: Case, impl: str, times: list[float], correct: bool) -> Row:
    median = statistics.median(times)
    arrays = 3 if case.op == "add" and impl != "memcpy" else 2
    name = f"{case.op}/{case.name}/{impl}"
    row = {
        "name": name,
        "run_name": name,
        "run_type": "iteration",
        "iterations": len(times),
        "real_time": median,
        "cpu_time": median,
        "time_unit": "us",
        "bytes_rw": arrays * case.array_bytes,
        "GB_per_s": arrays * case.array_bytes / median / 1e3,
        "elements": math.prod(case.shape),
        # The median absolute deviation, scaled to a normal distribution's sigma.
        "spread": 1.4826 * statistics.median(abs(time - median) for time in times) / median,
        "converts": int(case.converts),
        "correct": int(correct),
    }
    if not correct:
        row |= {"error_occurred": True, "error_message": "wrong result"}
    return row


def write_json(path: Path, context: dict[str, str], rows: list[Row]) -> None:
    """Replaces the file in one step, so that it is never left half written."""
    draft = path.with_name(path.name + ".part")
    draft.write_text(json.dumps({"context": context, "benchmarks": rows}, indent=2) + "\n")
    draft.replace(path)


def summarise(rows: list[Row]) -> list[str]:
    ratios: dict[tuple[str, str], list[tuple[float, str]]] = {}
    times = {row["name"]: row["real_time"] for row in rows if row["correct"]}
    for row in rows:
        op, case, impl = row["name"].split("/")
        if impl == "memcpy" or not row["correct"]:
            continue
        if "of_memcpy" in row:
            ratios.setdefault((op, f"{impl:<14} of memcpy"), []).append((row["of_memcpy"], case))
        if impl != "restride" and (ours := times.get(f"{op}/{case}/restride")):
            speed_up = row["real_time"] / ours
            ratios.setdefault((op, f"{'restride':<14} over {impl}"), []).append((speed_up, case))
    lines = []
    for (op, what), values in ratios.items():
        mean = statistics.geometric_mean(ratio for ratio, _ in values)
        worst, case = min(values)
        lines.append(
            f"{op:<5}{what} on {len(values)} cases: geometric mean {mean:.3f}, "
            f"worst {worst:.3f} ({case})"
        )
    return lines
