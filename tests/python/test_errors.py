"""Bad input names its cause and leaves the output alone."""

import numpy as np
import pytest

import restride


def ones(shape=(4, 6), dtype="float32"):
    return np.ones(shape, dtype)


class Foreign:
    """An array of a library that restride does not know, from before DLPack 1.0."""

    def __init__(self, array, device=(1, 0)):
        self.array, self.device, self.shape = array, device, array.shape

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    def __dlpack_device__(self):
        return self.device


@pytest.mark.parametrize(
    ("b", "options", "error", "cause"),
    [
        (ones((6, 4)), {}, ValueError, r"6\D+4"),
        (ones(24), {}, ValueError, "24|rank"),
        (ones(dtype="complex64"), {}, TypeError, "complex number does not convert.*b is c64"),
        (ones(), {"scale_b": 1j}, TypeError, "complex number does not convert.*times"),
        (ones(), {"scale_a": "2"}, TypeError, "number, not str"),
        (ones(), {"scale_a": ones(1)}, TypeError, "number, not ndarray"),
        (ones(dtype=object), {}, TypeError, "references"),
        (1j, {}, TypeError, "complex number does not convert"),
        (np.datetime64(1, "s"), {}, TypeError, "b is datetime64"),
        (ones(), {"threads": 1.5}, TypeError, "integers"),
        ([1.0], {}, TypeError, "not list"),
        (None, {}, TypeError, "not NoneType"),
        (np.ma.masked_array(ones()), {}, TypeError, "mask"),
        (Foreign(ones(), device=(10, 0)), {}, ValueError, "device type 10"),
        (ones(dtype=">f4"), {}, TypeError, "b is >f4"),
        (ones(), {"threads": 4096}, ValueError, "4096"),
        (ones(), {"blocks": -1}, ValueError, "-1"),
    ],
)
def test_add_refuses(b, options, error, cause):
    out = np.zeros((4, 6), "float32")
    with pytest.raises(error, match=cause):
        restride.add(ones(), b, out, **options)
    assert not out.any()


@pytest.mark.parametrize(
    ("dst", "src"),
    [("f4", ">f4"), ("V4", "f4"), ("i8", "M8[s]"), ("M8[s]", "M8[D]"), ("i2,i2", "f2,f2")],
)
def test_copy_never_reinterprets(dst, src):
    with pytest.raises(TypeError, match="don't convert"):
        restride.copy(np.zeros(3, dst), np.zeros(3, src))


@pytest.mark.parametrize("dtype", ["O", "f4,O"])
def test_references_are_refused(dtype):
    with pytest.raises(TypeError, match="references"):
        restride.permute(np.zeros((2, 3), dtype), (1, 0))


def test_only_numbers_are_scaled_or_filled():
    records = np.zeros(3, "i4,f4")
    with pytest.raises(TypeError, match="scaled"):
        restride.permute(records, (0,), scale=2)
    with pytest.raises(TypeError, match="filled"):
        restride.fill(records, 1)


def test_the_fields_that_a_view_leaves_out_are_not_overwritten():
    records = np.ones(3, "i4,i4,i4")
    with pytest.raises(TypeError, match="gaps"):
        restride.copy(records[["f0", "f2"]], np.zeros_like(records)[["f0", "f2"]])
    assert records["f1"].all()


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("u1", 256), ("u1", -1), ("i1", 128), ("i1", -129), ("i8", 2**63), ("u8", 2**64)],
)
def test_fill_refuses_an_integer_out_of_bounds(dtype, value):
    with pytest.raises(OverflowError, match=str(value)):
        restride.fill(ones(dtype=dtype), value)


def test_shapes_that_do_not_broadcast():
    with pytest.raises(ValueError, match="broadcast"):
        restride.add(ones((4, 6)), ones((3, 1)))
    with pytest.raises(ValueError, match="broadcast"):
        restride.copy(ones(6), ones((4, 6)))
    with pytest.raises(ValueError, match="differ"):
        restride.permute(ones((1, 4)), (1, 0), ones((4, 6)))


def test_a_read_only_output():
    dst = np.zeros(3)
    dst.flags.writeable = False
    with pytest.raises(ValueError, match="dst is read-only"):
        restride.copy(dst, np.ones(3))
    assert not dst.any()


@pytest.mark.parametrize("axes", [(0,), (0, 0), (0, 2), (0, -3), (0, 1, 2)])
def test_a_bad_permutation_is_printed(axes):
    with pytest.raises(ValueError, match="not a permutation") as caught:
        restride.permute(ones(), axes)
    assert str(axes).replace(",)", ")") in str(caught.value)


def test_overlap(library):
    before = np.arange(25.0).reshape(5, 5)
    array = library.array(before)
    with pytest.raises(ValueError, match=r"overlap|share"):
        restride.permute(array, (1, 0), out=array)
    np.testing.assert_array_equal(library.numpy(array), before)


def test_an_unknown_library_serves_as_input_only():
    np.testing.assert_array_equal(restride.add(ones(), Foreign(ones())), 2 * ones())
    with pytest.raises(TypeError, match="out="):
        restride.add(Foreign(ones()), ones())
    with pytest.raises(TypeError, match="dst must be a NumPy, PyTorch or CuPy array"):
        restride.copy(Foreign(ones()), ones())


def test_a_gradient_is_never_lost(torch):
    tracked, plain = torch.ones(2, requires_grad=True), np.ones(2)
    for call in [
        lambda: restride.add(tracked, plain),
        lambda: restride.add(plain, plain, scale_a=tracked[0]),
        lambda: restride.permute(tracked, (0,), plain),
        lambda: restride.copy(plain, tracked),
        lambda: restride.copy([tracked], [plain]),
        lambda: restride.Batch().copy(torch.ones(2), tracked),
    ]:
        with pytest.raises(ValueError, match="detach"):
            call()


def test_scalars_need_an_array_that_can_hold_them():
    with pytest.raises(TypeError, match="out="):
        restride.add(1, 2)
    for dst in None, 1.0, np.float64(1):
        with pytest.raises(TypeError):
            restride.copy(dst, 1.0)
    with pytest.raises(OverflowError, match="300"):
        restride.minimum(ones(dtype="u1"), 300)


def test_a_lazy_tensor_is_no_output(torch):
    z = torch.tensor([1 + 2j, 3 + 4j])
    for out in [z.conj(), z.conj().imag]:
        with pytest.raises(ValueError, match="only an input"):
            restride.fill(out, 1)


def test_too_many_axes(torch):
    with pytest.raises(ValueError, match="33 axes"):
        restride.fill(torch.ones((1,) * 33), 0)


def test_tensors_without_strided_memory(torch):
    for tensor in [torch.eye(2).to_sparse(), torch.ones(2, 2, device="meta")]:
        with pytest.raises((RuntimeError, BufferError, ValueError)):
            restride.copy(torch.ones(2, 2), tensor)
