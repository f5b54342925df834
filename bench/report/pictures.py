"""The pictures. Those of one operation's results give None if the results do not suit them."""

import math
import statistics
from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from reading import Node, Result

MAX_ROWS = 120
MAX_BAD_ROWS = 40
MAX_SIDE = 128
MAX_LABELLED_SIDE = 16
MAX_LABEL_LENGTH = 48
MAX_REASON_LENGTH = 95
BAD = "#d62728"

# An implementation looks the same in every picture. Shapes differ too, for readers who can't tell
# the colours apart.
STYLES = {
    "restride": ("#d62728", "o"),
    "restride_gather": ("#ff9896", "h"),
    "restride_tuned": ("#8c1515", "*"),
    "kokkos": ("#e377c2", "P"),
    "native": ("#2ca02c", "s"),
    "memcpy": ("#000000", "+"),
    "deep_copy": ("#1f77b4", "v"),
    "loop": ("#7f7f7f", "x"),
    "kokkos_kernels": ("#17becf", "<"),
    "cub": ("#bcbd22", "D"),
    "cublas": ("#9467bd", "^"),
    "torch_eager": ("#8c564b", ">"),
    "torch_compile": ("#ff7f0e", "d"),
    "torch_cpu": ("#c49c94", "1"),
    "jax": ("#393b79", "p"),
    "cutensor": ("#637939", "X"),
}

# Names from a result file are text, even between dollar signs.
matplotlib.rcParams["text.parse_math"] = False

Key = TypeVar("Key", bound=Hashable)


def _medians(values: Iterable[tuple[Key, float | None]]) -> dict[Key, float]:
    """Several nodes or files may have measured the same thing."""
    groups: dict[Key, list[float]] = {}
    for key, value in values:
        if value is not None:
            groups.setdefault(key, []).append(value)
    return {key: statistics.median(group) for key, group in groups.items()}


def _unique(values: Iterable[Key]) -> list[Key]:
    return list(dict.fromkeys(values))


def _dots(axes: Axes, impl: str, points: Iterable[tuple[float, float]], note: str = "") -> None:
    colour, marker = STYLES.get(impl, ("#aaaaaa", "."))
    ours = impl == "restride"
    x, y = zip(*points, strict=True)
    style: dict[str, Any] = {"zorder": 3} if ours else {"markerfacecolor": "none"}
    axes.plot(x, y, linestyle="", marker=marker, color=colour, label=impl + note, **style)


def _figure(results: list[Result], subject: str, width: float, height: float) -> Figure:
    figure = Figure(figsize=(width, height), layout="constrained")
    hardware = ", ".join(_unique(result.hardware for result in results))
    figure.suptitle(
        f"{results[0].op}: {subject}\n{hardware[:80]}, {results[0].setting[:40]}", fontsize=11
    )
    return figure


def _row_chart(
    results: list[Result], subject: str, speeds: dict[str, float]
) -> tuple[Figure, Axes, dict[str, int]]:
    """One labelled row for each key of `speeds`, or for the slowest where there are too many."""
    slowest = set(sorted(speeds, key=speeds.__getitem__)[:MAX_ROWS])
    names = [name for name in speeds if name in slowest]
    if len(names) < len(speeds):
        subject += f" (the slowest {len(names)} of {len(speeds)})"
    figure = _figure(results, subject, 9, 2.2 + 0.2 * len(names))
    axes = figure.subplots()
    axes.set_yticks(range(len(names)), [name[:MAX_LABEL_LENGTH] for name in names], fontsize=8)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.grid(color="#e8e8e8")
    return figure, axes, {name: row for row, name in enumerate(names)}


def _legend(figure: Figure, columns: int) -> None:
    figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize=9)


def share(results: list[Result]) -> Figure | None:
    shares = _medians(
        ((r.impl, r.case), r.of_memcpy) for r in results if r.impl != "memcpy" and not r.point
    )
    if not shares:
        return None
    impls = _unique(impl for impl, _ in shares)
    first = "restride" if "restride" in impls else impls[0]
    speeds = {case: shares.get((first, case), math.inf) for _, case in shares}
    figure, axes, rows = _row_chart(results, "share of memcpy's bandwidth", speeds)
    for impl in impls:
        own = {case: value for (name, case), value in shares.items() if name == impl}
        note = f": mean {statistics.geometric_mean(own.values()):.2f}"
        note += f", worst {min(own.values()):.2f}"
        if len(own) < len(speeds):
            note += f" ({len(own)} of {len(speeds)} cases)"
        if points := [(value, rows[case]) for case, value in own.items() if case in rows]:
            _dots(axes, impl, points, note)
    axes.set_xlim(left=0)
    axes.set_xlabel("1 = a plain copy of the same size; means are geometric")
    _legend(figure, 2)
    return figure


