#include "operands.hpp"

#include <string>
#include <unordered_map>
#include <utility>

#include <restride/error.hpp>

namespace restride::python {
namespace {

using namespace nb::literals;

constexpr std::uintptr_t legacy_stream = 1;

/// The parts of a `restride._libraries.Library` that each call needs, looked up once a type.
struct Library {
  nb::object type;
  nb::object check;
  nb::object current_stream;
  bool writable;
  const ExchangeApi* exchange;
};

const Library& library_of(nb::handle array) {
  // Never destroyed: static destructors run when the interpreter is gone.
  static auto& libraries = *new std::unordered_map<PyObject*, Library>;
  const nb::handle type = array.type();
  if (const auto found = libraries.find(type.ptr()); found != libraries.end()) return found->second;
  const nb::object from = nb::module_::import_("restride._libraries").attr("library_of")(type);
  Library library{nb::borrow(type), from.attr("check"), from.attr("current_stream"),
                  nb::cast<bool>(from.attr("writable")),
                  nb::cast<bool>(from.attr("direct")) ? exchange_api_of(type) : nullptr};
  return libraries.emplace(type.ptr(), std::move(library)).first->second;
}

/// Finds the operand's memory and device. A library with an exchange table tells the rest as well.
void locate(Operand& operand, const Library& library) {
  if (!library.check.is_none()) library.check(operand.object);
  if (library.exchange != nullptr) {
    operand.tensor = read_directly(*library.exchange, operand.object, operand.role);
    return;
  }
  const nb::object where = operand.object.attr("__dlpack_device__")();
  operand.tensor.array.memory = memory_of(nb::cast<std::int32_t>(nb::int_(where[0])), operand.role);
  if (on_gpu(operand.tensor.array.memory)) operand.tensor.device = nb::cast<int>(where[1]);
}

std::uintptr_t stream_of(const Operand& operand, const Library& library) {
  const int device = operand.tensor.device;
  const std::uintptr_t handle = library.exchange != nullptr
                                    ? current_stream(*library.exchange, device)
                                    : nb::cast<std::uintptr_t>(library.current_stream(device));
  return handle == 0 ? legacy_stream : handle;
}

/// The producer makes `stream` wait for its own current stream, where the two differ.
void export_to(Operand& operand, const nb::object& stream) {
  const nb::object dlpack = operand.object.attr("__dlpack__");
  nb::object capsule;
  try {
    capsule = dlpack("stream"_a = stream, "max_version"_a = nb::make_tuple(1, 0));
  } catch (const nb::python_error& error) {
    // This is how DLPack tells a producer from before version 1.0.
    if (!error.matches(PyExc_TypeError)) throw;
    capsule = dlpack("stream"_a = stream);
  }
  operand.tensor = read_capsule(std::move(capsule), operand.role);
}

}  // namespace

std::optional<Stream> import_operands(std::span<Operand> operands) {
  std::optional<Stream> stream;
  const Library* leader = nullptr;
  for (Operand& operand : operands) {
    const Library& library = library_of(operand.object);
    locate(operand, library);
    if (!on_gpu(operand.tensor.array.memory)) {
      if (library.exchange == nullptr) export_to(operand, nb::none());
      continue;
    }
    if (!stream) {
      stream = Stream{operand.tensor.device, stream_of(operand, library)};
      leader = &library;
    }
    if (operand.tensor.device != stream->device) {
      throw Error("restride: the arrays are on GPUs " + std::to_string(stream->device) + " and " +
                  std::to_string(operand.tensor.device) + ", and must be on one");
    }
    if (library.exchange == nullptr || library.exchange != leader->exchange) {
      export_to(operand, nb::int_(stream->handle));
    }
  }

  const Operand& output = operands.front();
  if (output.tensor.array.read_only) {
    throw Error(std::string("restride: ") + output.role + " is read-only");
  }
  if (!library_of(output.object).writable) {
    throw nb::type_error((std::string("restride: ") + output.role +
                          " must be a NumPy, PyTorch or CuPy array; others may be immutable")
                             .c_str());
  }
  return stream;
}

}  // namespace restride::python
