#include "tensor.hpp"

#include <algorithm>
#include <memory>

#include "core/text.hpp"
#include "numbers.hpp"

namespace restride::python {

using detail::fail;
using detail::fail_on_types;

// DLPack's `DLPackExchangeAPI`, with the members that are not used here left untyped. nanobind
// lacks it, and so does the dlpack.h of Debian 12 (0.6); Spack's is older than 1.3 too.
struct ExchangeApi {
  std::uint32_t major;
  std::uint32_t minor;
  const ExchangeApi* older;
  void* allocate;
  void* export_owned;
  void* import_owned;
  int (*describe)(void* array, nb::dlpack::dltensor* out);
  int (*stream)(std::int32_t device_type, std::int32_t device, void** out);
};

namespace {

void set_rank(Array& array, int rank, const char* role) {
  if (rank > max_rank) fail(role, " has ", rank, " axes, and the limit is ", max_rank);
  array.rank = rank;
}

/// Takes strides in bytes, and leaves them in elements where they are whole ones.
void set_stride_unit(Array& array) {
  const auto size = static_cast<std::int64_t>(array.element_size);
  const auto strides = std::span(array.strides).first(array.rank);
  const bool whole = size > 0 && std::ranges::all_of(strides, [&](std::int64_t stride) {
                       return stride % size == 0;
                     });
  array.stride_unit = whole ? 0 : 1;
  if (!whole) return;
  for (std::int64_t& stride : strides) stride /= size;
}

void read(Tensor& tensor, const nb::dlpack::dltensor& from, const char* role) {
  const int bits = from.dtype.bits * from.dtype.lanes;
  if (bits == 0 || bits % 8 != 0) fail_on_types(role, " has elements that are not whole bytes");
  tensor.dtype = from.dtype;
  tensor.device = from.device.device_id;
  Array& array = tensor.array;
  array.data = static_cast<char*>(from.data) + from.byte_offset;
  array.dtype = dtype_of(from.dtype);
  array.element_size = bits / 8;
  array.memory = memory_of(from.device.device_type, role);
  set_rank(array, from.ndim, role);
  // Unsigned, since a negative stride may come as a huge one that is right only modulo 2^64 bytes.
  std::uint64_t dense = 1;
  for (int axis = array.rank - 1; axis >= 0; --axis) {
    const std::uint64_t stride = from.strides != nullptr ? from.strides[axis] : dense;
    array.extents[axis] = from.shape[axis];
    array.strides[axis] = static_cast<std::int64_t>(stride * array.element_size);
    dense *= from.shape[axis];
  }
  set_stride_unit(array);
}

}  // namespace

Memory memory_of(std::int32_t device_type, const char* role) {
  switch (device_type) {
    case nb::device::cpu::value:
      return Memory::host;
    case nb::device::cuda::value:
      return Memory::device;
    case nb::device::cuda_host::value:
      return Memory::pinned;
    case nb::device::cuda_managed::value:
      return Memory::managed;
    default:
      fail(role, " is on a device that is neither the CPU nor a CUDA GPU (DLPack device type ",
           device_type, ")");
  }
}

void read_capsule(Tensor& tensor, nb::handle capsule, const char* role) {
  if (!nb::try_cast(capsule, tensor.owner, /*convert=*/false) || !tensor.owner.is_valid()) {
    fail_on_types(role, " gave no DLPack capsule of version 1");
  }
  const auto& from = tensor.owner;
  read(tensor,
       {.data = const_cast<void*>(from.data()),
        .device = {from.device_type(), from.device_id()},
        .ndim = static_cast<std::int32_t>(from.ndim()),
        .dtype = from.dtype(),
        .shape = const_cast<std::int64_t*>(from.shape_ptr()),
        .strides = const_cast<std::int64_t*>(from.stride_ptr())},
       role);
}

void read_buffer(Tensor& tensor, nb::handle array, std::uint8_t code, const char* role) {
  Py_buffer view;
  // With no format asked for, NumPy exports even the types that it has none for.
  if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_STRIDES) != 0) throw nb::python_error();
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&view, PyBuffer_Release);
  tensor.dtype = {code, static_cast<std::uint8_t>(8 * view.itemsize), 1};
  Array& to = tensor.array;
  to.data = view.buf;
  to.dtype = dtype_of(tensor.dtype);
  to.element_size = view.itemsize;
  to.read_only = view.readonly != 0;
  set_rank(to, view.ndim, role);
  std::copy_n(view.shape, to.rank, to.extents.begin());
  std::copy_n(view.strides, to.rank, to.strides.begin());
  set_stride_unit(to);
}

void read_strides(Tensor& tensor, const nb::tuple& strides) {
  Array& array = tensor.array;
  for (int k = 0; k < array.rank; ++k) array.strides[k] = nb::cast<std::int64_t>(strides[k]);
  set_stride_unit(array);
}

const ExchangeApi* exchange_api_of(nb::handle type) {
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api") == 0) return nullptr;
  const auto* api =
      static_cast<const ExchangeApi*>(PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  while (api != nullptr && api->major != 1) api = api->older;
  return api != nullptr && api->describe != nullptr ? api : nullptr;
}

void read_directly(Tensor& tensor, const ExchangeApi& api, nb::handle array, const char* role) {
  nb::dlpack::dltensor from;
  if (api.describe(array.ptr(), &from) != 0) throw nb::python_error();
  read(tensor, from, role);
}

std::uintptr_t current_stream(const ExchangeApi& api, int device) {
  void* stream = nullptr;
  if (api.stream(nb::device::cuda::value, device, &stream) != 0) throw nb::python_error();
  return reinterpret_cast<std::uintptr_t>(stream);
}

}  // namespace restride::python
