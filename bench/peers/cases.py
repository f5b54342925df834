"""Reads restride-bench's case files, as far as they describe dense arrays or give strides."""

import csv
import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

MAX_FILE_BYTES = 1 << 20
MAX_RANK = 8
ELEMENT_BYTES = dict(u8=1, f16=2, bf16=2, i32=4, f32=4, i64=8, f64=8, c64=8, c128=16)
REQUIRED = {"name", "dtype", "shape"}
ORDERS = ("src_order", "dst_order")
OPERAND_COLUMN = re.compile(
    r"(src|dst|a|b|c)_(order|strides|offset|alloc|start|flip|dtype|memory|factor|conjugate)"
)


class CaseError(Exception):
    """A case file that can't be used."""


@dataclass(frozen=True)
class View:
    """Where an operand lies in its allocation, in elements."""

    strides: tuple[int, ...]
    offset: int


@dataclass(frozen=True)
class Case:
    """A copy, as a permute, or an add if it has no axes."""

    name: str
    dtype: str
    shape: tuple[int, ...]  # Of the inputs.
    axes: tuple[int, ...] | None = None
    unsupported: str = ""
    views: tuple[View, ...] = ()  # The output's, then the inputs'. With none, all are C-ordered.

    @property
    def op(self) -> str:
        return "add" if self.axes is None else "copy"

    @property
    def converts(self) -> bool:
        if self.views:
            return any(view.strides != self.views[0].strides for view in self.views)
        return self.axes is not None and list(self.axes) != sorted(self.axes)

    @property
    def array_bytes(self) -> int:
        return math.prod(self.shape) * ELEMENT_BYTES[self.dtype]


def _integers(text: str, separator: str, what: str) -> list[int]:
    parts = re.split(separator, text)
    if not all(re.fullmatch(r"[0-9]{1,19}", part) for part in parts):
        raise CaseError(f"{what} {text!r} is not a list of whole numbers")
    return [int(part) for part in parts]


def _slowest_first(row: dict[str, str], column: str, rank: int) -> list[int]:
    order = _integers(row.get(column, ""), r"\s+", column)
    if sorted(order) != list(range(rank)):
        raise CaseError(f"{column} {row[column]!r} is not an order of {rank} axes")
    return order[::-1]


def _unsupported(row: dict[str, str], understood: Collection[str]) -> str:
    for column, value in row.items():
        if value and OPERAND_COLUMN.fullmatch(column) and column not in understood:
            return f"only dense arrays and given strides are compared, and it sets {column}"
    return ""


def _with_views(case: Case, row: dict[str, str], operands: Sequence[str]) -> Case:
    understood = [f"{operand}_{part}" for operand in operands for part in ("strides", "offset")]
    if unsupported := _unsupported(row, understood):
        return replace(case, unsupported=unsupported)
    views = []
    for operand in operands:
        text = row.get(f"{operand}_strides", "")
        if not text or "-" in text:
            return replace(case, unsupported=f"PyTorch needs {operand}_strides, none negative")
        strides = _integers(text, r"\s+", f"{operand}_strides")
        if len(strides) != len(case.shape) or max(strides) * max(case.shape) >= 2**58:
            raise CaseError(f"{operand}_strides {text!r} is too large, or not one for each axis")
        offset = _integers(row.get(f"{operand}_offset") or "0", "$^", f"{operand}_offset")
        views.append(View(tuple(strides), offset[0]))
    return replace(case, views=tuple(views))


def _case(row: dict[str, str], is_copy: bool) -> Case:
    name, dtype = row.get("name", ""), row.get("dtype", "").lower()
    if not name or "/" in name:
        raise CaseError(f"the name {name!r} is empty or holds a slash")
    if dtype not in ELEMENT_BYTES:
        raise CaseError(f"dtype {dtype!r} is none of {', '.join(ELEMENT_BYTES)}")
    shape = _integers(row.get("shape", ""), r"\s*[xX\u00d7]\s*", "shape")
    if len(shape) > MAX_RANK or not 0 < math.prod(shape) < 2**58:
        raise CaseError(f"shape {row['shape']!r} is empty, too large or past rank {MAX_RANK}")
    operands = ("dst", "src") if is_copy else ("c", "a", "b")
    if any(row.get(f"{operand}_strides") for operand in operands):
        case = Case(name, dtype, tuple(shape), tuple(range(len(shape))) if is_copy else None)
        return _with_views(case, row, operands)
    unsupported = _unsupported(row, ORDERS)
    if not is_copy:
        return Case(name, dtype, tuple(shape), None, unsupported)
    src, dst = (_slowest_first(row, column, len(shape)) for column in ORDERS)
    axes = tuple(src.index(axis) for axis in dst)
    return Case(name, dtype, tuple(shape[axis] for axis in src), axes, unsupported)


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines, 1):
        for separator in ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            columns = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
            if set(columns) >= REQUIRED:
                return number, separator, columns
    raise CaseError("no header with the columns name, dtype and shape")


def _parse(text: str) -> list[Case]:
    lines = text.splitlines()
    start, separator, columns = _find_header(lines)
    named = [column for column in columns if column]
    if len(set(named)) != len(named):
        raise CaseError(f"line {start}: a column is named twice")
    if "value" in columns:
        raise CaseError(f"line {start}: fills are not compared")
    cases: dict[str, Case] = {}
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    for cells in reader:
        values = [cell.strip() for cell in cells]
        if not any(values) or values[0].startswith("#"):
            continue
        try:
            if any(values[len(columns) :]):
                raise CaseError("more cells than the header has")
            row = dict(zip(columns, values, strict=False))
            case = _case(row, any(column.startswith(("src_", "dst_")) for column in columns))
            if cases.setdefault(case.name, case) is not case:
                raise CaseError(f"the name {case.name!r} is used twice")
        except CaseError as error:
            raise CaseError(f"line {start + reader.line_num}: {error}") from None
    if not cases:
        raise CaseError("no cases below the header")
    return list(cases.values())


def read_cases(path: Path) -> list[Case]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise CaseError(f"larger than the limit of {MAX_FILE_BYTES} bytes")
        return _parse(data.decode("utf-8-sig"))
    except UnicodeError:
        raise CaseError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from None
    except (CaseError, OSError, csv.Error) as error:
        raise CaseError(f"{path}: {error}") from None
