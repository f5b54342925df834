"""Conversions, mixed adds, factors and fill, against NumPy."""

import itertools

import numpy as np
import pytest

import restride

DTYPES = [np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()]  # noqa: SIM905
PAIRS = list(itertools.product(DTYPES, repeat=2))

pytestmark = pytest.mark.filterwarnings("ignore:(overflow|invalid value):RuntimeWarning")


def values(dtype, seed=0, shape=(19, 37)):
    """Integers span their type."""
    rng = np.random.default_rng(seed)
    dtype = np.dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        wide = rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)
        return wide >> rng.integers(0, limits.bits, shape, dtype)
    real, imag = rng.uniform(-120, 120, (2, *shape)) * (rng.random(shape) > 0.1)
    return {"b": real > 0, "f": real, "c": real + 1j * imag}[dtype.kind].astype(dtype)


def assert_same(got, expected, note=""):
    np.testing.assert_array_equal(got, expected, strict=True, err_msg=note)


def test_every_pair_converts_as_astype(library):
    for to, start in PAIRS:
        src = values(start)
        out = library.array(np.zeros(src.shape[::-1], to))
        if start.kind == "c" and to.kind != "c":
            with pytest.raises(TypeError, match="complex"):
                restride.permute(library.array(src), (1, 0), out)
            continue
        if start.kind == "f" and to.kind == "u":
            src = abs(src)  # NumPy leaves the rest undefined.
        restride.permute(library.array(src), (1, 0), out)
        assert_same(library.numpy(out), src.T.astype(to), f"{start} to {to}")


def test_a_float_out_of_range_saturates():
    src = np.array([-1e9, -1.5, np.nan, 255.9, np.inf])
    assert restride.copy(np.empty(5, "u1"), src).tolist() == [0, 0, 0, 255, 255]


def test_every_pair_adds_as_numpy(library):
    for left, right in PAIRS:
        a, b = values(left, 1), values(right, 2)
        total = restride.add(library.array(a), library.array(b))
        assert_same(library.numpy(total), a + b, f"{left} + {right}")


def test_a_mixed_add_in_place(library):
    a, b = values("f8", 1), values("f4", 2)
    array = library.array(a)
    restride.add(array, library.array(b), out=array)
    assert_same(library.numpy(array), a + b)


@pytest.mark.parametrize(
    ("dtype", "scale", "result"),
    [
        ("f4", 0.3, "f4"),
        ("f2", -2, "f2"),
        ("f8", np.float32(0.5), "f8"),
        ("i2", np.int64(-3), "i2"),
        ("?", 3, "i8"),
        ("u1", 1 / 255, "f8"),
        ("u1", 1.0, "f8"),
        ("f4", 2j, "c8"),
        ("i1", 2j, "c16"),
        ("c16", 0.3, "c16"),
    ],
)
def test_a_factor_gives_numpys_type(library, dtype, scale, result):
    a, b = values(dtype, 1), values(dtype, 2)
    factor = np.array(scale).astype(result)
    left, right = factor * a.astype(result), factor * b.astype(result)
    got = restride.permute(library.array(a), (1, 0), scale=scale)
    assert_same(library.numpy(got), left.T)
    got = restride.add(library.array(a), library.array(b), scale_a=scale, scale_b=scale)
    assert_same(library.numpy(got), left + right)


def test_conjugation_comes_before_the_factor(library):
    z, w = values("c16", 1), values("c16", 2)
    x, y, out = library.array(z), library.array(w), library.array(np.zeros_like(z))
    assert_same(library.numpy(restride.copy(out, x, scale=2j, conj=True)), 2j * z.conj())
    assert_same(library.numpy(restride.permute(x, (1, 0), conj=True)), z.T.conj())
    assert_same(library.numpy(restride.add(x, y, conj_a=True, scale_b=-1)), z.conj() - w)
    assert_same(library.numpy(restride.add(x, y, conj_b=True, scale_a=3)), 3 * z + w.conj())


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        *[(dtype, 7) for dtype in DTYPES],
        ("?", np.True_),
        ("i1", -128),
        ("i4", -2.7),
        ("i8", -(2**63)),
        ("i8", 2**53 + 1),
        ("u8", 2**64 - 1),
        ("f2", np.float32(0.1)),
        ("f8", 2**70),
        ("c8", 1 - 2j),
    ],
)
def test_fill_writes_only_its_output(library, dtype, value):
    expected = np.zeros((9, 40), dtype)
    frame = library.array(expected)
    window = frame[1:-1, 1::3]
    assert restride.fill(window, value) is window
    expected[1:-1, 1::3] = value
    assert_same(library.numpy(frame), expected)
