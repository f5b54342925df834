"""Any shape, stride, alignment and element."""

import numpy as np
import pytest

import restride


def count(shape, dtype="f4"):
    return np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype)


def assert_same(got, expected):
    np.testing.assert_array_equal(got, expected, strict=True)


@pytest.fixture(params=["numpy", "cupy"])
def xp(request):
    """The libraries whose strides can be negative, and count bytes."""
    return np if request.param == "numpy" else request.getfixturevalue("cupy")


def on_host(array):
    return array if isinstance(array, np.ndarray) else array.get()


@pytest.mark.parametrize(
    ("left", "right"),
    [((5, 7), (7,)), ((7,), (5, 7)), ((5, 1), (3, 1, 7)), ((), (4,)), ((0, 1), (1, 3))],
)
def test_broadcasting(library, left, right):
    a, b = count(left), count(right) * np.float32(100)
    assert_same(library.numpy(restride.add(library.array(a), library.array(b))), a + b)
    out = library.array(np.zeros((2, *(a + b).shape), "f4"))
    restride.add(library.array(a), library.array(b), out)
    assert_same(library.numpy(out), np.stack([a + b] * 2))
    assert_same(library.numpy(restride.copy(out, library.array(a))), np.broadcast_to(a, out.shape))


def test_copy_drops_leading_ones():
    assert_same(restride.copy(np.empty((2, 3), "f4"), count((1, 1, 2, 3))), count((2, 3)))


@pytest.mark.parametrize("dtype", ["u1", "f2", "u4", "f8", "c16"])
def test_reversed_axes(xp, dtype):
    src = count((4, 5, 3), dtype)
    array = xp.array(src)
    got = restride.permute(array[..., ::-1], (-1, 0, 1))
    assert_same(on_host(got), src[..., ::-1].transpose(2, 0, 1))
    out = xp.zeros_like(array)
    restride.add(array[:, ::-1], array, out[::-1])
    assert_same(on_host(out), (src[:, ::-1] + src)[::-1])


def test_a_negative_stride_that_comes_as_a_huge_one():
    import ctypes

    src = count((3, 4), "u4")

    class Huge:
        def __dlpack_device__(self):
            return 1, 0

        def __dlpack__(self, stream=None):
            capsule = src[:, ::-1].__dlpack__()
            pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
            tensor = pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
            strides = ctypes.POINTER(ctypes.c_int64).from_address(tensor + 32)
            assert strides[1] == -1
            strides[1] = 2**62 - 1
            return capsule

    assert_same(restride.permute(Huge(), (1, 0), np.empty((4, 3), "u4")), src[:, ::-1].T)


@pytest.mark.parametrize(
    ("shape", "axes"),
    [
        ((1, 2, 3, 2, 2, 14, 2, 2, 14), (0, 3, 6, 4, 7, 2, 1, 5, 8)),
        ((2, 1) * 16, np.random.default_rng(0).permutation(32)),
    ],
)
def test_high_ranks(library, shape, axes):
    src = count(shape)
    assert_same(library.numpy(restride.permute(library.array(src), axes)), src.transpose(axes))


def test_unaligned_data():
    src = np.zeros(26, "u1")[2:].view("f4").reshape(2, 3)
    src[...] = count((2, 3))
    assert_same(restride.copy(np.empty((2, 3), "f2"), src), src.astype("f2"))
    assert_same(restride.add(src, src, src), 2 * count((2, 3)))
    assert (restride.fill(src, 3) == 3).all()


def test_strides_that_are_no_multiple_of_the_element(xp):
    src = count((2, 7))
    got = restride.permute(xp.array(src)[:, :6].view("c8"), (1, 0))
    assert_same(on_host(got), src[:, :6].view("c8").T)


def test_one_field_of_records():
    records = np.ones((4, 6), "f4,u1")
    restride.add(records["f0"], count((4, 6)), records["f0"])
    assert_same(records["f0"], count((4, 6)) + 1)
    assert (records["f1"] == 1).all()


@pytest.mark.parametrize(
    "dtype",
    ["f4,u1", "(5,)f8,i2", np.dtype("u1,f8", align=True), "g", "G", ">i4", "M8[s]", "S3", "U9"],
)
def test_elements_that_dlpack_lacks(dtype):
    src = count((5, 7), dtype)
    assert_same(restride.permute(src, (1, 0)), src.T)
    assert_same(restride.copy(np.zeros_like(src)[::-1], src), src)


def test_ml_dtypes():
    ml_dtypes = pytest.importorskip("ml_dtypes")
    src = count((5, 7), ml_dtypes.bfloat16)
    assert_same(restride.permute(src, (1, 0)), src.T)
    assert_same(restride.add(src, src), src + src)
    assert_same(restride.copy(np.empty((5, 7), "f4"), src), count((5, 7)))
    small = count((3, 4), ml_dtypes.float8_e5m2)
    assert_same(restride.permute(small, (1, 0)), small.T)
    with pytest.raises(TypeError, match="don't convert"):
        restride.copy(np.empty((3, 4), ml_dtypes.float8_e4m3fn), small)
