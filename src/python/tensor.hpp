// One array, as its library describes it: by DLPack, or by Python's buffer protocol.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>

#include <restride/array.hpp>

namespace restride::python {

namespace nb = nanobind;

struct Tensor {
  explicit Tensor(Array& description) : array(description) {}

  Array& array;  ///< Where the call has it. It is too large to copy.
  nb::dlpack::dtype dtype;
  nb::object numpy_dtype;  ///< Set for a NumPy type that is none of the library's numbers.
  int device = 0;
  nb::ndarray<nb::ro> owner;  ///< Keeps the memory alive, where it came in a capsule.
};

/// Throws for a DLPack device type that is neither the CPU nor CUDA. Here and below, `role` names
/// the argument in errors.
Memory memory_of(std::int32_t device_type, const char* role);

inline bool on_gpu(Memory memory) { return !detail::on_host(memory); }

/// Reads the result of `__dlpack__`.
void read_capsule(Tensor& tensor, nb::handle capsule, const char* role);

/// Reads a NumPy array, whose elements have this DLPack type code. Its buffer tells what DLPack
/// can't: strides in bytes, any element and, in NumPy 1, a read-only array.
void read_buffer(Tensor& tensor, nb::handle array, std::uint8_t code, const char* role);

/// Replaces the strides by a tuple of strides in bytes.
void read_strides(Tensor& tensor, const nb::tuple& strides);

/// The table of C functions through which, since DLPack 1.3, a type can describe its arrays and
/// name its current stream. It takes a small part of the time that `__dlpack__` takes in PyTorch.
struct ExchangeApi;

/// Null if the type offers no such table.
const ExchangeApi* exchange_api_of(nb::handle type);
void read_directly(Tensor& tensor, const ExchangeApi& api, nb::handle array, const char* role);
std::uintptr_t current_stream(const ExchangeApi& api, int device);

}  // namespace restride::python
