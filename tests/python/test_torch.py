"""What PyTorch keeps beside a tensor's memory, autograd, torch.compile and DataLoader."""

import itertools

import numpy
import pytest

import restride


def test_a_parameter_under_no_grad(torch, device):
    weight = torch.nn.Parameter(torch.rand(4, 3, device=device))
    with torch.no_grad():
        got = restride.permute(weight, (1, 0))
        assert torch.equal(got, weight.T) and not got.requires_grad
        assert (restride.fill(weight, 2) == 2).all()


@pytest.mark.parametrize("subclass", [False, True], ids=["exchange table", "__dlpack__"])
def test_lazy_sources(torch, device, subclass):
    z = torch.randn(4, 3, dtype=torch.complex64, device=device, requires_grad=True)
    if subclass:
        z = z.as_subclass(type("Subclass", (torch.Tensor,), {}))
    with torch.no_grad():
        for lazy in z.mH, z.conj().imag:
            value = lazy.resolve_conj().resolve_neg()
            assert torch.equal(restride.permute(lazy, (0, 1)), value)
            assert torch.equal(restride.add(lazy, lazy, scale_b=2), value + 2 * value)
        assert torch.equal(restride.permute(z.mH, (1, 0), scale=2j, conj=True), 2j * z)


@pytest.mark.parametrize("conj", [False, True])
@pytest.mark.parametrize("scale", [1, -0.5, 2 + 1j])
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_gradients(torch, device, dtype, scale, conj):
    a = torch.randn(2, 3, 2, dtype=getattr(torch, dtype), device=device, requires_grad=True)
    b = torch.randn(3, 1, dtype=torch.float64, device=device, requires_grad=True)
    calls = [
        (lambda x: restride.permute(x, (-1, 0, 1), scale=scale, conj=conj), (a,)),
        (lambda x, y: restride.add(x, y, scale_a=scale, conj_a=conj), (a, b)),
        (lambda x, y: restride.add(x, y, scale_b=scale, conj_b=conj), (b, a)),
        (lambda x, y: restride.multiply(x, y, scale_a=scale, scale_b=3, conj_a=conj), (a, b)),
        (lambda x, y: restride.add(x, 2, scale_a=y[0, 0], scale_b=scale, conj_a=conj), (a, b)),
    ]
    for call, inputs in calls:
        assert torch.autograd.gradcheck(call, inputs, fast_mode=True, check_forward_ad=True)
        assert torch.autograd.gradgradcheck(call, inputs, fast_mode=True, check_fwd_over_rev=True)


def test_gradients_at_ties_and_nans(torch, device, verb):
    a = torch.tensor([1, 2, 3, torch.nan], device=device, requires_grad=True)
    b = torch.tensor([-1.0], device=device, requires_grad=True)
    results = getattr(restride, verb)(a, b, scale_b=-2), getattr(torch, verb)(a, -2 * b)
    grads = (torch.autograd.grad(result.sum(), (a, b)) for result in results)
    torch.testing.assert_close(*grads, equal_nan=True)


def run_a_batch(x):
    batch = restride.Batch()
    batch.fill(x[1:], 2)
    batch.run()


@pytest.mark.parametrize(
    "write",
    [
        lambda x: restride.copy(x, numpy.ones(3)),
        lambda x: restride.fill(x[1:], 2),
        lambda x: restride.permute(x.clone(), (0,), x),
        lambda x: restride.maximum(x, 2, x),
        lambda x: restride.add([x], [x], [x]),
        run_a_batch,
    ],
)
def test_autograd_sees_a_write_to_what_it_saved(torch, device, write):
    buffer = torch.ones(3, device=device)
    loss = (torch.ones(3, device=device, requires_grad=True) * buffer).sum()
    write(buffer)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_reading_and_failing_leave_the_version(torch):
    x = torch.ones(3)
    restride.copy([torch.ones(3)], restride.add(x, x))
    with pytest.raises(ValueError):
        restride.copy(x, torch.ones(4))
    assert x._version == 0


def test_inference_mode(torch):
    with torch.inference_mode():
        x = torch.ones(3)
        run_a_batch(restride.add(x, x, x).mul_(2))
    assert x.tolist() == [4, 2, 2]


def test_a_default_device_is_no_tracer(torch):
    with torch.device("cpu"):
        x = restride.copy(torch.zeros(3), numpy.ones(3))
        run_a_batch(x)
    assert x.tolist() == [1, 2, 2]


DTYPES = "bool uint8 int8 int32 int64 float16 bfloat16 float32 float64 complex64 complex128".split()  # noqa: SIM905


