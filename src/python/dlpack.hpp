// Reads DLPack's descriptions of arrays.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>
#include <string>

#include <restride/array.hpp>

namespace restride::python {

namespace nb = nanobind;

struct Tensor {
  Array array;
  nb::dlpack::dtype dtype;
  int device = 0;
  nb::object capsule;  ///< Keeps the memory alive, where the description came from a capsule.
};

/// Throws for a DLPack device type that is neither the CPU nor CUDA.
Memory memory_of(std::int32_t device_type, const char* role);

inline bool on_gpu(Memory memory) { return !detail::on_host(memory); }

/// NumPy's name for the type, such as "float32".
std::string name_of(nb::dlpack::dtype dtype);

/// Reads the result of `__dlpack__`. `role` names the argument in errors.
Tensor read_capsule(nb::object capsule, const char* role);

/// The table of C functions through which, since DLPack 1.3, a type can describe its arrays and
/// name its current stream. It takes a small part of the time that `__dlpack__` takes in PyTorch.
struct ExchangeApi;

/// Null if the type offers no such table.
const ExchangeApi* exchange_api_of(nb::handle type);
Tensor read_directly(const ExchangeApi& api, nb::handle array, const char* role);
std::uintptr_t current_stream(const ExchangeApi& api, int device);

}  // namespace restride::python
