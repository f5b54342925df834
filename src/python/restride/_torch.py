"""The calls that PyTorch must see: under autograd, torch.func, a tracer or torch.compile.

They become the operators `restride::permute`, `restride::add` and so on, which importing this
registers. What an operator can't carry is written in PyTorch's own: tangents, torch.func's
wrappers, scalar operands, and factors that are tensors or that vary in a compiled function.
"""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable, Sequence
from typing import Any

import torch

from . import _core
from ._batch import LISTS, entries_of

_SYMBOLS = (torch.SymInt, torch.SymFloat)


def _shared(grad: Any, ties: Any, loses: Any) -> Any:
    return torch.where(ties, grad / 2, grad).masked_fill(loses, 0)


# For each verb, which must commute: PyTorch's operator on two tensors, that on a tensor and a
# scalar, and the gradient of x, unless that is the result's own.
_VERBS: dict[str, tuple[Any, Any, Callable[[Any, Any, Any], Any] | None]] = {
    "add": (torch.add, torch.add, None),
    "multiply": (torch.mul, torch.mul, lambda grad, x, y: grad * y.conj()),
    "minimum": (torch.minimum, torch.clamp_max, lambda grad, x, y: _shared(grad, x == y, x > y)),
    "maximum": (torch.maximum, torch.clamp_min, lambda grad, x, y: _shared(grad, x == y, x < y)),
}


def _is_fixed(number: Any) -> bool:
    if isinstance(number, (int, float)) and torch.compiler.is_dynamo_compiling():
        return bool(torch.fx.experimental.symbolic_shapes.has_static_value(number))
    return isinstance(number, (int, float, complex))


def _is_absent(scale: Any) -> bool:
    return isinstance(scale, int) and _is_fixed(scale) and scale == 1


def _is_transformed() -> bool:
    dual = torch.autograd.forward_ad._current_level >= 0
    return bool(dual or torch._C._are_functorch_transforms_active())


def _scaled(x: Any, scale: Any, conj: bool, dtype: Any = None) -> Any:
    if conj:
        x = x.conj() if isinstance(x, torch.Tensor) else x.conjugate()
    if _is_absent(scale):
        return x
    # A factor of 0 hides infinities and NaNs.
    if not isinstance(x, torch.Tensor):
        return scale if _is_fixed(scale) and scale == 0 else x * scale
    if dtype is not None:
        x = x.to(torch.promote_types(x.dtype, dtype))
    if not _is_fixed(scale) or scale == 0:
        x = x.masked_fill((x.new_ones((), dtype=torch.float64) * scale == 0) & ~x.isfinite(), 0)
    return x * scale


def _converted(x: Any, dtype: Any) -> Any:
    if dtype is not None and x.is_complex() and not dtype.is_complex:
        raise TypeError(f"restride: a complex number does not convert to {dtype}")
    return x if dtype is None else x.to(dtype)


def _expression(verb: str, terms: _core.Terms, axes: Any, dtype: Any) -> Any:
    """The result, by PyTorch's own operators."""
    x, *others = [_scaled(*term, dtype) for term in terms]
    if verb == "copy":
        return _converted(x.permute(axes).clone(memory_format=torch.contiguous_format), dtype)
    x, y = (x, others[0]) if isinstance(x, torch.Tensor) else (others[0], x)
    on_tensors, on_scalar, _ = _VERBS[verb]
    return _converted(on_tensors(x, y) if isinstance(y, torch.Tensor) else on_scalar(x, y), dtype)


def _empty(verb: str, terms: _core.Terms, axes: Any, dtype: Any) -> Any:
    x, y = terms[0][0], terms[-1][0]
    if dtype is None:
        types = [t.dtype if _is_absent(s) else torch.result_type(t, s) for t, s, _ in terms]
        dtype = types[0]
        if types[-1] != dtype:
            dtype = torch.result_type(
                x.new_empty([0] * x.ndim, dtype=dtype), y.new_empty([0] * y.ndim, dtype=types[-1])
            )
    if verb == "copy":
        if sorted(axis + x.ndim if axis < 0 else axis for axis in axes) != list(range(x.ndim)):
            raise ValueError(f"restride: axes {axes} are not a permutation of {x.ndim} axes")
        return x.new_empty([x.shape[axis] for axis in axes], dtype=dtype)
    shape = torch.broadcast_shapes(x.shape, y.shape)
    return torch.empty_like(x, dtype=dtype) if shape == x.shape else x.new_empty(shape, dtype=dtype)


