"""Add and layout-converting copies at memory speed, for NumPy, PyTorch and CuPy arrays.

Arrays are used in place. GPU work is queued on the caller's current stream.
A wrong dtype raises TypeError; a wrong shape, stride or device raises ValueError.
"""

import atexit
from collections.abc import Iterable, Sequence
from sys import modules as _modules
from typing import Any, Protocol, SupportsComplex, SupportsFloat, TypeAlias, TypeVar, overload

from . import _load  # noqa: F401

# isort: split
from . import _batch, _core
from ._batch import Batch
from ._core import __version__, has_cuda
from ._core import call as _call

__all__ = [
    "Batch",
    "SupportsDLPack",
    "__version__",
    "add",
    "copy",
    "fill",
    "has_cuda",
    "maximum",
    "minimum",
    "multiply",
    "permute",
    "put",
    "take",
]

atexit.register(_core.stop)


class SupportsDLPack(Protocol):
    """Any array that DLPack can describe."""

    def __dlpack_device__(self) -> Any: ...


_Number: TypeAlias = complex | SupportsFloat | SupportsComplex
_Input: TypeAlias = SupportsDLPack | _Number
_Array = TypeVar("_Array", bound=SupportsDLPack)
_Arrays = TypeVar("_Arrays", bound=SupportsDLPack | Sequence[SupportsDLPack])


def _is_compiling() -> bool:
    try:  # torch.compile can't follow a call into C++.
        return "torch" in _modules and _modules["torch"].compiler.is_dynamo_compiling()
    except AttributeError:  # It is old, or another thread is importing it.
        return False


def _perform(verb: str, out: Any, terms: "_core.Terms", axes: Any, launch: Any) -> Any:
    compiling = "torch" in _modules and _is_compiling()
    if not compiling and (result := _call(verb, out, terms, axes, launch, True)) is not None:
        return result
    if axes is None and isinstance(out, _batch.LISTS):
        if any(launch):
            raise ValueError("restride: a call on lists takes no launch shape")
        if not compiling and _batch.run_lists(verb, out, terms) is not None:
            return out
    from . import _torch

    if compiling and not _torch.takes(out, terms):
        return _modules["torch"].compiler.disable(_perform)(verb, out, terms, axes, launch)
    return _torch.call(verb, out, terms, axes, launch)


class _Function(Protocol):
    @overload
    def __call__(
        self,
        a: _Array,
        b: _Input,
        out: None = None,
        *,
        scale_a: _Number = 1,
        scale_b: _Number = 1,
        conj_a: bool = False,
        conj_b: bool = False,
        blocks: int = 0,
        threads: int = 0,
        gather: bool = False,
    ) -> _Array: ...
    @overload
    def __call__(self, a: _Number, b: _Array, out: None = None, **keywords: _Number) -> _Array: ...
    @overload
    def __call__(
        self,
        a: _Input | Sequence[_Input],
        b: _Input | Sequence[_Input],
        out: _Arrays,
        *,
        scale_a: _Number = 1,
        scale_b: _Number = 1,
        conj_a: bool = False,
        conj_b: bool = False,
        blocks: int = 0,
        threads: int = 0,
        gather: bool = False,
    ) -> _Arrays: ...


def _function(verb: str, result: str) -> _Function:
    def function(
        a: Any,
        b: Any,
        out: Any = None,
        *,
        scale_a: _Number = 1,
        scale_b: _Number = 1,
        conj_a: bool = False,
        conj_b: bool = False,
        blocks: Any = 0,
        threads: Any = 0,
        gather: Any = False,
    ) -> Any:
        launch = (blocks, threads, gather) if blocks or threads or gather else ()
        return _perform(verb, out, ((a, scale_a, conj_a), (b, scale_b, conj_b)), None, launch)

    function.__name__ = function.__qualname__ = verb
    function.__doc__ = f"""Return the {result} of `scale_a * a` and `scale_b * b`.

    It goes into `out`, which may be `a` or `b`, or into a new array laid out as `a` is.
    The inputs are arrays or scalars. They broadcast, and may mix layouts and dtypes.
    `conj_a` and `conj_b` conjugate an input before it is scaled.
    `blocks` and `threads` set the launch shape; 0 leaves it to the planner.
    `gather` asks for one computed index an element in place of 16-byte accesses.
    With a list as `out`, the inputs may be lists too, and all run as one `Batch`.
    """
    return function  # type: ignore[return-value]  # One overload leaves its keywords open.


add = _function("add", "sum")
multiply = _function("multiply", "product")
minimum = _function("minimum", "lesser, or any NaN,")
maximum = _function("maximum", "greater, or any NaN,")


def copy(
    dst: _Arrays, src: _Input | Sequence[_Input], *, scale: _Number = 1, conj: bool = False
) -> _Arrays:
    """Do `dst[...] = scale * src`, with `src` conjugated if `conj`, and return `dst`.

    `src` broadcasts. The two may differ in layout, in dtype, and in being on the CPU or the GPU.
    Lists of arrays run as one `Batch`.
    """
    _perform("copy", dst, ((src, scale, conj),), None, ())
    return dst


def fill(dst: _Arrays, value: _Number | Sequence[_Number]) -> _Arrays:
    """Do `dst[...] = value` and return `dst`."""
    _perform("copy", dst, ((value, 1, False),), None, ())
    return dst


@overload
def permute(
    src: _Array, axes: Iterable[int], out: None = None, *, scale: _Number = 1, conj: bool = False
) -> _Array: ...
@overload
def permute(
    src: SupportsDLPack, axes: Iterable[int], out: _Array, *, scale: _Number = 1, conj: bool = False
) -> _Array: ...
def permute(
    src: Any, axes: Iterable[int], out: Any = None, *, scale: _Number = 1, conj: bool = False
) -> Any:
    """Return `scale * numpy.transpose(src, axes)`, in `out` or in a new C-ordered array.

    `conj` conjugates `src` before it is scaled.
    """
    return _perform("copy", out, ((src, scale, conj),), tuple(axes), ())


def _through(puts: bool, out: Any, src: Any, indices: Any, axis: int, verifies: bool) -> Any:
    arguments = (puts, out, src, indices, axis, verifies)
    compiling = _is_compiling()
    if not compiling and (result := _core.take(*arguments)) is not None:
        return result
    from . import _torch

    if compiling and not _torch.are_tensors(out, src, indices):
        return _modules["torch"].compiler.disable(_through)(*arguments)
    return _torch.take(*arguments)


@overload
def take(src: _Array, indices: SupportsDLPack, axis: int, out: None = None) -> _Array: ...
@overload
def take(src: SupportsDLPack, indices: SupportsDLPack, axis: int, out: _Array) -> _Array: ...
def take(src: Any, indices: SupportsDLPack, axis: int, out: Any = None) -> Any:
    """Return `numpy.take(src, indices, axis)`, in `out` or in a new C-ordered array.

    `indices` has one axis, of 32- or 64-bit integers; negative ones count from the end.
    One out of range raises IndexError on the CPU, and on a GPU fails an assertion, as in PyTorch.
    """
    return _through(False, out, src, indices, axis, False)


def put(
    dst: _Array, indices: SupportsDLPack, src: SupportsDLPack, axis: int, *, unique: bool = False
) -> _Array:
    """Do `dst[:, indices] = src` for an `axis` of 1, and so on, and return `dst`.

    `src` broadcasts, and `indices` are as in `take`. One that comes twice raises ValueError.
    `unique` promises that none does, which saves the check and, on a GPU, a wait for it.
    """
    _through(True, dst, src, indices, axis, not unique)
    return dst
