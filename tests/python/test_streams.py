"""GPU work is ordered on the caller's stream, and waits for nothing else."""

import numpy as np
import pytest

import restride

BUSY_CYCLES = 400_000_000  # A few tenths of a second.


def warm_ones(torch, stream):
    """The first call on a stream allocates, and the first launch of a kernel loads it."""
    with torch.cuda.stream(stream):
        a = torch.zeros(10_000, device="cuda")
        torch.cuda._sleep(1)
        a.fill_(1)
        out = restride.add(a, a)
    torch.cuda.synchronize()
    return a, out


@pytest.mark.parametrize("default", [True, False])
def test_a_call_follows_earlier_work_and_does_not_wait(gpu_torch, default):
    torch = gpu_torch
    stream = torch.cuda.default_stream() if default else torch.cuda.Stream()
    a, out = warm_ones(torch, stream)
    with torch.cuda.stream(stream):
        torch.cuda._sleep(BUSY_CYCLES)
        a.fill_(21)
        restride.add(a, a, out)
        assert not stream.query()
        assert (out == 42).all()


def test_a_call_passes_a_busy_stream(gpu_torch):
    torch = gpu_torch
    busy, free = torch.cuda.Stream(), torch.cuda.Stream()
    a, out = warm_ones(torch, free)
    with torch.cuda.stream(busy):
        torch.cuda._sleep(BUSY_CYCLES)
    with torch.cuda.stream(free):
        restride.add(out, a, out)
    free.synchronize()
    assert not busy.query()
    assert (out == 3).all()


def test_a_cuda_graph_captures_a_call(gpu_torch):
    torch = gpu_torch
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    a, out = warm_ones(torch, stream)
    with torch.cuda.graph(graph, stream=stream):
        restride.add(a, a, out)
    a.fill_(4)
    graph.replay()
    assert (out == 8).all()


def test_another_librarys_input_is_waited_for(gpu_torch, cupy):
    torch = gpu_torch
    producer = torch.cuda.Stream()
    a, _ = warm_ones(torch, producer)
    with cupy.cuda.Stream(non_blocking=True), torch.cuda.stream(producer):
        out = restride.copy(cupy.empty(10_000, "float32"), a)
        torch.cuda._sleep(BUSY_CYCLES)
        a.fill_(5)
        restride.copy(out, a)
        assert (out.get() == 5).all()


@pytest.mark.parametrize("pinned", [False, True])
def test_a_host_result_is_ready_on_return(gpu_torch, pinned):
    torch = gpu_torch
    src = torch.rand(300, 500, device="cuda")
    out = torch.zeros(500, 300, pin_memory=pinned)
    torch.cuda._sleep(BUSY_CYCLES)
    result = restride.permute(src, (1, 0), out).clone()
    assert torch.equal(result, src.T.cpu())


def test_bfloat16_against_pytorch(gpu_torch):
    torch = gpu_torch
    a, b = torch.randn(2, 257, 513, device="cuda", dtype=torch.bfloat16)
    assert torch.equal(restride.add(a, b), a + b)
    wide = torch.randn(513, 257, device="cuda")
    assert torch.equal(restride.permute(wide, (1, 0), out=a), wide.T.bfloat16())


def test_add_needs_one_device(gpu_torch):
    with pytest.raises(ValueError, match="one is on the CPU and one on a GPU"):
        restride.add(gpu_torch.ones(3, device="cuda"), np.ones(3, "float32"))
