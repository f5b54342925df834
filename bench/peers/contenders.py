"""Each library's way to do a case, on the same inputs."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

import cutensor_permute
import restride
from cases import Case

DTYPES = {
    "u8": torch.uint8,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "i32": torch.int32,
    "f32": torch.float32,
    "i64": torch.int64,
    "f64": torch.float64,
    "c64": torch.complex64,
    "c128": torch.complex128,
}

# On a CPU, PyTorch draws with one thread, which would take far longer than the measurements. The
# values repeat after a prime number of elements, which a wrong stride is unlikely to match.
RANDOM_PERIOD = 1_048_573


class Work:
    """A case's seeded inputs, an output, and the right values for it."""

    def __init__(self, case: Case, device: str) -> None:
        torch.manual_seed(0)
        self.axes = case.axes
        self.strided = bool(case.views)
        self.a = self._operand(case, device, 1)
        if self.axes is None:
            self.b = self._operand(case, device, 2)
            self.expected = self.a + self.b
        else:
            self.expected = self.a.permute(self.axes)
        if self.strided:
            self.out = self._operand(case, device, 0)
        else:
            self.out = self.a.new_empty(self.expected.shape)

    @classmethod
    def _operand(cls, case: Case, device: str, index: int) -> Any:
        if not case.views:
            return cls._random(case.shape, DTYPES[case.dtype], device)
        view = case.views[index]
        last = sum((n - 1) * stride for n, stride in zip(case.shape, view.strides, strict=True))
        base = cls._random((view.offset + last + 1,), DTYPES[case.dtype], device)
        return base.as_strided(case.shape, view.strides, view.offset)

    @staticmethod
    def _random(shape: tuple[int, ...], dtype: Any, device: str) -> Any:
        count = math.prod(shape)
        block = torch.empty(min(count, RANDOM_PERIOD), dtype=dtype, device=device)
        if dtype.is_floating_point or dtype.is_complex:
            block.normal_()
        else:
            block.random_(1, torch.iinfo(dtype).max)
        return block.repeat(math.ceil(count / len(block)))[:count].view(shape)


@dataclass(frozen=True)
class Contender:
    launch: Callable[[], Any]
    expected: Any
    # Waits for a result that PyTorch's own wait would miss.
    wait: Callable[[Any], Any] = lambda result: result
    on_host: bool = False
    # Whether it allocates its result, which must then be no mere view of the input.
    allocates: bool = False

    def is_right(self) -> bool:
        result = torch.from_dlpack(self.wait(self.launch()))
        return (result.is_contiguous() or not self.allocates) and torch.equal(result, self.expected)


def _memcpy(work: Work) -> Contender:
    dst, src = work.out.contiguous().view(-1), work.a.contiguous().view(-1)
    return Contender(lambda: dst.copy_(src), src)


def _restride(work: Work) -> Contender:
    if (axes := work.axes) is None:
        return Contender(lambda: restride.add(work.a, work.b, out=work.out), work.expected)
    return Contender(lambda: restride.permute(work.a, axes, out=work.out), work.expected)


def _torch_eager(work: Work) -> Contender:
    if work.axes is None:
        return Contender(lambda: torch.add(work.a, work.b, out=work.out), work.expected)
    return Contender(lambda: work.out.copy_(work.a.permute(work.axes)), work.expected)


def _torch_compile(work: Work) -> Contender | None:
    if work.strided:
        return None
    # Past a few shapes of one function, PyTorch would fall back to eager mode.
    torch.compiler.reset()
    specialise = torch.compile(dynamic=False, fullgraph=True)
    if (axes := work.axes) is None:
        add = specialise(lambda a, b: a + b)
        return Contender(lambda: add(work.a, work.b), work.expected, allocates=True)
    permute = specialise(lambda a: a.permute(axes).clone(memory_format=torch.contiguous_format))
    return Contender(lambda: permute(work.a), work.expected, allocates=True)


def _torch_cpu(work: Work) -> Contender | None:
    if work.axes is not None or work.a.is_cpu or work.strided:
        return None
    a, b, expected = work.a.cpu(), work.b.cpu(), work.expected.cpu()
    out = torch.zeros_like(a)
    return Contender(lambda: torch.add(a, b, out=out), expected, on_host=True)


def _jax(work: Work) -> Contender | None:
    if work.strided:
        return None
    # JAX would take three quarters of the GPU's memory for itself.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    import jax

    jax.config.update("jax_enable_x64", True)
    inputs = [jax.dlpack.from_dlpack(work.a)]
    if (axes := work.axes) is None:
        inputs.append(jax.dlpack.from_dlpack(work.b))
        compiled = jax.jit(lambda a, b: a + b)
    else:
        compiled = jax.jit(lambda a: a.transpose(axes).copy())
    return Contender(
        lambda: compiled(*inputs), work.expected, wait=jax.block_until_ready, allocates=True
    )


def _cutensor(work: Work) -> Contender | None:
    suits = work.a.is_cuda and work.a.dtype in cutensor_permute.TYPES and not work.strided
    if work.axes is None or not suits or cutensor_permute.library() is None:
        return None
    return Contender(cutensor_permute.Permutation(work.out, work.a, work.axes), work.expected)


# Each returns None for a case that it does not apply to.
CONTENDERS: dict[str, Callable[[Work], Contender | None]] = {
    "memcpy": _memcpy,
    "restride": _restride,
    "torch_eager": _torch_eager,
    "torch_compile": _torch_compile,
    "jax": _jax,
    "cutensor": _cutensor,
    "torch_cpu": _torch_cpu,
}
