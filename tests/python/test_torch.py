"""What PyTorch keeps beside a tensor's memory, autograd, torch.compile and DataLoader."""

import pytest

import restride


@pytest.fixture(params=["cpu", "cuda"])
def device(request, torch):
    if request.param == "cuda":
        request.getfixturevalue("gpu_torch")
    torch.manual_seed(0)
    return request.param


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
    for check in torch.autograd.gradcheck, torch.autograd.gradgradcheck:
        for call, inputs in [
            (lambda x: restride.permute(x, (-1, 0, 1), scale=scale, conj=conj), (a,)),
            (lambda x, y: restride.add(x, y, scale_a=scale, conj_a=conj), (a, b)),
            (lambda x, y: restride.add(x, y, scale_b=scale, conj_b=conj), (b, a)),
        ]:
            assert check(call, inputs, fast_mode=True)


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
    torch.library.opcheck(torch.ops.restride.add, (a, b, 1, 0.5, False, False, 0, 0, False, None))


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
