"""`permute` and `add` as PyTorch operators, for autograd and torch.compile.

Importing this registers them. That happens when a call first needs one.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import torch

from . import _core


def _sum_type(a: Any, scale_a: complex, b: Any, scale_b: complex) -> Any:
    name_a, name_b = (str(tensor.dtype).removeprefix("torch.") for tensor in (a, b))
    name = _core.sum_type(name_a, scale_a, name_b, scale_b)
    return a.dtype if name is None else getattr(torch, name)


def _empty_permuted(src: Any, axes: Sequence[int], scale: complex, conj: bool, dtype: Any) -> Any:
    rank = src.ndim
    if sorted(axis + rank if axis < 0 else axis for axis in axes) != list(range(rank)):
        raise ValueError(f"restride: axes {tuple(axes)} are not a permutation of {rank} axes")
    shape = [src.shape[axis] for axis in axes]
    return src.new_empty(shape, dtype=dtype or _sum_type(src, scale, src, scale))


def _run_permute(src: Any, axes: Sequence[int], scale: complex, conj: bool, dtype: Any) -> Any:
    out = _empty_permuted(src, axes, scale, conj, dtype)
    return _core.permute(src.detach(), axes, out, scale, conj)


def _empty_sum(a: Any, b: Any, scale_a: complex, scale_b: complex, *rest: Any) -> Any:
    dtype = rest[-1] or _sum_type(a, scale_a, b, scale_b)
    shape = torch.broadcast_shapes(a.shape, b.shape)
    return torch.empty_like(a, dtype=dtype) if shape == a.shape else a.new_empty(shape, dtype=dtype)


def _run_add(a: Any, b: Any, *rest: Any) -> Any:
    *keywords, dtype = rest
    out = None if dtype is None else _empty_sum(a, b, *rest)
    return _core.add(a.detach(), b.detach(), out, *keywords)


def _gradient(grad: Any, scale: complex, conj: bool, dtype: Any) -> Any:
    """Of `x`, from that of `scale * x` or `scale * conj(x)`."""
    if scale != 1:
        grad = grad * scale.conjugate()
    if not dtype.is_complex:
        return (grad.real if grad.is_complex() else grad).to(dtype)
    return (grad.conj_physical() if conj else grad).to(dtype)


def _save_permute(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    src, axes, scale, conj, _ = inputs
    ctx.inverse = sorted(range(src.ndim), key=lambda k: axes[k] % src.ndim)
    ctx.term = scale, conj, src.dtype


def _permute_backward(ctx: Any, grad: Any) -> tuple[Any, ...]:
    return _gradient(_permute(grad, ctx.inverse, 1, False, None), *ctx.term), *[None] * 4


def _save_add(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    a, b, scale_a, scale_b, conj_a, conj_b, *_ = inputs
    ctx.terms = (a.shape, scale_a, conj_a, a.dtype), (b.shape, scale_b, conj_b, b.dtype)


def _add_backward(ctx: Any, grad: Any) -> tuple[Any, ...]:
    grads = [
        _gradient(grad.sum_to_size(shape), *term) if needed else None
        for needed, (shape, *term) in zip(ctx.needs_input_grad, ctx.terms, strict=False)
    ]
    return *grads, *[None] * 8


_permute = torch.library.custom_op(
    "restride::permute",
    _run_permute,
    mutates_args=(),
    schema="(Tensor src, int[] axes, Scalar scale, bool conj, ScalarType? dtype) -> Tensor",
)
_permute.register_fake(_empty_permuted)
_permute.register_autograd(_permute_backward, setup_context=_save_permute)

_add = torch.library.custom_op(
    "restride::add",
    _run_add,
    mutates_args=(),
    schema="(Tensor a, Tensor b, Scalar scale_a, Scalar scale_b, bool conj_a, bool conj_b, "
    "int blocks, int threads, bool gather, ScalarType? dtype) -> Tensor",
)
_add.register_fake(_empty_sum)
_add.register_autograd(_add_backward, setup_context=_save_add)


def permute(src: Any, axes: Iterable[int], out: Any, scale: complex, conj: bool) -> Any:
    result = _permute(src, list(axes), scale, conj, None if out is None else out.dtype)
    if out is None:
        return result
    if out.shape != result.shape:
        raise ValueError("restride: out does not have the shape of the permuted array")
    return out.copy_(result)


def add(a: Any, b: Any, out: Any, *keywords: Any) -> Any:
    if not (isinstance(a, torch.Tensor) and isinstance(b, torch.Tensor)):
        raise ValueError(
            "restride: a tensor requires grad, so both inputs must be tensors; or pass its detach()"
        )
    result = _add(a, b, *keywords, None if out is None else out.dtype)
    return result if out is None else out.copy_(result)
