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
        (ones(dtype="float64"), {}, TypeError, "a is float32 and b is float64"),
        (ones((6, 4)), {}, ValueError, r"6\D+4"),
        (ones(24), {}, ValueError, "24|rank"),
        (ones()[:, ::-1], {}, ValueError, "b has the negative stride -1 on axis 1"),
        (ones((1,) * 9), {}, ValueError, "9 axes"),
        ([1.0], {}, TypeError, "not list"),
        (None, {}, TypeError, "not NoneType"),
        (np.ma.masked_array(ones()), {}, TypeError, "mask"),
        (Foreign(ones(), device=(10, 0)), {}, ValueError, "device type 10"),
        (ones(dtype=">f4"), {}, BufferError, "byte order"),
        (np.ones((4, 6), "f4,u1")["f0"], {}, BufferError, "strides"),
        (np.zeros(97, "u1")[1:].view("f4").reshape(4, 6), {}, ValueError, "align"),
        (ones(), {"threads": 4096}, ValueError, "4096"),
        (ones(), {"blocks": -1}, ValueError, "-1"),
    ],
)
def test_add_refuses(b, options, error, cause):
    out = np.zeros((4, 6), "float32")
    with pytest.raises(error, match=cause):
        restride.add(ones(), b, out, **options)
    assert not out.any()


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16"])
def test_add_names_a_dtype_it_lacks(dtype):
    with pytest.raises(TypeError, match=f"a is {dtype}"):
        restride.add(ones(dtype=dtype), ones(dtype=dtype))


@pytest.mark.parametrize(
    ("dst", "src"), [("int32", "uint32"), ("int8", "bool"), ("float32", "int32")]
)
def test_copy_never_reinterprets(dst, src):
    with pytest.raises(TypeError, match=f"dst is {dst} and src is {src}"):
        restride.copy(ones(dtype=dst), ones(dtype=src))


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
    assert str(axes) in str(caught.value)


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


def test_tensors_whose_memory_is_not_their_value(torch):
    z = torch.tensor([1 + 2j, 3 + 4j])
    for tensor, cause in [
        (torch.ones(2, requires_grad=True), "detach"),
        (z.conj(), "conjugated"),
        (z.conj().imag, "negated"),
    ]:
        with pytest.raises(ValueError, match=cause):
            restride.add(tensor, tensor)


def test_tensors_without_strided_memory(torch):
    for tensor in [torch.eye(2).to_sparse(), torch.ones(2, 2, device="meta")]:
        with pytest.raises((RuntimeError, BufferError, ValueError)):
            restride.copy(torch.ones(2, 2), tensor)
