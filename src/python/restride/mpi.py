"""Moves global arrays between two ways of sharing them out among the ranks of mpi4py."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import index
from typing import Any, Literal, NamedTuple, Protocol, get_args

from . import _core
from ._holdings import Holdings

if not hasattr(_core, "Exchange"):
    raise ImportError("restride.mpi needs a build with RESTRIDE_ENABLE_MPI=ON")

__all__ = ["Block", "Exchange", "Piece", "block_of"]

Direction = Literal["forward", "backward", "fold", "fold_min", "fold_max"]
Buffers = Literal["automatic", "device", "pinned"]
Owner = Literal["sole", "first"]
_DIRECTIONS = get_args(Direction)


class Communicator(Protocol):
    def py2f(self) -> int: ...


class Piece(NamedTuple):
    """An array, the global index of its first element, and which global array it is a part of."""

    array: Any
    first: Sequence[int]
    field: int = 0
    scale: complex = 1
    conj: bool = False


class Block(NamedTuple):
    first: tuple[int, ...]
    shape: tuple[int, ...]


def block_of(shape: Sequence[int], grid: Sequence[int], rank: int) -> Block:
    """A rank's block when each axis is cut into `grid[axis]` parts, counted as by `Create_cart`."""
    first, extents = _core.block_of(list(shape), list(grid), rank)
    return Block(tuple(first), tuple(extents))


def _number(name: str, names: tuple[str, ...]) -> int:
    if name not in names:
        raise ValueError(f"restride: {name!r} is none of {', '.join(names)}")
    return names.index(name)


def _checked(given: Iterable[Any]) -> list[Piece]:
    return [
        Piece(array, list(map(index, first)), index(field), complex(scale), bool(conj))
        for array, first, field, scale, conj in (Piece(*piece) for piece in given)
    ]


class Exchange:
    """Each rank says which pieces it wants (`to`) and which it has (`from_`).

    All ranks of `comm` make it together, and a mistake on any raises ValueError on all. A piece
    that lies in one of the `parameters` moves with it, to the argument of each run. The exchange
    keeps all other pieces alive.
    """

    def __init__(
        self,
        comm: Communicator,
        to: Iterable[Piece | tuple[Any, ...]],
        from_: Iterable[Piece | tuple[Any, ...]],
        *,
        period: Sequence[int] = (),
        buffers: Buffers = "automatic",
        owner: Owner = "sole",
        parameters: Iterable[Any] = (),
    ) -> None:
        def describe() -> tuple[Any, ...]:
            choices = _number(buffers, get_args(Buffers)), _number(owner, get_args(Owner))
            return _checked(to), _checked(from_), parameters, list(map(index, period)), *choices

        self._core = _core.Exchange(comm.py2f(), describe)
        self._forward, self._back = Holdings(()), Holdings(())
        for array, wanted in self._core.fixed:
            self._forward.add(array, wanted)
            self._back.add(array, not wanted)

    def _start(self, arguments: tuple[Any, ...], direction: Direction, finishes: bool) -> None:
        holdings = self._forward if direction == "forward" else self._back

        def checked() -> tuple[Any, ...]:
            _number(direction, _DIRECTIONS)
            holdings.check()
            return arguments

        number = _DIRECTIONS.index(direction) if direction in _DIRECTIONS else 0
        self._core.start(number, checked, finishes)
        holdings.raise_versions()

    def run(self, *arguments: Any, direction: Direction = "forward") -> None:
        """Start and finish, with the arguments in the places of the parameters."""
        self._start(arguments, direction, True)

    def start(self, *arguments: Any, direction: Direction = "forward") -> None:
        """Send the messages, and copy what stays on this rank."""
        self._start(arguments, direction, False)

    def test(self) -> bool:
        """Drive the messages, and tell whether they have arrived."""
        return self._core.test()

    def finish(self) -> None:
        """Wait for the messages, and unpack them."""
        self._core.finish()

    def __str__(self) -> str:
        return str(self._core)
