"""Results, against NumPy."""

import itertools

import numpy as np
import pytest

import restride

ADD_DTYPES = ["float16", "float32", "float64", "int32", "int64", "complex64", "complex128"]
COPY_DTYPES = ["bool", "uint8", "int8", "int16", *ADD_DTYPES]


def values(shape, dtype, seed=0):
    rng = np.random.default_rng(seed)
    numbers = rng.uniform(0, 100, shape)
    if dtype == "bool":
        numbers = numbers > 50
    elif np.dtype(dtype).kind == "c":
        numbers = numbers + 1j * rng.uniform(-100, 100, shape)
    return np.asarray(numbers).astype(dtype)


def assert_same(library, got, expected):
    np.testing.assert_array_equal(library.numpy(got), expected, strict=True)


@pytest.mark.parametrize("gather", [False, True])
@pytest.mark.parametrize("dtype", ADD_DTYPES)
def test_add_returns_the_callers_kind_of_array(library, dtype, gather):
    a, b = values((37, 129), dtype, 1), values((37, 129), dtype, 2)
    left = library.array(a)
    total = restride.add(left, library.array(b), gather=gather)
    assert type(total) is type(left)
    assert_same(library, total, a + b)


@pytest.mark.parametrize("n", [256, 512, 1024, 2048])
def test_add_of_half_squares(library, n):
    a, b = values((n, n), "float16", 1), values((n, n), "float16", 2)
    assert_same(library, restride.add(library.array(a), library.array(b)), a + b)


@pytest.mark.parametrize("gather", [False, True])
@pytest.mark.parametrize(("blocks", "threads"), [(1, 32), (7, 96), (4096, 256), (0, 1024), (3, 0)])
def test_add_with_a_launch_shape(library, blocks, threads, gather):
    a, b = values(10_007, "float32", 1), values(10_007, "float32", 2)
    total = restride.add(
        library.array(a), library.array(b), blocks=blocks, threads=threads, gather=gather
    )
    assert_same(library, total, a + b)


def test_add_of_mixed_layouts_writes_only_its_output(library):
    a, b = values((40, 70), "float32", 1), values((70, 81), "float32", 2)
    frame = library.array(np.zeros((42, 72), "float32"))
    out = frame[1:-1, 1:-1]
    right = library.transpose(library.array(b)[:, 1::2], (1, 0))
    assert restride.add(library.array(a), right, out) is out
    assert_same(library, frame, np.pad(a + b[:, 1::2].T, 1))


def test_add_in_place(library):
    a = values(1000, "float64")
    array = library.array(a)
    restride.add(array, array, out=array)
    assert_same(library, array, a + a)


def test_add_of_unsigned_integers_wraps():
    a = np.array([2**32 - 1, 2**31], "uint32")
    np.testing.assert_array_equal(restride.add(a, a), a + a, strict=True)


def test_inputs_may_be_broadcast_and_read_only():
    rows = np.broadcast_to(values(50, "float32", 1), (30, 50))
    b = values((30, 50), "float32", 2)
    np.testing.assert_array_equal(restride.add(rows, b), rows + b)


@pytest.mark.parametrize("dtype", COPY_DTYPES)
def test_every_permutation_of_three_axes(library, dtype):
    src = values((5, 33, 66), dtype)
    for axes in itertools.permutations(range(3)):
        assert_same(library, restride.permute(library.array(src), axes), src.transpose(axes))


@pytest.mark.parametrize("seed", range(24))
def test_random_strided_permutes(library, seed):
    rng = np.random.default_rng(seed)
    rank = 1 + seed % 8
    src = values(rng.integers(2, 2 + int(20_000 ** (1 / rank)), rank), rng.choice(COPY_DTYPES))
    window = tuple(slice(int(rng.integers(2)), None, int(rng.integers(1, 3))) for _ in range(rank))
    axes = rng.permutation(rank)
    got = restride.permute(library.array(src)[window], axes)
    assert_same(library, got, src[window].transpose(axes))


def test_permute_takes_negative_axes_and_gives_c_order():
    src = np.asfortranarray(values((4, 5, 6), "int32"))
    got = restride.permute(src, (-1, 0, -2))
    assert got.flags.c_contiguous
    np.testing.assert_array_equal(got, src.transpose(2, 0, 1))


def test_permute_into_out(library):
    src = values((17, 65), "float32")
    out = library.array(np.zeros((65, 17), "float32"))
    assert restride.permute(library.array(src), (1, 0), out=out) is out
    assert_same(library, out, src.T)


@pytest.mark.parametrize("shape", [(), (0,), (0, 3), (1, 1)])
def test_degenerate_shapes(library, shape):
    a = values(shape, "float32")
    array = library.array(a)
    assert_same(library, restride.add(array, array), np.asarray(a + a))
    assert_same(library, restride.permute(array, range(len(shape))[::-1]), a.T)


def test_a_reversed_axis_of_one_element_is_no_obstacle():
    src = values((1, 9), "float32")[::-1]
    np.testing.assert_array_equal(restride.copy(np.empty((1, 9), "float32"), src), src)


def test_copy_keeps_every_bit(library):
    bits = np.random.default_rng(0).integers(0, 2**32, (70, 90), "uint32")
    bits[0, :3] = [0x7FA00001, 0x80000000, 0x00000001]
    dst = library.transpose(library.array(np.zeros((90, 70), "float32")), (1, 0))
    assert restride.copy(dst, library.array(bits.view("float32"))) is dst
    np.testing.assert_array_equal(library.numpy(dst).view("uint32"), bits)


@pytest.mark.parametrize(
    ("to", "start"), list(itertools.permutations(["float16", "float32", "float64"], 2))
)
def test_copy_converts_floating_point(library, to, start):
    src = values((45, 67), start)
    dst = library.transpose(library.array(np.zeros((67, 45), to)), (1, 0))
    assert_same(library, restride.copy(dst, library.array(src)), src.astype(to))


def test_copy_to_and_from_numpy(library):
    src = values((33, 20, 7), "float64")
    there = library.array(np.zeros((7, 33, 20)))
    restride.permute(src, (2, 0, 1), out=there)
    back = restride.permute(there, (1, 2, 0), out=np.zeros_like(src, order="F"))
    np.testing.assert_array_equal(back, src)


def test_halo_exchange_within_one_array(library):
    grid = values((12, 10, 14), "float32")
    array = library.array(grid)
    restride.copy(array[:, -1], array[:, 1])
    grid[:, -1] = grid[:, 1]
    assert_same(library, array, grid)
