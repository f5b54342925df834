"""Many calls in a few launches."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any, Protocol

from . import _core
from ._holdings import Holdings, is_tensor
from ._libraries import library_of

LISTS = (list, tuple)
_FOLLOWED = (
    "restride: autograd and PyTorch's tracers can't follow a Batch; give it a tensor's detach(), "
    "or pass the lists to restride's functions"
)


def entries_of(out: Any, terms: _core.Terms) -> list[tuple[Any, _core.Terms]]:
    """An input that is no list serves every output of a list."""
    if not isinstance(out, LISTS):
        return [(out, terms)]
    columns = []
    for given, scale, conj in terms:
        inputs = given if isinstance(given, LISTS) else [given] * len(out)
        if len(inputs) != len(out):
            raise ValueError(f"restride: {len(inputs)} inputs were given for {len(out)} outputs")
        columns.append([(each, scale, conj) for each in inputs])
    return list(zip(out, zip(*columns, strict=True), strict=True))


def run_lists(verb: str, outs: Any, terms: _core.Terms) -> Any:
    """Returns None, with nothing done, if PyTorch must see the call."""
    batch = _core.Batch(())
    if any(batch.append(verb, *entry) is None for entry in entries_of(outs, terms)):
        return None
    batch.run(())
    if tensors := [out for out in outs if is_tensor(out)]:
        sys.modules["torch"].autograd.graph.increment_version(tensors)
    return outs


class _Method(Protocol):
    def __call__(
        self,
        a: Any,
        b: Any,
        out: Any,
        *,
        scale_a: complex = 1,
        scale_b: complex = 1,
        conj_a: bool = False,
        conj_b: bool = False,
    ) -> None: ...


def _method(verb: str) -> _Method:
    def method(
        self: Batch,
        a: Any,
        b: Any,
        out: Any,
        *,
        scale_a: complex = 1,
        scale_b: complex = 1,
        conj_a: bool = False,
        conj_b: bool = False,
    ) -> None:
        self._append(verb, out, ((a, scale_a, conj_a), (b, scale_b, conj_b)))

    method.__name__, method.__qualname__ = verb, f"Batch.{verb}"
    method.__doc__ = f"List what `restride.{verb}` would do."
    return method  # type: ignore[return-value]  # The protocol is of the bound method.


class Batch:
    """A list of calls that run together, as often as `run` is called.

    Its methods take arrays or lists of them, and one that raises lists nothing. An array that lies
    in one of the `parameters` moves with it, to the argument of each run. The batch keeps all
    other arrays alive.
    """

    def __init__(self, parameters: Iterable[Any] = ()) -> None:
        parameters = tuple(parameters)
        # In this order: the entries go first, and wait for their kernels.
        self._entries = _core.Batch(parameters)
        self._holdings = Holdings(parameters)

    def __len__(self) -> int:
        return len(self._entries)

    def _append(self, verb: str, out: Any, terms: _core.Terms) -> None:
        if not all(library_of(type(scale)).scalar for _, scale, _ in terms):
            raise TypeError("restride: a Batch reads a factor only once; pass the array's item()")
        self._holdings.check_parameters()
        size, fixed = len(self), []
        try:
            for entry in entries_of(out, terms):
                if (arrays := self._entries.append(verb, *entry)) is None:
                    raise ValueError(_FOLLOWED)
                fixed += arrays
        except BaseException:
            self._entries.truncate(size)
            raise
        for array, written in fixed:
            self._holdings.add(array, written)

    def copy(self, dst: Any, src: Any, *, scale: complex = 1, conj: bool = False) -> None:
        """List `dst[...] = scale * src`."""
        self._append("copy", dst, ((src, scale, conj),))

    def fill(self, dst: Any, value: Any) -> None:
        """List `dst[...] = value`."""
        self.copy(dst, value)

    add = _method("add")
    multiply = _method("multiply")
    minimum = _method("minimum")
    maximum = _method("maximum")

    def run(self, *arguments: Any) -> None:
        """Do every entry, with the arguments in the places of the parameters.

        Each argument has its parameter's dtype, shape, strides and device. The first run after a
        new entry also checks and plans the entries.
        """
        self._holdings.check()
        if not self._entries.run(arguments):
            raise ValueError(_FOLLOWED)
        self._holdings.raise_versions()