@pytest.mark.filterwarnings("ignore:ComplexHalf")
@pytest.mark.parametrize("default", ["float32", "float64"])
def test_a_new_tensor_has_pytorchs_dtype(torch, default, request):
    request.addfinalizer(lambda: torch.set_default_dtype(torch.float32))
    torch.set_default_dtype(getattr(torch, default))
    tensors = [torch.ones(s, dtype=getattr(torch, name)) for name in DTYPES for s in [(), (2,)]]
    scalars = [True, 3, 2.5, 2j, numpy.float64(2), numpy.int64(2)]
    for x, y in itertools.product(tensors, tensors + scalars):
        expected = torch.result_type(x, y)
        if expected != torch.complex32:
            assert restride.add(x, y).dtype == restride.add(y, x).dtype == expected, (x, y)
            if not numpy.ndim(y):
                assert restride.permute(x, range(x.ndim), scale=y).dtype == expected, (x, y)


def test_a_scalar_is_not_rounded_to_half(torch, device):
    x = torch.tensor([2.0**-10, 0, -(2.0**-3)], dtype=torch.float16, device=device)
    assert restride.multiply(x, 2.0**17).tolist() == [128, 0, -16384]
    assert restride.add(x, 2.0**16, scale_a=-(2.0**16))[0] == 2**16 - 64


@pytest.mark.parametrize("dynamic", [False, True])
def test_compile_with_gradients(torch, device, dynamic):
    def ours(x, bias):
        return restride.add(restride.permute(x.sin(), (2, 0, -2), scale=0.5), bias, scale_b=2) * 3

    compiled = torch.compile(ours, fullgraph=True, dynamic=dynamic, backend="aot_eager")
    x = torch.rand(4, 5, 6, device=device, requires_grad=True)
    bias = torch.rand(5, device=device, dtype=torch.float64, requires_grad=True)
    got, expected = compiled(x, bias), (0.5 * x.sin().permute(2, 0, 1) + 2 * bias) * 3
    torch.testing.assert_close(got, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(result.square().sum(), (x, bias)) for result in (got, expected))
    )


def test_compile_with_out(torch, device):
    def ours(z, out):
        restride.permute(z, (1, 0), out, scale=2j, conj=True)
        restride.add(out, out, out)

    z = torch.randn(4, 5, dtype=torch.complex64, device=device)
    out = torch.zeros(5, 4, dtype=torch.complex128, device=device)
    torch.compile(ours, fullgraph=True, backend="aot_eager")(z, out)
    assert torch.equal(out, (4j * z.mH).cdouble())


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_a_compiled_factor_may_change_at_every_step(torch, device, backend):
    def step(x, y, rate, count):
        turned = restride.permute(y, (1, 0))
        restride.add(x, turned, x, scale_a=count, scale_b=rate)
        restride.fill(y[0], rate)

    compiled = torch.compile(step, fullgraph=True, backend=backend)
    x, y = torch.rand(3, 4, device=device), torch.rand(4, 3, device=device)
    for count in range(2, 14):
        expected = count * x + y.T / count
        compiled(x, y, 1 / count, count)
        torch.testing.assert_close((x, y[0]), (expected, torch.full_like(y[0], 1 / count)))


def test_a_compiled_factor_of_zero_hides_nans(torch):
    def ours(x, y, rate):
        return restride.add(x, y, scale_b=rate)

    compiled = torch.compile(ours, fullgraph=True, backend="aot_eager")
    x, y = torch.rand(3), torch.full((3,), torch.nan)
    for rate in 0.5, 0.25, 0.0, torch.tensor(0.0):
        assert compiled(x, y, rate).isnan().all() if rate else torch.equal(compiled(x, y, rate), x)


def test_compiled_code_may_use_numpy_arrays_and_batches(torch):
    x, array, batch = torch.ones(3), numpy.zeros(3, "f4"), restride.Batch()
    batch.add(x, 1, x)

    def ours():
        x.mul_(2)
        batch.run()
        restride.copy(array, x)
        return x * 2

    assert torch.compile(ours, backend="aot_eager")().tolist() == [6] * 3
    assert array.tolist() == [3] * 3


def test_compile_as_the_first_call(torch, run_python):
    run_python("""
        import torch
        ours = lambda x: restride.add(restride.permute(x, (1, 0)), x.T)
        x = torch.rand(3, 4)
        assert torch.equal(torch.compile(ours, fullgraph=True, backend="aot_eager")(x), 2 * x.T)
    """)


def test_the_operators_keep_pytorchs_rules(torch, device):
    a = torch.rand(4, 5, device=device).T.requires_grad_()
    restride.permute(a, (1, 0))
    torch.library.opcheck(torch.ops.restride.permute, (a, [1, 0], 2.0, False, None))
    b = torch.ones(4, dtype=torch.int32, device=device)
    for operator in torch.ops.restride.add, torch.ops.restride.multiply:
        torch.library.opcheck(operator, (a, b, 1, 0.5, False, False, 0, 0, False, None))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_data_loader_worker(torch):
    images = torch.rand(4, 3, 400, 500)
    expected = restride.permute(images, (0, 2, 3, 1))
    loader = torch.utils.data.DataLoader(
        images,
        batch_size=None,
        collate_fn=lambda image: restride.permute(image, (1, 2, 0)),
        num_workers=1,
        multiprocessing_context="fork",
        timeout=60,
    )
    assert torch.equal(torch.stack(list(loader)), expected)