def _gradient(grad: Any, shape: Any, dtype: Any, scale: complex, conj: bool) -> Any:
    """Of `x`, from that of `scale * x` or `scale * conj(x)`."""
    grad = grad.sum_to_size(shape)
    if scale != 1:
        grad = grad * scale.conjugate()
    if not dtype.is_complex:
        return (grad.real if grad.is_complex() else grad).to(dtype)
    return (grad.conj_physical() if conj else grad).to(dtype)


def _unpack(verb: str, arguments: Sequence[Any]) -> tuple[_core.Terms, Any, Any, Any]:
    """An operator's terms, axes, launch shape and dtype."""
    if verb == "copy":
        src, axes, scale, conj, dtype = arguments
        return ((src, scale, conj),), tuple(axes), (), dtype
    a, b, scale_a, scale_b, conj_a, conj_b, *launch, dtype = arguments
    return ((a, scale_a, conj_a), (b, scale_b, conj_b)), None, tuple(launch), dtype


class _Restride(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(ctx: Any, verb: str, *arguments: Any) -> Any:
        terms, axes, _, _ = _unpack(verb, arguments)
        ctx.verb, ctx.axes, ctx.count = verb, axes, len(arguments)
        ctx.inputs = [(x.shape, x.dtype, scale, conj) for x, scale, conj in terms]
        if verb != "copy" and _VERBS[verb][2]:
            ctx.save_for_backward(*arguments[:2])
        with torch._C._AutoDispatchBelowAutograd():
            return _OPERATORS[verb](*arguments)

    @staticmethod
    def backward(ctx: Any, grad: Any) -> tuple[Any, ...]:
        if ctx.verb == "copy":
            inverse = sorted(range(grad.ndim), key=lambda k: ctx.axes[k] % len(ctx.axes))
            grad = _result("copy", ((grad, 1, False),), inverse, (), None)
        values = [_scaled(x, *ctx.inputs[k][2:]) for k, x in enumerate(ctx.saved_tensors)]
        grads: list[Any] = [None] * ctx.count
        for k, described in enumerate(ctx.inputs):
            if ctx.needs_input_grad[k + 1]:
                slope = _VERBS[ctx.verb][2] if values else None
                own = slope(grad, values[k], values[1 - k]) if slope else grad
                grads[k] = _gradient(own, *described)
        return None, *grads


def _fake_kernel(verb: str, *arguments: Any) -> Any:
    terms, axes, _, dtype = _unpack(verb, arguments)
    return _empty(verb, terms, axes, dtype)


def _kernel(verb: str, *arguments: Any) -> Any:
    terms, axes, launch, dtype = _unpack(verb, arguments)
    return _core.call(verb, _empty(verb, terms, axes, dtype), terms, axes, launch, False)


def _autograd_kernel(verb: str, *arguments: Any) -> Any:
    # A recorded graph may be replayed under a transform. `custom_op` would drop its tangents.
    if _is_transformed():
        terms, axes, _, dtype = _unpack(verb, arguments)
        return _expression(verb, terms, axes, dtype)
    return _Restride.apply(verb, *arguments)


_library = torch.library.Library("restride", "DEF")


def _define(verb: str, name: str, parameters: str) -> Any:
    schema = f"{name}({parameters}, ScalarType? dtype) -> Tensor"
    _library.define(schema, tags=(torch.Tag.pt2_compliant_tag, torch.Tag.needs_fixed_stride_order))
    _library.impl(name, functools.partial(_kernel, verb), "CompositeExplicitAutograd")
    _library.impl(name, functools.partial(_autograd_kernel, verb), "Autograd")
    operator = getattr(torch.ops.restride, name).default
    torch.library.register_fake(operator, functools.partial(_fake_kernel, verb), lib=_library)
    return operator


_TWO_TERMS = "Tensor a, Tensor b, Scalar scale_a, Scalar scale_b, bool conj_a, bool conj_b"
_OPERATORS = {
    "copy": _define("copy", "permute", "Tensor src, int[] axes, Scalar scale, bool conj"),
    **{v: _define(v, v, f"{_TWO_TERMS}, int blocks, int threads, bool gather") for v in _VERBS},
}


def _result(verb: str, terms: _core.Terms, axes: Any, launch: Any, dtype: Any) -> Any:
    inputs, scales, conjs = zip(*terms, strict=True)
    fits = all(isinstance(x, torch.Tensor) and _is_fixed(scale) for x, scale, _ in terms)
    if not fits or _is_transformed():
        return _expression(verb, terms, axes, dtype)
    if verb == "copy":
        return _OPERATORS[verb](*inputs, list(axes), *scales, *conjs, dtype)
    return _OPERATORS[verb](*inputs, *scales, *conjs, *(launch or (0, 0, False)), dtype)


def _plain(x: Any) -> Any:
    """Python's number for one of NumPy's."""
    if isinstance(x, (torch.Tensor, int, *_SYMBOLS)) or type(x) is float:
        return x
    return x.item() if getattr(x, "ndim", None) == 0 else x


def takes(out: Any, terms: _core.Terms) -> bool:
    """Whether there is a tensor among the operands, and no array of another library."""
    for each_out, each_terms in entries_of(out, terms):
        operands = [x for x, _, _ in each_terms] if each_out is None else [each_out]
        if not any(isinstance(x, torch.Tensor) for x in operands):
            return False
        for x, scale, _ in each_terms:
            known = (torch.Tensor, numbers.Complex, *_SYMBOLS)
            if not (isinstance(_plain(x), known) and isinstance(_plain(scale), known)):
                return False
            if isinstance(scale, torch.Tensor) and scale.ndim > 0:
                return False
    return True


def call(verb: str, out: Any, terms: _core.Terms, axes: Any, launch: Any) -> Any:
    if not takes(out, terms) or (out is None and verb == "copy" and axes is None):
        raise ValueError(
            "restride: autograd or a tracer follows a tensor of this call, so its arrays must all "
            "be tensors, and its factors without axes; or pass the tensor's detach()"
        )
    if isinstance(out, LISTS):
        for each_out, each_terms in entries_of(out, terms):
            call(verb, each_out, each_terms, axes, launch)
        return out
    terms = tuple((_plain(x), _plain(scale), bool(conj)) for x, scale, conj in terms)
    if out is None:
        return _result(verb, terms, axes, launch, None)
    assigns = verb == "copy" and axes is None
    src, scale, conj = terms[0]
    if assigns and _is_fixed(src) and _is_fixed(scale):
        return out.fill_(_scaled(src, scale, conj))
    if not any(isinstance(x, torch.Tensor) for x, _, _ in terms):
        src = out.new_ones((), dtype=torch.int64 if isinstance(src, int) else torch.float64) * src
        terms = ((src, scale, conj), *terms[1:])
    if verb in _VERBS and _VERBS[verb][2]:
        # The gradient needs the values that are about to be overwritten.
        terms = tuple((x.clone() if x is out else x, s, c) for x, s, c in terms)
    result = _result(verb, terms, list(range(src.ndim)) if assigns else axes, launch, out.dtype)
    if axes is not None and not torch.jit.is_tracing() and out.shape != result.shape:
        raise ValueError("restride: out does not have the shape of the permuted array")
    for _ in range(result.ndim - out.ndim if assigns else 0):
        result = result.squeeze(0)
    return out.copy_(result)


def are_tensors(*arrays: Any) -> bool:
    return all(x is None or isinstance(x, torch.Tensor) for x in arrays)


def take(puts: bool, out: Any, src: Any, indices: Any, axis: int, verifies: bool) -> Any:
    """`_core.take`, by PyTorch's own operators."""
    if not are_tensors(out, src, indices):
        raise TypeError("restride: PyTorch must see this call, so all its arrays must be tensors")
    if indices.ndim != 1:
        raise ValueError("restride: a list has rank 1")
    if indices.dtype not in (torch.int32, torch.int64):
        raise TypeError("restride: PyTorch must see this call, and takes int32 or int64 indices")
    extent = (out if puts else src).shape[axis]
    places = torch.where(indices < 0, indices.long() + extent, indices.long())
    if not puts:
        found = src.index_select(axis, places)
        if out is not None and out.shape != found.shape:
            raise ValueError(f"restride: extents differ: {out.shape} and {found.shape}")
        return found if out is None else out.copy_(_converted(found, out.dtype))
    if verifies and places.unique().numel() != places.numel():
        raise ValueError("restride: the list of dst has an index twice")
    shape = list(out.shape)
    shape[axis] = indices.shape[0]
    return out.index_copy_(axis, places, _converted(src, out.dtype).expand(shape))
