"""Keeps the memory that a batch lists, and sees whether its arrays still lie there."""

import sys
import weakref
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from ._libraries import Torch, library_of


def is_tensor(array: object) -> bool:
    return "torch" in sys.modules and isinstance(array, sys.modules["torch"].Tensor)


def _whole(array: Any) -> Any:
    """The array that this is a view of, or itself."""
    if is_tensor(array):
        return array if array._base is None else array._base
    while hasattr(base := getattr(array, "base", None), "__dlpack__"):
        array = base
    return array


class Holdings:
    def __init__(self, parameters: Iterable[Any]) -> None:
        self._parameters = [weakref.ref(_whole(array)) for array in parameters]
        self._kept: list[object] = []
        self._torch: Torch | None = None
        # By their ids. A tensor stands for its views, which share its gradient and version.
        self._tensors: dict[int, Any] = {}
        self._without_grad: dict[int, Any] = {}
        self._written: dict[int, Any] = {}
        self._addresses: list[int] = []

    def add(self, array: Any, written: bool) -> None:
        whole = _whole(array)
        if not is_tensor(array):
            # NumPy won't resize an array that has a weak reference, even with refcheck=False.
            if library_of(type(whole)).writable:
                self._kept.append(weakref.ref(whole))
            return
        self._torch = library_of(type(array)).torch
        self._kept.append(array.untyped_storage())
        if id(whole) not in self._tensors:
            self._tensors[id(whole)] = whole
            self._addresses.append(whole.data_ptr())
        if not whole.requires_grad:
            self._without_grad[id(whole)] = whole
        if written:
            self._written[id(whole)] = whole

    def check_parameters(self) -> None:
        if any(parameter() is None for parameter in self._parameters):
            raise ValueError(
                "restride: a parameter is gone, and a new array may lie in its place; "
                "list every entry while the parameters are alive"
            )

    def check(self) -> None:
        if self._torch is None:
            return
        if self._torch.is_busy():
            raise RuntimeError(
                "restride: PyTorch is tracing or transforming, and can't follow a Batch; "
                "pass the lists to restride's functions"
            )
        if list(map(self._torch.data_ptr, self._tensors.values())) != self._addresses:
            raise RuntimeError(
                "restride: a tensor was resized or given other memory after a Batch listed it; "
                "make a new Batch, or make the tensor a parameter"
            )
        requires_grad = attrgetter("requires_grad")
        if self._torch.grad_enabled() and any(map(requires_grad, self._without_grad.values())):
            raise ValueError(
                "restride: a tensor of this Batch has come to require grad, which a Batch "
                "would lose; run it under no_grad()"
            )

    def raise_versions(self) -> None:
        if self._torch is not None:
            self._torch.raise_versions(self._written.values())
