"""Add and layout-converting copies at memory speed, for NumPy, PyTorch and CuPy arrays.

Arrays are used in place, through DLPack. GPU work is queued on the caller's current stream.
A wrong dtype raises TypeError; a wrong shape, stride or device raises ValueError.
"""

import atexit
import operator
from collections.abc import Iterable
from typing import Any, Protocol, TypeVar, overload

from . import _core
from ._core import __version__, has_cuda
from ._libraries import library_of

__all__ = ["SupportsDLPack", "__version__", "add", "copy", "has_cuda", "permute"]

atexit.register(_core.stop)


class SupportsDLPack(Protocol):
    """Any array that DLPack can describe."""

    def __dlpack_device__(self) -> Any: ...


_Array = TypeVar("_Array", bound=SupportsDLPack)


@overload
def add(
    a: _Array,
    b: SupportsDLPack,
    out: None = None,
    *,
    blocks: int = 0,
    threads: int = 0,
    gather: bool = False,
) -> _Array: ...
@overload
def add(
    a: SupportsDLPack,
    b: SupportsDLPack,
    out: _Array,
    *,
    blocks: int = 0,
    threads: int = 0,
    gather: bool = False,
) -> _Array: ...
def add(
    a: Any, b: Any, out: Any = None, *, blocks: int = 0, threads: int = 0, gather: bool = False
) -> Any:
    """Return `a + b`, in `out` or in a new array laid out as `a` is.

    All have one shape and dtype, and any mix of layouts. `out` may be `a` or `b`.
    `blocks` and `threads` set the launch shape; 0 leaves it to the planner.
    `gather` asks for one computed index an element in place of 16-byte accesses.
    """
    if out is None:
        out = library_of(type(a)).empty_like(a)
    _core.add(out, a, b, blocks, threads, gather)
    return out


def copy(dst: _Array, src: SupportsDLPack) -> _Array:
    """Do `dst[...] = src` and return `dst`.

    The two have one shape. They may differ in layout, in floating-point dtype, and in being on
    the CPU or the GPU.
    """
    _core.copy(dst, src, None)
    return dst


@overload
def permute(src: _Array, axes: Iterable[int], out: None = None) -> _Array: ...
@overload
def permute(src: SupportsDLPack, axes: Iterable[int], out: _Array) -> _Array: ...
def permute(src: Any, axes: Iterable[int], out: Any = None) -> Any:
    """Return `numpy.transpose(src, axes)`, in `out` or in a new C-ordered array."""
    library = library_of(type(src))
    shape = src.shape
    rank = len(shape)
    given = [operator.index(axis) for axis in axes]
    order = [axis + rank if axis < 0 else axis for axis in given]
    if sorted(order) != list(range(rank)):
        raise ValueError(f"restride: axes {tuple(given)} are not a permutation of {rank} axes")
    if out is None:
        out = library.empty(src, [shape[axis] for axis in order])
    _core.copy(out, src, order)
    return out
