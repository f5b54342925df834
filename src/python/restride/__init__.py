"""Add and layout-converting copies at memory speed, for NumPy, PyTorch and CuPy arrays.

Arrays are used in place. GPU work is queued on the caller's current stream.
A wrong dtype raises TypeError; a wrong shape, stride or device raises ValueError.
"""

import atexit
import sys
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeVar, overload

from . import _load  # noqa: F401

# isort: split
from . import _core, _libraries  # noqa: F401
from ._batch import LISTS, Batch
from ._core import __version__, has_cuda

__all__ = ["Batch", "SupportsDLPack", "__version__", "add", "copy", "fill", "has_cuda", "permute"]

atexit.register(_core.stop)


class SupportsDLPack(Protocol):
    """Any array that DLPack can describe."""

    def __dlpack_device__(self) -> Any: ...


_Array = TypeVar("_Array", bound=SupportsDLPack)
_Arrays = TypeVar("_Arrays", bound=SupportsDLPack | Sequence[SupportsDLPack])


def _compiling(a: object, b: object, out: object) -> bool:
    """Whether torch.compile is tracing a call on these tensors, and so can't follow it into C++."""
    torch = sys.modules.get("torch")
    try:
        if torch is None or not torch.compiler.is_dynamo_compiling():
            return False
    except AttributeError:  # Before PyTorch 2.3.
        return False
    tensor = torch.Tensor
    return (
        isinstance(a, tensor) and isinstance(b, tensor) and (out is None or isinstance(out, tensor))
    )


@overload
def add(
    a: _Array,
    b: SupportsDLPack,
    out: None = None,
    *,
    scale_a: complex = 1,
    scale_b: complex = 1,
    conj_a: bool = False,
    conj_b: bool = False,
    blocks: int = 0,
    threads: int = 0,
    gather: bool = False,
) -> _Array: ...
@overload
def add(
    a: SupportsDLPack | Sequence[SupportsDLPack],
    b: SupportsDLPack | Sequence[SupportsDLPack],
    out: _Arrays,
    *,
    scale_a: complex = 1,
    scale_b: complex = 1,
    conj_a: bool = False,
    conj_b: bool = False,
    blocks: int = 0,
    threads: int = 0,
    gather: bool = False,
) -> _Arrays: ...
def add(
    a: Any,
    b: Any,
    out: Any = None,
    *,
    scale_a: complex = 1,
    scale_b: complex = 1,
    conj_a: bool = False,
    conj_b: bool = False,
    blocks: int = 0,
    threads: int = 0,
    gather: bool = False,
) -> Any:
    """Return `scale_a * a + scale_b * b`, in `out` or in a new array laid out as `a` is.

    The inputs broadcast, and may mix layouts and dtypes. `out` may be `a` or `b`.
    `conj_a` and `conj_b` conjugate an input before it is scaled.
    `blocks` and `threads` set the launch shape; 0 leaves it to the planner.
    `gather` asks for one computed index an element in place of 16-byte accesses.
    With a list as `out`, the inputs may be lists too, and all run as one `Batch`.
    """
    if isinstance(out, LISTS):
        if blocks or threads or gather:
            raise ValueError("restride: a list of adds takes no launch shape")
        batch = Batch()
        batch.add(a, b, out, scale_a=scale_a, scale_b=scale_b, conj_a=conj_a, conj_b=conj_b)
        batch.run()
        return out
    if not _compiling(a, b, out):
        result = _core.add(a, b, out, scale_a, scale_b, conj_a, conj_b, blocks, threads, gather)
        if result is not None:
            return result
    from ._torch import add as operator

    return operator(a, b, out, scale_a, scale_b, conj_a, conj_b, blocks, threads, gather)


def copy(
    dst: _Arrays,
    src: SupportsDLPack | Sequence[SupportsDLPack],
    *,
    scale: complex = 1,
    conj: bool = False,
) -> _Arrays:
    """Do `dst[...] = scale * src`, with `src` conjugated if `conj`, and return `dst`.

    `src` broadcasts. The two may differ in layout, in dtype, and in being on the CPU or the GPU.
    Lists of arrays, all on one device, run as one `Batch`.
    """
    if isinstance(dst, LISTS):
        batch = Batch()
        batch.copy(dst, src, scale=scale, conj=conj)
        batch.run()
    else:
        _core.copy(dst, src, scale, conj)
    return dst


def fill(dst: _Array, value: complex) -> _Array:
    """Do `dst[...] = value` and return `dst`."""
    _core.fill(dst, value)
    return dst


@overload
def permute(
    src: _Array, axes: Iterable[int], out: None = None, *, scale: complex = 1, conj: bool = False
) -> _Array: ...
@overload
def permute(
    src: SupportsDLPack, axes: Iterable[int], out: _Array, *, scale: complex = 1, conj: bool = False
) -> _Array: ...
def permute(
    src: Any, axes: Iterable[int], out: Any = None, *, scale: complex = 1, conj: bool = False
) -> Any:
    """Return `scale * numpy.transpose(src, axes)`, in `out` or in a new C-ordered array.

    `conj` conjugates `src` before it is scaled.
    """
    if not _compiling(src, src, out):
        result = _core.permute(src, axes, out, scale, conj)
        if result is not None:
            return result
    from ._torch import permute as operator

    return operator(src, axes, out, scale, conj)
