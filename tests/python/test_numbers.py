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


def test_every_pair_gives_its_librarys_result(library, verb):
    for left, right in PAIRS:
        a, b = values(left, 1), values(right, 2)
        x, y = library.array(a), library.array(b)
        got, expected = library.numpy(getattr(restride, verb)(x, y)), getattr(np, verb)(a, b)
        if library.name.startswith("torch") and (left.kind in "fc") != (right.kind in "fc"):
            expected = expected.astype(left if left.kind in "fc" else right)
        assert got.dtype == expected.dtype
        if verb == "multiply" and got.dtype.kind == "c":  # NumPy may fuse these.
            np.testing.assert_allclose(got, expected, rtol=1e-6)
        else:
            assert_same(got, expected, f"{left} and {right}")


def test_a_nan_is_both_least_and_greatest(library):
    a, b = library.array(np.array([np.nan, 1, 2])), library.array(np.array([1, np.nan, 3]))
    assert_same(library.numpy(restride.minimum(a, b)), np.array([np.nan, np.nan, 2]))
    assert_same(library.numpy(restride.maximum(a, 1.5)), np.array([np.nan, 1.5, 2]))


def test_an_input_whose_factor_is_zero_is_not_read(library):
    x = library.array(np.arange(5.0))
    for listed in lambda y: y, lambda y: [y]:
        y = library.array(np.full(5, np.nan))
        restride.add(x, y, listed(y), scale_a=2.0, scale_b=0.0)
        restride.add(y, np.nan, listed(y), scale_b=0)
        assert library.numpy(y).tolist() == [0, 2, 4, 6, 8]


@pytest.mark.parametrize("weight", [0.999, 1.0, 1.001])
def test_a_factor_of_one_is_like_its_neighbours(library, weight):
    x = library.array(np.full(3, 200, "u1"))
    for listed in lambda y: y, lambda y: [y]:
        out = library.array(np.zeros(3, "f4"))
        restride.add(x, x, listed(out), scale_b=weight)
        np.testing.assert_allclose(library.numpy(out), 200 + 200 * weight, rtol=1e-6)


SCALARS = [True, 3, 2.5, 1 + 2j, np.True_, np.int8(3), np.int64(2), np.float32(0.5), np.float64(2)]


@pytest.mark.skipif(np.__version__ < "2", reason="NumPy 1 types a scalar by its value")
@pytest.mark.parametrize("scalar", [*SCALARS, np.array(3, "u2")], ids=repr)
def test_scalars_count_as_in_numpy(verb, scalar):
    ours, theirs = getattr(restride, verb), getattr(np, verb)
    for dtype in "?", "u1", "i4", "f2", "f4", "c8":
        x = np.array([0, 1, 2, 200]).astype(dtype)
        assert_same(ours(x, scalar), theirs(x, scalar))
        assert_same(ours(scalar, x), theirs(scalar, x))
        assert_same(restride.permute(x, (0,), scale=scalar), scalar * x)


def test_scalars_take_keywords_and_outputs(library):
    x, out = library.array(np.arange(3.0)), library.array(np.zeros(3, "c16"))
    assert library.numpy(restride.add(x, 2j, scale_b=3, conj_b=True)).tolist() == [
        k - 6j for k in range(3)
    ]
    assert library.numpy(restride.multiply(2, 3.5, out)).tolist() == [7] * 3
    assert library.numpy(restride.copy(x, np.float32(1.5), scale=2)).tolist() == [3] * 3
    assert library.numpy(restride.add(x, x, scale_b=x[0])).tolist() == [12] * 3


@pytest.mark.parametrize("scalar", [0.1, -3, 0.0, np.inf])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_a_product_with_a_scalar_has_numpys_bits(dtype, scalar):
    x = values(dtype).T
    x[0, 0] = np.nan
    got = restride.multiply(x, scalar)
    assert_same(got, x * scalar)
    assert got.strides == x.strides


def test_a_scalar_that_is_no_number_is_copied():
    when = np.datetime64(77, "s")
    assert (restride.copy(np.zeros(3, "M8[s]"), when) == when).all()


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
        ("i2", -3, "i2"),
        ("?", 3, "i8"),
        ("u1", 1 / 255, "f8"),
        ("u1", 1.0, "f8"),
        ("f4", 2j, "c8"),
        ("i1", 2j, "c16"),
        ("c16", 0.3, "c16"),
    ],
)
def test_a_factor_gives_its_librarys_type(library, dtype, scale, result):
    a, b = values(dtype, 1), values(dtype, 2)
    if library.name.startswith("torch") and np.dtype(dtype).kind in "iu":
        result = {"f8": "f4", "c16": "c8"}.get(result, result)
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
