"""What DLPack leaves to each array library: allocation, the current stream and hidden state.

No library is imported here. One whose array has been passed in is loaded already.
"""

import functools
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn


def _cannot_allocate(like: object, shape: Sequence[int] = ()) -> NoReturn:
    raise TypeError(
        f"restride: can't allocate a {type(like).__name__}; pass a NumPy, PyTorch or CuPy array "
        "as out="
    )


@dataclass(frozen=True)
class Library:
    """The defaults serve any DLPack producer, as an input."""

    empty_like: Callable[[Any], Any] = _cannot_allocate
    # A C-ordered array of the given shape, with the dtype and device of another.
    empty: Callable[[Any, Sequence[int]], Any] = _cannot_allocate
    # From a GPU's number to a CUDA stream's handle.
    current_stream: Callable[[int], int] = lambda device: 0
    # Raises if the array's memory is not the whole truth about its values.
    check: Callable[[Any], None] | None = None
    writable: bool = False
    # Whether DLPack's C exchange table may stand in for `__dlpack__`.
    direct: bool = False


def _numpy(numpy: Any, array_type: type) -> Library:
    masked = sys.modules.get("numpy.ma")
    if masked is not None and issubclass(array_type, masked.MaskedArray):
        raise TypeError("restride: the mask of a masked array would be lost; pass its .data")
    return Library(
        empty_like=numpy.empty_like,
        empty=lambda like, shape: numpy.empty(shape, like.dtype),
        writable=True,
    )


def _check_tensor(tensor: Any) -> None:
    if tensor.requires_grad:
        raise ValueError("restride: a tensor requires grad, which would be lost; pass its detach()")
    if tensor.is_conj() or tensor.is_neg():
        raise ValueError(
            "restride: a tensor is lazily conjugated or negated; pass its "
            "resolve_conj().resolve_neg()"
        )


def _torch(torch: Any, array_type: type) -> Library:
    return Library(
        empty_like=torch.empty_like,
        empty=torch.Tensor.new_empty,
        current_stream=lambda device: torch.cuda.current_stream(device).cuda_stream,
        check=_check_tensor,
        writable=True,
        # A subclass may keep its values elsewhere, and override `__dlpack__` to say so.
        direct=array_type in (torch.Tensor, torch.nn.Parameter),
    )


def _cupy(cupy: Any, array_type: type) -> Library:
    def empty_like(like: Any) -> Any:
        with like.device:
            return cupy.empty_like(like)

    def empty(like: Any, shape: Sequence[int]) -> Any:
        with like.device:
            return cupy.empty(shape, like.dtype)

    return Library(
        empty_like=empty_like,
        empty=empty,
        current_stream=lambda device: cupy.cuda.get_current_stream(device).ptr,
        writable=True,
    )


_KNOWN = (("numpy", "ndarray", _numpy), ("torch", "Tensor", _torch), ("cupy", "ndarray", _cupy))


def _identify(array_type: type) -> Library:
    for module_name, class_name, describe in _KNOWN:
        module = sys.modules.get(module_name)
        if module is not None and issubclass(array_type, getattr(module, class_name)):
            return describe(module, array_type)
    if not (hasattr(array_type, "__dlpack__") and hasattr(array_type, "__dlpack_device__")):
        raise TypeError(f"restride: expected an array with DLPack, not {array_type.__name__}")
    return Library()


library_of: Callable[[type], Library] = functools.cache(_identify)
