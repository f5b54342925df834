"""What DLPack leaves to each array library: allocation, the current stream and hidden state.

No library is imported here. One whose array has been passed in is loaded already.
"""

import functools
import numbers
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from . import _core

Shape = Sequence[int] | None


def _cannot_allocate(like: object, shape: Shape, dtype: str | None) -> NoReturn:
    raise TypeError(
        f"restride: can't allocate a {type(like).__name__}; pass a NumPy, PyTorch or CuPy array "
        "as out="
    )


@dataclass(frozen=True)
class Library:
    """The defaults serve any DLPack producer, as an input."""

    # An array on the device of another, in C order. With no shape it has the other's shape and
    # layout, and with no name of a dtype the other's dtype.
    empty: Callable[[Any, Shape, str | None], Any] = _cannot_allocate
    # From a GPU's number to a CUDA stream's handle.
    current_stream: Callable[[int], int] = lambda device: 0
    writable: bool = False
    # Whether DLPack's C exchange table may stand in for `__dlpack__`.
    direct: bool = False
    # Whether `.strides` is exact where `__dlpack__` rounds to whole elements.
    byte_strides: bool = False

    # NumPy's: DLPack's code for a dtype, and a check of an output that holds no plain numbers.
    type_code: Callable[[Any], int] | None = None
    check_record: Callable[[Any], None] | None = None

    # PyTorch's: whether autograd is recording, and a tensor's memory as `__dlpack__` will take it.
    grad_enabled: Callable[[], bool] | None = None
    stored: Callable[[Any], Any] | None = None


def builtin_number(value: Any) -> complex:
    """Python's own int, float or complex for another kind of number."""
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(value, numpy.generic) and value.dtype.kind not in "mM":
        value = value.item()
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, numbers.Complex):
        return complex(value)
    raise TypeError(f"restride: expected a number, not {type(value).__name__}")


@functools.lru_cache(maxsize=256)
def _type_code(dtype: Any) -> int:
    if dtype.hasobject:
        raise TypeError(f"restride: an array of {dtype} holds references, which can't be copied")
    return _core.type_code(dtype.name if dtype.isnative else "")


def _bytes_in_fields(dtype: Any) -> int:
    if dtype.subdtype:
        return int(dtype.itemsize // max(dtype.base.itemsize, 1)) * _bytes_in_fields(dtype.base)
    if dtype.names is None:
        return int(dtype.itemsize)
    return sum(_bytes_in_fields(dtype[name]) for name in dtype.names)


def _check_record(array: Any) -> None:
    """Records are written whole, and the gaps of a view such as `x[["a", "c"]]` hold data."""
    if _bytes_in_fields(array.dtype) >= array.itemsize:
        return
    while (base := getattr(array, "base", None)) is not None and hasattr(base, "dtype"):
        if base.dtype != array.dtype:
            raise TypeError(
                "restride: the output is a view of records with gaps, which would be "
                "overwritten; copy each field on its own"
            )
        array = base


def _empty(module: Any, like: Any, shape: Shape, dtype: str | None) -> Any:
    if shape is None:
        return module.empty_like(like, dtype)
    return module.empty(shape, dtype or like.dtype)


def _numpy(numpy: Any, array_type: type) -> Library:
    masked = sys.modules.get("numpy.ma")
    if masked is not None and issubclass(array_type, masked.MaskedArray):
        raise TypeError("restride: the mask of a masked array would be lost; pass its .data")
    return Library(
        empty=functools.partial(_empty, numpy),
        writable=True,
        type_code=_type_code,
        check_record=_check_record,
    )


def _torch(torch: Any, array_type: type) -> Library:
    def empty(like: Any, shape: Shape, dtype: str | None) -> Any:
        if dtype is None:
            return torch.empty_like(like) if shape is None else like.new_empty(shape)
        if shape is None:
            return torch.empty_like(like, dtype=getattr(torch, dtype))
        return like.new_empty(shape, dtype=getattr(torch, dtype))

    def stored(tensor: Any) -> Any:
        if tensor.requires_grad:
            tensor = tensor.detach()
        if tensor.is_neg():
            tensor = torch._neg_view(tensor)
        return tensor.conj() if tensor.is_conj() else tensor

    return Library(
        empty=empty,
        current_stream=lambda device: torch.cuda.current_stream(device).cuda_stream,
        writable=True,
        # A subclass may keep its values elsewhere, and override `__dlpack__` to say so.
        direct=array_type in (torch.Tensor, torch.nn.Parameter),
        grad_enabled=torch.is_grad_enabled,
        stored=stored,
    )


def _cupy(cupy: Any, array_type: type) -> Library:
    def empty(like: Any, shape: Shape, dtype: str | None) -> Any:
        with like.device:
            return _empty(cupy, like, shape, dtype)

    return Library(
        empty=empty,
        current_stream=lambda device: cupy.cuda.get_current_stream(device).ptr,
        writable=True,
        byte_strides=True,
    )


_KNOWN = (("numpy", "ndarray", _numpy), ("torch", "Tensor", _torch), ("cupy", "ndarray", _cupy))


def library_of(array_type: type) -> Library:
    for module_name, class_name, describe in _KNOWN:
        module = sys.modules.get(module_name)
        if module is not None and issubclass(array_type, getattr(module, class_name)):
            return describe(module, array_type)
    if not (hasattr(array_type, "__dlpack__") and hasattr(array_type, "__dlpack_device__")):
        raise TypeError(f"restride: expected an array with DLPack, not {array_type.__name__}")
    return Library()