def size(results: list[Result]) -> Figure | None:
    speeds = _medians(((r.impl, r.case, r.bytes_rw), r.gb_per_s) for r in results if r.bytes_rw)
    if len({moved for impl, _, moved in speeds if impl != "memcpy"}) < 2:
        return None
    figure = _figure(results, "bandwidth against size", 8, 5.5)
    axes = figure.subplots()
    for impl in _unique(impl for impl, _, _ in speeds):
        _dots(axes, impl, [(key[2], speed) for key, speed in speeds.items() if key[0] == impl])
    axes.set(xscale="log", xlabel="bytes read and written", ylabel="GB/s", ylim=(0, None))
    low, high = axes.get_xlim()
    if high < 100 * low:  # It may hold no power of ten.
        axes.set(xscale="linear", xlim=(0, 1.05 * high))
        axes.xaxis.set_major_locator(MaxNLocator(7))
    axes.xaxis.set_major_formatter(EngFormatter(unit="B"))
    axes.xaxis.set_minor_formatter("")
    axes.grid(color="#e8e8e8")
    _legend(figure, 4)
    return figure


def _in_order(values: Iterable[str]) -> list[str]:
    unique = _unique(values)
    try:
        return sorted(unique, key=float)
    except ValueError:
        return unique


def _bins(values: list[str]) -> dict[str, int]:
    count = min(len(values), MAX_SIDE)
    return {value: index * count // len(values) for index, value in enumerate(values)}


def _heat_map(
    axes: Axes, cells: dict[tuple[str, str], float], xs: list[str], ys: list[str], top: float
) -> Any:
    # Zipped axes fill a line of a vast grid, so neighbours on a long axis share a cell.
    columns, rows = _bins(xs), _bins(ys)
    grid = [[math.nan] * min(len(xs), MAX_SIDE) for _ in ys[:MAX_SIDE]]
    binned = _medians(((rows[y], columns[x]), value) for (x, y), value in cells.items())
    for (row, column), value in binned.items():
        grid[row][column] = value
    extent = (-0.5, len(xs) - 0.5, -0.5, len(ys) - 0.5)
    image = axes.imshow(grid, origin="lower", aspect="auto", vmin=0, vmax=top, extent=extent)
    for axis, values in ((axes.xaxis, xs), (axes.yaxis, ys)):
        step = math.ceil(len(values) / MAX_LABELLED_SIDE)
        axis.set_ticks(range(0, len(values), step), values[::step], fontsize=8)
    if max(len(xs), len(ys)) <= MAX_LABELLED_SIDE:
        for (x, y), value in cells.items():
            text = f"{value:.0f}" if value >= 100 else f"{value:.3g}"
            colour = "black" if value > 0.6 * top else "white"
            axes.text(xs.index(x), ys.index(y), text, ha="center", va="center", c=colour, size=8)
    return image


def sweep(results: list[Result]) -> Figure | None:
    results = [r for r in results if r.point]
    in_bytes = any(r.gb_per_s for r in results)
    values = _medians(((r.impl, r.point), r.gb_per_s if in_bytes else r.time_us) for r in results)
    if not values:
        return None
    points = [dict(point) for _, point in values]
    names = _unique(name for point in points for name in point)
    ticks = {name: _in_order(point.get(name, "") for point in points) for name in names}
    varying = [name for name in names if len(ticks[name]) > 1] or names[:1]
    x_name, y_name = [*varying, ""][:2]
    xs, ys = ticks[x_name], ticks.get(y_name, [""])

    best = max if in_bytes else min
    panels: dict[str, dict[tuple[str, str], float]] = {}
    for ((impl, _), value), point in zip(values.items(), points, strict=True):
        cells = panels.setdefault(impl, {})
        cell = (point.get(x_name, ""), point.get(y_name, ""))
        cells[cell] = best(cells.get(cell, value), value)

    subject = "sweep" + (f", the best over {', '.join(varying[2:])}" if varying[2:] else "")
    columns = min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    width = max(4, 1 + 0.5 * min(len(xs), MAX_LABELLED_SIDE))
    height = 1 + max(0.6, 0.4 * min(len(ys), MAX_LABELLED_SIDE))
    figure = _figure(results, subject, 1.5 + columns * width, 1 + rows * height)
    for index, (impl, cells) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, index)
        image = _heat_map(axes, cells, xs, ys, max(values.values()))
        axes.set(title=impl, xlabel=x_name, ylabel=y_name)
    figure.colorbar(image, ax=figure.axes, label="GB/s" if in_bytes else "microseconds")
    return figure


