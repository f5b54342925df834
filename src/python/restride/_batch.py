"""Many copies and adds in a few launches."""

from collections.abc import Iterator
from typing import Any

from . import _core

LISTS = (list, tuple)


def _entries(output: Any, *inputs: Any) -> Iterator[tuple[Any, ...]]:
    """An input that is one array serves every output of a list."""
    if not isinstance(output, LISTS):
        return iter([(output, *inputs)])
    for given in inputs:
        if isinstance(given, LISTS) and len(given) != len(output):
            raise ValueError(f"restride: {len(given)} inputs were given for {len(output)} outputs")
    lists = (given if isinstance(given, LISTS) else [given] * len(output) for given in inputs)
    return zip(output, *lists, strict=True)


class Batch:
    """A list of copies and adds that run together, as often as `run` is called.

    Each argument is an array or a list of arrays. The batch keeps them alive.
    """

    def __init__(self) -> None:
        self._entries = _core.Batch()

    def __len__(self) -> int:
        return len(self._entries)

    def copy(self, dst: Any, src: Any, *, scale: complex = 1, conj: bool = False) -> None:
        """List `dst[...] = scale * src`."""
        for each_dst, each_src in _entries(dst, src):
            self._entries.copy(each_dst, each_src, scale, conj)

    def add(
        self,
        a: Any,
        b: Any,
        out: Any,
        *,
        scale_a: complex = 1,
        scale_b: complex = 1,
        conj_a: bool = False,
        conj_b: bool = False,
    ) -> None:
        """List `out[...] = scale_a * a + scale_b * b`."""
        for each_out, each_a, each_b in _entries(out, a, b):
            self._entries.add(each_a, each_b, each_out, scale_a, scale_b, conj_a, conj_b)

    def run(self) -> None:
        """Do every entry. The first run after a new entry also checks and plans them."""
        self._entries.run()
