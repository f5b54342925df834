"""Each function gives what PyTorch's own operators give, under each tracer and transform."""

import pytest

import restride

torch = pytest.importorskip("torch")
forward_ad = torch.autograd.forward_ad
pytestmark = pytest.mark.filterwarnings("ignore:.*(deprecated|performance drop)")


def our_writes(x, y):
    out = x * 2
    restride.copy(out[1:], y[None, :1], scale=3)
    restride.fill(out[:, 0], 7)
    restride.add(out, y, out)
    restride.permute(x[:2, :2], (1, 0), out[:2, 2:])
    return out


def their_writes(x, y):
    out = x * 2
    out[1:] = 3 * y[:1]
    out[:, 0] = 7
    out += y
    out[:2, 2:] = x[:2, :2].T
    return out


def our_lists(x, y):
    outs = [x * 0, y * 0]
    restride.copy(outs, [y, x])
    restride.multiply(outs, [2, y], outs)
    return torch.cat(outs)


CASES = {
    "permute": (
        lambda x, y: restride.permute(x, (-1, 0), scale=2) * y.T,
        lambda x, y: 2 * x.T * y.T,
    ),
    "add": (lambda x, y: restride.add(x, y[0], scale_b=-0.5), lambda x, y: x - 0.5 * y[0]),
    "other verbs": (
        lambda x, y: restride.multiply(restride.minimum(x, y), restride.maximum(x, y, scale_b=2)),
        lambda x, y: torch.minimum(x, y) * torch.maximum(x, 2 * y),
    ),
    "scalars": (
        lambda x, y: restride.add(restride.minimum(0.5, x), 1.0, scale_a=y[0, 0]),
        lambda x, y: x.clamp(max=0.5) * y[0, 0] + 1,
    ),
    "writes": (our_writes, their_writes),
    "lists": (our_lists, lambda x, y: torch.cat([2 * y, x * y])),
}


def backward(function, *inputs):
    leaves = [x.clone().requires_grad_() for x in inputs]
    return torch.autograd.grad(function(*leaves).square().sum(), leaves)


def forward(function, x, y):
    with forward_ad.dual_level():
        return tuple(forward_ad.unpack_dual(function(forward_ad.make_dual(x, y.cos()), y)))


def replayed(record):
    """Records on other values than it is run on."""
    return lambda function, *inputs: record(function, *map(torch.rand_like, inputs))(*inputs)


def make_fx(**options):
    from torch.fx.experimental import proxy_tensor

    return lambda function, *inputs: proxy_tensor.make_fx(function, **options)(*inputs)


def export(strict):
    def record(function, *inputs):
        module = type("Module", (torch.nn.Module,), {"forward": lambda _, x, y: function(x, y)})
        return torch.export.export(module(), inputs, strict=strict).module()

    return record


def compiled(function):
    torch.compiler.reset()
    return torch.compile(function, fullgraph=True, backend="aot_eager")


def jvp(function, x, y):
    return torch.func.jvp(function, (x, y), (y.cos(), x.sin()))


TRANSFORMS = {
    "none": lambda f, x, y: f(x, y),
    "backward": backward,
    "forward": forward,
    "grad": lambda f, x, y: torch.func.grad(lambda *xs: f(*xs).square().sum(), (0, 1))(x, y),
    "jvp": jvp,
    "vmap": lambda f, x, y: torch.vmap(f)(torch.stack([x, y]), torch.stack([y, x])),
    "functionalize": lambda f, x, y: torch.func.functionalize(f)(x, y),
    "jit.trace": replayed(lambda f, *inputs: torch.jit.trace(f, inputs)),
    "make_fx": replayed(make_fx()),
    "make_fx before dispatch": replayed(make_fx(pre_dispatch=True)),
    "make_fx of symbols": replayed(make_fx(tracing_mode="symbolic")),
    "jvp of make_fx": lambda f, x, y: jvp(make_fx()(f, x, y), x, y),
    "export": replayed(export(strict=False)),
    "strict export": replayed(export(strict=True)),
    "compile": lambda f, x, y: compiled(f)(x, y),
    "backward of compile": lambda f, x, y: backward(compiled(f), x, y),
    "compile of jvp": lambda f, x, y: compiled(lambda x, y: jvp(f, x, y))(x, y),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("transform", TRANSFORMS)
def test_as_pytorchs_operators(device, transform, case):
    x, y = torch.rand(3, 4, device=device), torch.rand(3, 4, device=device)
    ours, theirs = CASES[case]
    torch.testing.assert_close(*(TRANSFORMS[transform](f, x, y) for f in (ours, theirs)))


@pytest.mark.parametrize("transform", ["forward", "grad", "jit.trace", "make_fx", "export"])
def test_a_batch_is_never_left_out_silently(transform):
    x = torch.ones(3, 4)
    batch = restride.Batch()
    batch.fill(x, 2)
    with pytest.raises(RuntimeError, match="can't follow a Batch"):
        TRANSFORMS[transform](lambda a, b: batch.run() or a + x, x.clone(), x.clone())


def test_mistakes_are_refused_under_autograd_too():
    x, out = torch.ones(1, 3, requires_grad=True), torch.zeros(3, 3)
    with pytest.raises(ValueError, match="shape"):
        restride.permute(x, (1, 0), out)
    with pytest.raises(ValueError, match="permutation"):
        restride.permute(x, (1, 1))
    for scale in 1j, torch.tensor(1j):
        with pytest.raises(TypeError, match="complex"):
            restride.copy(out, x, scale=scale)
    with pytest.raises(RuntimeError, match="leaf"):
        restride.fill(x, 0)
    assert not out.any()