def nodes(results: list[Result], failures: dict[str, str]) -> Figure | None:
    times = _medians(((r.node, r.impl, r.case, r.hardware, r.bytes_rw), r.time_us) for r in results)
    if not times or len({key[0] for key in times} | set(failures)) < 2:
        return None
    typical = _medians((key[1:], time) for key, time in times.items())
    relative = {key: typical[key[1:]] / time for key, time in times.items()}
    worst = dict.fromkeys(failures, 0.0)
    for key, value in relative.items():
        worst[key[0]] = min(worst.get(key[0], value), value)
    worst = dict(sorted(worst.items(), key=lambda item: item[1]))
    figure, axes, rows = _row_chart(results, "spread over nodes, the worst first", worst)
    for label, (node, row) in zip(axes.get_yticklabels(), rows.items(), strict=True):
        if node in failures:
            label.set(color=BAD, weight="bold")
            axes.axhspan(row - 0.5, row + 0.5, color=BAD, alpha=0.15, linewidth=0)
            where = axes.get_yaxis_transform()
            axes.text(1.01, row, failures[node][:12], transform=where, c=BAD, size=8, va="center")
    for impl in _unique(key[1] for key in relative):
        points = [(v, rows[k[0]]) for k, v in relative.items() if k[1] == impl and k[0] in rows]
        if points:
            _dots(axes, impl, points)
    axes.set_xlabel("speed over the median node's, one mark a case")
    _legend(figure, 4)
    return figure


def fleet(all_nodes: list[Node]) -> Figure:
    """A mark for every node, and below that the bad ones with their reasons."""
    bad = [node for node in all_nodes if node.verdict != "ok"]
    listed = bad[:MAX_BAD_ROWS]
    heights = [3.5, 0.1 + 0.2 * len(listed)]
    figure = Figure(figsize=(10, 0.6 + sum(heights)), layout="constrained")
    cut = f"; the worst {len(listed)} are listed" if len(listed) < len(bad) else ""
    figure.suptitle(f"fleet: {len(bad)} bad of {len(all_nodes)}{cut}", fontsize=11)
    axes, table = figure.subplots(2, height_ratios=heights)

    by_name = sorted(all_nodes, key=lambda node: node.name)
    good = [(x, node.speed) for x, node in enumerate(by_name) if node.verdict == "ok"]
    axes.plot([x for x, _ in good], [y or math.nan for _, y in good], ".", c="#999999", ms=4)
    floor = min(0.85, *(node.speed or 1 for node in all_nodes)) - 0.05
    marks = {node: (x, node.speed or floor) for x, node in enumerate(by_name)}
    for node in listed:
        name = node.name[:MAX_LABEL_LENGTH]
        axes.annotate(name, marks[node], (5, 3), textcoords="offset points", c=BAD, size=7)
    for slow, marker, label in (True, "v", "slow"), (False, "X", "wrong, failed, short or absent"):
        if points := [marks[node] for node in bad if (node.verdict == "slow") == slow]:
            axes.plot(*zip(*points, strict=True), marker, c=BAD, ms=8, label=label)
    if bad:
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, frameon=False, fontsize=8)
    axes.axhline(1, color="black", linewidth=0.8)
    axes.set(xticks=[], xlabel="nodes, by name; those without a speed are at the foot")
    axes.set_ylabel("worst case's speed over the norm")

    table.set_ylim(max(len(listed), 1) - 0.5, -0.5)
    table.axis("off")
    for row, node in enumerate(listed):
        table.text(0, row, node.name[-24:], c=BAD, size=8, weight="bold", va="center")
        table.text(0.2, row, node.verdict[:12], c=BAD, size=8, va="center")
        table.text(0.29, row, node.reason[:MAX_REASON_LENGTH], size=8, va="center", clip_on=True)
    return figure
