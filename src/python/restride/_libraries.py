"""What DLPack leaves to each array library: allocation, the current stream and hidden state.

No library is imported here. One whose array has been passed in is loaded already.
"""

import functools
import numbers
import sys
from collections.abc import Callable, Iterable, Sequence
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
class Torch:
    """What a call asks of PyTorch. Most calls ask most of it, so it is chosen to be quick."""

    # Whether a tracer, a transform or forward-mode autograd is at work. It isn't for as long as
    # each of the signs gives the answer that stands beside it.
    is_busy: Callable[[], bool]
    signs: Sequence[tuple[Callable[[], object], object]]
    grad_enabled: Callable[[], bool]
    raise_versions: Callable[[Iterable[Any]], None]
    default_float: Callable[[], str]
    data_ptr: Callable[[Any], int]
    is_conj: Callable[[Any], bool]
    is_neg: Callable[[Any], bool]
    requires_grad: str = "requires_grad"


@dataclass(frozen=True)
class Library:
    """The defaults serve any DLPack producer, as an input."""

    # An array on the device of another, in C order. With no shape it has the other's shape and
    # layout, and with no name of a dtype the other's dtype.
    empty: Callable[[Any, Shape, str | None], Any] = _cannot_allocate
    # From a GPU's number to a CUDA stream's handle.
    current_stream: Callable[[int], int] = lambda device: 0
    writable: bool = False
    # Whether this is a type of numbers, not of arrays.
    scalar: bool = False
    # The array as its buffer or `__dlpack__` will take it.
    stored: Callable[[Any], Any] | None = None
    # Whether DLPack's C exchange table may stand in for `__dlpack__`.
    direct: bool = False
    # Whether `.strides` is exact where `__dlpack__` rounds to whole elements.
    byte_strides: bool = False

    # NumPy's: DLPack's code for a dtype, and a check of an output that holds no plain numbers.
    type_code: Callable[[Any], int] | None = None
    check_record: Callable[[Any], None] | None = None

    torch: Torch | None = None
    # Whether it is a subclass of tensors that defines its own operators, as fake tensors do.
    dispatches: bool = False


def _name(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


def number_of(value: Any, for_torch: bool) -> tuple[complex, str]:
    """Python's own number for another kind, and the name of its dtype if that counts."""
    name = ""
    if getattr(value, "ndim", None) == 0 and getattr(value.dtype, "kind", "") not in ("m", "M"):
        # PyTorch takes NumPy's scalars for Python's.
        name = "" if for_torch and library_of(type(value)).scalar else _name(value.dtype)
        value = value.item()
    if isinstance(value, numbers.Integral):
        return value if isinstance(value, bool) else int(value), name
    if isinstance(value, numbers.Complex):
        return float(value) if isinstance(value, numbers.Real) else complex(value), name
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


def _numpy_scalar(numpy: Any, scalar_type: type) -> Library:
    if issubclass(scalar_type, numpy.flexible | numpy.datetime64 | numpy.timedelta64):
        return Library(type_code=_type_code, stored=numpy.asarray)
    return Library(scalar=True)


def _ask_torch(torch: Any) -> Torch:
    if torch.__version__ < (2, 5):
        raise RuntimeError(f"restride: tensors need PyTorch 2.5 or later, not {torch.__version__}")
    core, forward_ad = torch._C, torch.autograd.forward_ad

    def is_busy() -> bool:
        return bool(
            core._is_tracing()
            or core._len_torch_dispatch_stack()
            or core._are_functorch_transforms_active()
            or core._dispatch_tls_is_dispatch_key_included(core.DispatchKey.PreDispatch)
            or (forward_ad._current_level >= 0 and core._is_fwd_grad_enabled())
        )

    return Torch(
        is_busy=is_busy,
        signs=[
            (core._is_tracing, False),
            (core._len_torch_dispatch_stack, 0),
            (core._are_functorch_transforms_active, False),
            (core._len_torch_function_stack, 0),
            (functools.partial(vars(forward_ad).get, "_current_level"), -1),
        ],
        grad_enabled=torch.is_grad_enabled,
        raise_versions=core._increment_version,
        default_float=lambda: _name(torch.get_default_dtype()),
        data_ptr=torch.Tensor.data_ptr,
        is_conj=torch.Tensor.is_conj,
        is_neg=torch.Tensor.is_neg,
    )


def _torch(torch: Any, array_type: Any) -> Library:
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
        stored=stored,
        torch=_ask_torch(torch),
        dispatches=array_type.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__,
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


_KNOWN = (
    ("numpy", "ndarray", _numpy),
    ("numpy", "generic", _numpy_scalar),
    ("torch", "Tensor", _torch),
    ("cupy", "ndarray", _cupy),
)


def library_of(array_type: type) -> Library:
    for module_name, class_name, describe in _KNOWN:
        module = sys.modules.get(module_name)
        if module is not None and issubclass(array_type, getattr(module, class_name)):
            return describe(module, array_type)
    if issubclass(array_type, numbers.Complex):
        return Library(scalar=True)
    if not (hasattr(array_type, "__dlpack__") and hasattr(array_type, "__dlpack_device__")):
        raise TypeError(f"restride: expected an array or a number, not {array_type.__name__}")
    return Library()
