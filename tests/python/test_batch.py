"""Lists of arrays, and batches that run many times."""

import gc
import weakref

import numpy as np
import pytest

import restride


def test_lists_of_any_shapes_and_types(library):
    rng = np.random.default_rng(1)
    images = [rng.integers(0, 256, (n, 2 * n + 1, 3), dtype=np.uint8) for n in (1, 7, 90)]
    sources = [library.transpose(library.array(image), (2, 0, 1)) for image in images]
    planes = [library.array(np.zeros(tuple(x.shape), np.float32)) for x in sources]
    assert restride.copy(planes, sources, scale=2) is planes
    one = library.array(np.ones(1, np.float32))
    assert restride.add(planes, one, out=planes, scale_b=-3) is planes
    for image, plane in zip(images, planes, strict=True):
        np.testing.assert_array_equal(library.numpy(plane), 2.0 * image.transpose(2, 0, 1) - 3)


def test_a_batch_runs_again_on_new_values_and_keeps_its_arrays(library):
    u = library.array(np.arange(24.0).reshape(6, 4))
    sums = library.array(np.zeros(4))
    batch = restride.Batch()
    batch.copy([u[0], u[5]], [u[4], u[1]])
    batch.add(sums, u[2], out=sums)
    batch.add(sums, library.array(np.full(4, 100.0)), out=sums)
    assert len(batch) == 4
    gc.collect()
    spoilers = [library.array(np.full(4, -1.0)) for _ in range(20)]
    batch.run()
    restride.fill(u[4], 9)
    batch.run()
    np.testing.assert_array_equal(library.numpy(u[0]), [9, 9, 9, 9])
    np.testing.assert_array_equal(library.numpy(u[5]), [4, 5, 6, 7])
    np.testing.assert_array_equal(library.numpy(sums), [216, 218, 220, 222])
    assert all(library.numpy(x)[0] == -1 for x in spoilers)


def test_mistakes_write_nothing(library):
    x = library.array(np.arange(6.0))
    with pytest.raises(ValueError, match="entries 0 and 1"):
        restride.copy([x[0:2], x[2:4]], [x[2:4], x[4:6]])
    with pytest.raises(ValueError, match="1 inputs were given for 2 outputs"):
        restride.copy([x[0:2], x[2:4]], [x[4:6]])
    with pytest.raises(ValueError, match="broadcast"):
        restride.copy([x[0:1], x[1:3]], [x[5:6], x[3:6]])
    with pytest.raises(TypeError, match="list"):
        restride.copy(x[0:2], [x[4:6]])
    np.testing.assert_array_equal(library.numpy(x), np.arange(6.0))
    assert restride.copy([], []) == []


def test_a_batch_may_outlive_kokkos_and_run_in_a_forked_child(run_python):
    run_python("""
        a, b = numpy.zeros(50_000), numpy.ones(50_000)
        batch = restride.Batch()
        batch.add(a, b, out=a)
        batch.run()
        if os.fork() == 0:
            batch.run()
            os._exit(int(a[-1] != 2))
        assert os.wait()[1] == 0
    """)


def test_a_graph_captures_a_batch_that_has_run(gpu_torch):
    torch = gpu_torch
    sums = [torch.zeros(n, device="cuda") for n in (3, 5000)]
    batch = restride.Batch()
    batch.add(sums, torch.ones(1, device="cuda"), out=sums)
    batch.run()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        batch.run()
    graph.replay()
    graph.replay()
    assert all((x == 3).all() for x in sums)


def test_a_batch_is_on_one_device(gpu_torch):
    on_gpu = gpu_torch.zeros(3, device="cuda")
    with pytest.raises(ValueError, match="can't reach entry 0"):
        restride.copy([on_gpu], [np.ones(3, np.float32)])


def test_lists_between_pinned_memory_and_the_gpu(gpu_torch):
    torch = gpu_torch
    pinned = [torch.rand(n, 7).pin_memory() for n in (3, 500)]
    there = restride.copy([torch.empty_like(x, device="cuda") for x in pinned], pinned)
    back = restride.copy([torch.zeros_like(x).pin_memory() for x in pinned], there)
    assert all(map(torch.equal, back, pinned))


def test_every_verb_takes_lists_and_scalars(library, verb):
    starts = [np.arange(n, dtype="f4") for n in (4, 300)]
    arrays = [library.array(x) for x in starts]
    getattr(restride, verb)(arrays, [2, 3.5], arrays, scale_a=2)
    batch = restride.Batch()
    getattr(batch, verb)(arrays, 5, arrays)
    batch.run()
    theirs = getattr(np, verb)
    for array, start, scalar in zip(arrays, starts, [2, 3.5], strict=True):
        np.testing.assert_array_equal(library.numpy(array), theirs(theirs(2 * start, scalar), 5))


