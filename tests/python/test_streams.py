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


def test_one_call_on_any_stream_prepares_every_capture(gpu_torch, run_python):
    run_python("""
        import torch
        a = torch.zeros(300, 500, device="cuda")
        flat, total, half = torch.empty_like(a), torch.empty_like(a), torch.empty_like(a).half()

        def refusal(call):
            with torch.cuda.graph(torch.cuda.CUDAGraph()):
                a.add_(0)
                try:
                    call()
                except RuntimeError as error:
                    return str(error)

        assert "before the capture" in refusal(lambda: restride.add(a, a, total))
        restride.copy(a, numpy.zeros((300, 500), "f4"))  # This launches no kernel of its own.
        assert "CPU" in refusal(lambda: restride.copy(a, numpy.zeros((300, 500), "f4")))

        for value, stream in enumerate([None, torch.cuda.Stream()]):
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, stream=stream):
                restride.fill(flat, value)
                restride.add(a, flat, total)
                restride.copy(half, a[0], scale=2)
                turned = restride.permute(total, (1, 0))
            a.uniform_()
            graph.replay()
            assert torch.equal(turned, (a + value).T)
            assert torch.equal(half, (2 * a[0]).half().expand(300, 500))
    """)


def test_threads_that_mix_the_cpu_the_gpu_and_copies_between(gpu_torch, run_python):
    run_python("""
        import torch
        from concurrent.futures import ThreadPoolExecutor
        gate = threading.Barrier(6)

        def work(k):
            devices = [("cpu", "cpu"), ("cuda", "cpu"), ("cpu", "cuda"), ("cuda", "cuda")][k % 4]
            with torch.cuda.stream(torch.cuda.Stream()):
                src = torch.rand(1500, 1000 + k, device=devices[0])
                out = torch.empty(1000 + k, 1500, device=devices[1])
                gate.wait(60)
                for _ in range(10):
                    restride.permute(src, (1, 0), out.zero_())
                    assert torch.equal(out.cpu(), src.T.cpu())

        with ThreadPoolExecutor(6) as pool:
            list(pool.map(work, range(6)))
    """)


def test_the_gpu_from_a_small_stack(gpu_torch, run_python):
    run_python("""
        import torch
        from concurrent.futures import ThreadPoolExecutor
        src, out = torch.rand(300, 500, device="cuda"), torch.empty(500, 300, device="cuda")
        threading.stack_size(max(64 << 10, os.sysconf("SC_THREAD_STACK_MIN")))
        with ThreadPoolExecutor(1) as pool:
            pool.submit(restride.permute, src, (1, 0), out).result()
        assert torch.equal(out, src.T)
    """)


@pytest.mark.parametrize("rows", [3, 3000])
@pytest.mark.parametrize("as_numpy", [False, True])
def test_pinned_memory_up_and_down(gpu_torch, rows, as_numpy):
    torch = gpu_torch
    host, back = torch.rand(rows, 1000).pin_memory(), torch.zeros(rows, 1000).pin_memory()
    src, dst = (host.numpy(), back.numpy()) if as_numpy else (host, back)
    for device in torch.empty(rows, 1000, device="cuda"), torch.empty(1000, rows, device="cuda").T:
        back.zero_()
        restride.copy(dst, restride.copy(device, src))
        assert torch.equal(back, host)
    restride.copy(device[:, :500], src[:, ::2], scale=2)
    assert torch.equal(device[:, :500].cpu(), 2 * host[:, ::2])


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


def test_another_librarys_input_may_change_after_the_call(gpu_torch, cupy):
    torch = gpu_torch
    consumer = torch.cuda.Stream()
    _, out = warm_ones(torch, consumer)
    with cupy.cuda.Stream(non_blocking=True), torch.cuda.stream(consumer):
        a = cupy.empty(10_000, "float32")
        a.fill(5)
        restride.copy(out, a)
        torch.cuda._sleep(BUSY_CYCLES)
        restride.copy(out, a)
        a.fill(6)
        assert (out == 5).all()


def test_a_cuda_graph_captures_a_scalar(gpu_torch):
    torch = gpu_torch
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    a, _ = warm_ones(torch, stream)
    with torch.cuda.graph(graph, stream=stream):
        restride.add(a, 2, a)
    graph.replay()
    graph.replay()
    assert (a == 5).all()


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
