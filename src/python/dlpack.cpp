#include "dlpack.hpp"

#include <algorithm>
#include <utility>

#include <restride/error.hpp>

namespace restride::python {

// The layouts of major version 1, with the members that are not used here left untyped.
struct Version {
  std::uint32_t major;
  std::uint32_t minor;
};

struct ExchangeApi {
  Version version;
  const ExchangeApi* older;
  void* allocate;
  void* export_owned;
  void* import_owned;
  int (*describe)(void* array, nb::dlpack::dltensor* out);
  int (*stream)(std::int32_t device_type, std::int32_t device, void** out);
};

namespace {

struct VersionedTensor {
  Version version;
  void* manager;
  void* deleter;
  std::uint64_t flags;
  nb::dlpack::dltensor tensor;
};

constexpr std::uint32_t supported_major = 1;
constexpr std::uint64_t read_only_flag = 1;
constexpr std::uint64_t copied_flag = 2;

using Code = nb::dlpack::dtype_code;

std::string about(const char* role) { return std::string("restride: ") + role; }

Dtype dtype_of(nb::dlpack::dtype dtype) {
  if (dtype.lanes != 1) return Dtype::opaque;
  switch (static_cast<Code>(dtype.code)) {
    case Code::Int:
    case Code::UInt:
      return dtype.bits == 32 ? Dtype::i32 : dtype.bits == 64 ? Dtype::i64 : Dtype::opaque;
    case Code::Float:
      if (dtype.bits == 16) return Dtype::f16;
      return dtype.bits == 32 ? Dtype::f32 : dtype.bits == 64 ? Dtype::f64 : Dtype::opaque;
    case Code::Bfloat:
      return dtype.bits == 16 ? Dtype::bf16 : Dtype::opaque;
    case Code::Complex:
      return dtype.bits == 64 ? Dtype::c64 : dtype.bits == 128 ? Dtype::c128 : Dtype::opaque;
    default:
      return Dtype::opaque;
  }
}

void read_axes(const nb::dlpack::dltensor& from, Array& array, const char* role) {
  if (from.ndim > max_rank) {
    throw Error(about(role) + " has " + std::to_string(from.ndim) + " axes, and the limit is " +
                std::to_string(max_rank));
  }
  array.rank = from.ndim;
  const bool empty = std::count(from.shape, from.shape + from.ndim, 0) > 0;
  std::int64_t dense = 1;
  for (int axis = array.rank - 1; axis >= 0; --axis) {
    const std::int64_t extent = from.shape[axis];
    // A stride that is never stepped along may hold any value.
    const bool stepped = extent > 1 && !empty;
    const std::int64_t stride = from.strides != nullptr && stepped ? from.strides[axis] : dense;
    if (stride < 0) {
      throw Error(about(role) + " has the negative stride " + std::to_string(stride) + " on axis " +
                  std::to_string(axis) + "; reversed views are not supported");
    }
    array.extents[axis] = extent;
    array.strides[axis] = stride;
    dense *= extent;
  }
}

Tensor read(const nb::dlpack::dltensor& from, const char* role) {
  const int bits = from.dtype.bits * from.dtype.lanes;
  if (bits == 0 || bits % 8 != 0) {
    throw nb::type_error((about(role) + " has elements that are not whole bytes").c_str());
  }
  Tensor tensor{.array = {}, .dtype = from.dtype, .device = from.device.device_id, .capsule = {}};
  Array& array = tensor.array;
  array.data = static_cast<char*>(from.data) + from.byte_offset;
  array.dtype = dtype_of(from.dtype);
  array.element_size = bits / 8;
  array.memory = memory_of(from.device.device_type, role);
  read_axes(from, array, role);
  return tensor;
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
      throw Error(about(role) + " is on a device that is neither the CPU nor a CUDA GPU (DLPack " +
                  "device type " + std::to_string(device_type) + ")");
  }
}

std::string name_of(nb::dlpack::dtype dtype) {
  const std::string bits = std::to_string(dtype.bits);
  switch (static_cast<Code>(dtype.code)) {
    case Code::Int:
      return "int" + bits;
    case Code::UInt:
      return "uint" + bits;
    case Code::Float:
      return "float" + bits;
    case Code::Bfloat:
      return "bfloat" + bits;
    case Code::Complex:
      return "complex" + bits;
    case Code::Bool:
      return "bool";
    default:
      return "a " + bits + "-bit type with DLPack code " + std::to_string(dtype.code);
  }
}

Tensor read_capsule(nb::object capsule, const char* role) {
  // The capsule is left unconsumed, so its own destructor gives the memory back to the producer.
  Tensor tensor;
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0) {
    const auto& from = *static_cast<const VersionedTensor*>(
        PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned"));
    if (from.version.major != supported_major) {
      throw Error(about(role) + " came in DLPack " + std::to_string(from.version.major) +
                  ", and only version 1 is known");
    }
    tensor = read(from.tensor, role);
    tensor.array.read_only = (from.flags & (read_only_flag | copied_flag)) != 0;
  } else {
    const void* from = PyCapsule_GetPointer(capsule.ptr(), "dltensor");
    if (from == nullptr) throw nb::python_error();
    tensor = read(*static_cast<const nb::dlpack::dltensor*>(from), role);
  }
  tensor.capsule = std::move(capsule);
  return tensor;
}

const ExchangeApi* exchange_api_of(nb::handle type) {
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api") == 0) return nullptr;
  const auto* api =
      static_cast<const ExchangeApi*>(PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  while (api != nullptr && api->version.major != supported_major) api = api->older;
  return api != nullptr && api->describe != nullptr ? api : nullptr;
}

Tensor read_directly(const ExchangeApi& api, nb::handle array, const char* role) {
  nb::dlpack::dltensor from;
  if (api.describe(array.ptr(), &from) != 0) throw nb::python_error();
  return read(from, role);
}

std::uintptr_t current_stream(const ExchangeApi& api, int device) {
  void* stream = nullptr;
  if (api.stream(nb::device::cuda::value, device, &stream) != 0) throw nb::python_error();
  return reinterpret_cast<std::uintptr_t>(stream);
}

}  // namespace restride::python