def test_lists_and_batches_fill(library):
    x = library.array(np.zeros(4, "i2"))
    restride.fill([x[:1], x[1:2]], [1, 2])
    batch = restride.Batch()
    batch.fill(x[3:], -4)
    batch.run()
    assert library.numpy(x).tolist() == [1, 2, 0, -4]


def test_a_method_that_raises_lists_nothing(library):
    rows, one, wrong = (library.array(np.ones(shape)) for shape in [(2, 3), 3, 4])
    batch, outs = restride.Batch(), [rows[0], rows[1]]
    with pytest.raises(ValueError, match=r"broadcast.*entry 1"):
        batch.add(outs, [one, wrong], outs)
    with pytest.raises(TypeError, match=r"complex.*entry 1"):
        batch.add(outs, [one, 1j], outs)
    with pytest.raises(TypeError, match="item"):
        batch.add(outs, one, outs, scale_b=one[0].reshape(())[...])
    assert len(batch) == 0
    batch.add(outs, [one, one], outs)
    batch.run()
    assert (library.numpy(rows) == 2).all()


def test_numpy_cannot_resize_what_a_batch_lists():
    x = np.zeros(4)
    batch = restride.Batch()
    batch.fill(x[1:], 1)
    with pytest.raises(ValueError, match="resize"):
        x.resize(10_000, refcheck=False)


@pytest.mark.parametrize("as_view", [False, True])
@pytest.mark.parametrize(
    "move",
    [
        lambda x: x.resize_(100_000),
        lambda x: x.untyped_storage().resize_(0),
        lambda x: x.set_(x.clone()),
        lambda x: setattr(x, "data", x.double()),
    ],
    ids=["grown", "freed", "set_", "data"],
)
def test_a_batch_sees_that_a_tensor_has_moved(torch, device, move, as_view):
    x, out = torch.ones(4, device=device), torch.zeros(4, device=device)
    batch = restride.Batch()
    batch.copy(out, x[:] if as_view else x)
    move(x)
    with pytest.raises(RuntimeError, match="resized or given other memory"):
        batch.run()
    assert not out.any()


def test_a_batch_loses_no_gradient_that_came_later(torch):
    x, out = torch.ones(4), torch.zeros(4)
    batch = restride.Batch()
    batch.copy(out, x)
    x.mul_(torch.ones(4, requires_grad=True))
    with pytest.raises(ValueError, match="require grad"):
        batch.run()
    with torch.no_grad():
        batch.run()
    assert out.all()


def test_parameters_follow_swapped_arrays(library):
    u, v, total = (library.array(np.array(x)) for x in ([1.0, 2, 3], [10.0, 20, 30], [0.0]))
    batch = restride.Batch(parameters=[u, v])
    batch.add(v[1:], 1, out=u[:2])
    batch.add(total, v[2:], out=total)
    batch.run(u, v)
    batch.run(v, u)
    assert [library.numpy(x).tolist() for x in (u, v, total)] == [[21, 31, 3], [32, 4, 30], [33]]


def test_unfit_arguments_write_nothing(library):
    u, v = library.array(np.zeros(4)), library.array(np.ones(4))
    batch = restride.Batch(parameters=[u, v])
    batch.copy(u[1:], v[:3])
    for arguments in (u,), (u, v[:3]), (u, u), (u, library.array(np.ones(8))[::2]):
        with pytest.raises(ValueError, match="argument"):
            batch.run(*arguments)
    for unfit in 1.0, library.array(np.ones(4, "i8")):
        with pytest.raises((TypeError, ValueError), match="argument"):
            batch.run(u, unfit)
    assert not library.numpy(u).any()


def test_a_batch_lets_its_first_parameters_go(library):
    u, w = library.array(np.zeros(4)), library.array(np.zeros(4))
    batch, alive = restride.Batch(parameters=[u]), weakref.ref(u)
    batch.fill(u[1:3], 5)
    del u
    assert alive() is None
    batch.run(w)
    assert library.numpy(w).tolist() == [0, 5, 5, 0]
    with pytest.raises(ValueError, match="parameter is gone"):
        batch.fill(library.array(np.zeros(4)), 1)


def test_autograd_sees_the_arguments(torch, device):
    u, v, x, y = (torch.ones(3, device=device) for _ in range(4))
    batch = restride.Batch(parameters=[u, v])
    batch.copy(u, v)
    batch.run(x, y)
    assert [t._version for t in (u, v, x, y)] == [0, 0, 1, 0]
    with pytest.raises(ValueError, match="detach"):
        batch.run(x, y.requires_grad_())
