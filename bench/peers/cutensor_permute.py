"""cuTENSOR 2's permutation of PyTorch tensors, through its C interface."""

import ctypes
import functools
import math
import weakref
from collections.abc import Sequence
from ctypes import c_int32, c_int64, c_uint64, c_void_p
from typing import Any

import torch

# CUDA's number for each type that cuTENSOR permutes, and the precision that it computes in.
TYPES = {
    torch.float16: (2, "32F"),
    torch.bfloat16: (14, "32F"),
    torch.float32: (0, "32F"),
    torch.float64: (1, "64F"),
    torch.complex64: (4, "32F"),
    torch.complex128: (5, "64F"),
}
IDENTITY, DEFAULT_ALGORITHM, NO_JIT = 1, -1, 0
MOST_ALIGNMENT = 256


@functools.cache
def library() -> ctypes.CDLL | None:
    """None where the loader doesn't find it."""
    try:
        found = ctypes.CDLL("libcutensor.so.2")
    except OSError:
        return None
    found.cutensorGetErrorString.restype = ctypes.c_char_p
    return found


def _call(name: str, *arguments: Any) -> None:
    cutensor = library()
    assert cutensor is not None
    if status := cutensor[f"cutensor{name}"](*arguments):
        raise RuntimeError(f"cutensor{name}: {cutensor.cutensorGetErrorString(status).decode()}")


@functools.cache
def _handle() -> c_void_p:
    handle = c_void_p()
    _call("Create", ctypes.byref(handle))
    return handle


def _list(kind: Any, values: Sequence[int]) -> Any:
    return (kind * len(values))(*values)


class Permutation:
    """`out[...] = src.permute(axes)`, with cuTENSOR's default plan."""

    def __init__(self, out: Any, src: Any, axes: Sequence[int]) -> None:
        self._out, self._src = out, src
        precision = TYPES[src.dtype][1]
        self._one = _list(ctypes.c_float if precision == "32F" else ctypes.c_double, (1, 0))
        cutensor = library()
        assert cutensor is not None
        operation = self._create(
            "Permutation",
            "OperationDescriptor",
            self._describe(src),
            _list(c_int32, range(len(axes))),
            IDENTITY,
            self._describe(out),
            _list(c_int32, axes),
            c_void_p.in_dll(cutensor, f"CUTENSOR_COMPUTE_DESC_{precision}"),
        )
        preference = self._create("PlanPreference", "PlanPreference", DEFAULT_ALGORITHM, NO_JIT)
        self._plan = self._create("Plan", "Plan", operation, preference, c_uint64(0))

    def _create(self, name: str, kind: str, *arguments: Any) -> c_void_p:
        made = c_void_p()
        _call(f"Create{name}", _handle(), ctypes.byref(made), *arguments)
        weakref.finalize(self, _call, f"Destroy{kind}", made)
        return made

    def _describe(self, tensor: Any) -> c_void_p:
        return self._create(
            "TensorDescriptor",
            "TensorDescriptor",
            tensor.dim(),
            _list(c_int64, tensor.shape),
            _list(c_int64, tensor.stride()),
            TYPES[tensor.dtype][0],
            math.gcd(tensor.data_ptr(), MOST_ALIGNMENT),
        )

    def __call__(self) -> Any:
        src, out = c_void_p(self._src.data_ptr()), c_void_p(self._out.data_ptr())
        stream = c_void_p(torch.cuda.current_stream().cuda_stream)
        _call("Permute", _handle(), self._plan, self._one, src, out, stream)
        return self._out
