"""Lists of arrays, and batches that run many times."""

import gc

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
