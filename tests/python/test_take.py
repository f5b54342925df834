"""take and put, against NumPy's and PyTorch's own."""

import numpy as np
import pytest

import restride


@pytest.mark.parametrize("index_type", ["int32", "int64"])
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_both_agree_with_numpy(axis, index_type):
    x = np.asfortranarray(np.arange(210.0).reshape(5, 6, 7))[::-1]
    indices = np.array([3, -1, 0, 3, -4], index_type)
    np.testing.assert_array_equal(restride.take(x, indices, axis), np.take(x, indices, axis))
    out = np.empty_like(np.take(x, indices[:3], axis), np.float32)
    assert restride.take(x, indices[:3], axis, out) is out
    expected = np.zeros_like(x)
    np.moveaxis(expected, axis, 0)[indices[:3]] = np.moveaxis(out, axis, 0)
    np.testing.assert_array_equal(restride.put(np.zeros_like(x), indices[:3], out, axis), expected)


def test_both_work_in_each_library_and_device(library):
    x = np.arange(3500.0).reshape(500, 7)
    indices = np.array([499, -500, 17, -2])
    there = library.array(indices)
    rows = restride.take(library.array(x), there, 0)
    np.testing.assert_array_equal(library.numpy(rows), x[indices])
    expected = np.zeros_like(x)
    expected[indices] = x[indices]
    for unique in (False, True):
        put = restride.put(library.array(np.zeros_like(x)), there, rows, 0, unique=unique)
        np.testing.assert_array_equal(library.numpy(put), expected)


def test_put_broadcasts_and_lists_may_be_empty():
    x = restride.put(np.zeros((3, 2)), np.array([2, 0]), np.array([1, 2]), 0, unique=True)
    assert x.tolist() == [[1, 2], [0, 0], [1, 2]]
    assert restride.take(x, np.array([], int), 0).shape == (0, 2)


def test_mistakes_write_nothing():
    x = np.zeros(4)
    for indices, error, words in [
        (np.array([0, 4]), IndexError, r"index 4 .* \[-4, 4\)"),
        (np.array([0, -5]), IndexError, "index -5"),
        (np.array([3, -1]), ValueError, "index 3 twice"),
        (np.array([0.0, 1.0]), TypeError, "integers"),
        (np.array([[0, 1]]), ValueError, "rank 1"),
        (1, TypeError, "array"),
    ]:
        with pytest.raises(error, match=words):
            restride.put(x, indices, np.ones(2), 0)
    assert not x.any()


def test_autograd_follows_both():
    torch = pytest.importorskip("torch")
    x = torch.arange(4.0, requires_grad=True)
    assert restride.take(x.detach(), torch.tensor([-1, 1]), 0).tolist() == [3, 1]
    found = restride.take(x, torch.tensor([-1, 1, 3]), 0)
    y = restride.put(torch.zeros(5), torch.tensor([-1, 0, 2]), found, 0)
    assert y.tolist() == [1, 0, 3, 0, 3]
    (y * torch.arange(1.0, 6.0)).sum().backward()
    assert x.grad.tolist() == [0, 1, 0, 8]
