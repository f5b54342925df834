#include "operands.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "core/text.hpp"
#include "ops/types.hpp"

namespace restride::python {

using detail::fail;
using detail::fail_on_types;
using detail::text;

/// A `restride._libraries.Library`, which explains each member, looked up once a type.
struct Library {
  nb::object type;
  nb::object empty;
  nb::object current_stream;
  nb::object type_code;
  nb::object check_record;
  nb::object stored;
  bool scalar;
  bool byte_strides;
  bool writable;
  bool dispatches;
  const ExchangeApi* exchange;
  bool is_torch;
};

namespace {

using namespace nb::literals;

constexpr std::uintptr_t legacy_stream = 1;

/// A `restride._libraries.Torch`, likewise.
struct Torch {
  std::vector<std::pair<nb::handle, nb::handle>> signs;
  nb::handle is_busy, grad_enabled, raise_versions, default_float;
  nb::handle requires_grad, is_conj, is_neg;
};

// These are never destroyed: static destructors run when the interpreter is gone.
const Torch* torch = nullptr;

void load_torch(nb::handle from) {
  const auto member = [&](const char* name) { return nb::object(from.attr(name)).release(); };
  Torch found{{},
              member("is_busy"),
              member("grad_enabled"),
              member("raise_versions"),
              member("default_float"),
              member("requires_grad"),
              member("is_conj"),
              member("is_neg")};
  for (const nb::handle sign : member("signs")) found.signs.emplace_back(sign[0], sign[1]);
  torch = new Torch(std::move(found));
}

const Library& library_of(nb::handle array) {
  static auto& libraries = *new std::unordered_map<PyObject*, Library>;
  static const Library* last = nullptr;
  const nb::handle type = array.type();
  if (last != nullptr && last->type.is(type)) return *last;
  if (const auto found = libraries.find(type.ptr()); found != libraries.end()) {
    return *(last = &found->second);
  }
  const nb::object from = nb::module_::import_("restride._libraries").attr("library_of")(type);
  const auto flag = [&](const char* name) { return nb::cast<bool>(from.attr(name)); };
  Library library{nb::borrow(type),
                  from.attr("empty"),
                  from.attr("current_stream"),
                  from.attr("type_code"),
                  from.attr("check_record"),
                  from.attr("stored"),
                  flag("scalar"),
                  flag("byte_strides"),
                  flag("writable"),
                  flag("dispatches"),
                  flag("direct") ? exchange_api_of(type) : nullptr,
                  !from.attr("torch").is_none()};
  if (library.is_torch && torch == nullptr) load_torch(from.attr("torch"));
  return libraries.emplace(type.ptr(), std::move(library)).first->second;
}

/// The attributes that every call reads. Making each name anew would double the cost of that.
struct Names {
  nb::handle dtype = PyUnicode_InternFromString("dtype");
  nb::handle strides = PyUnicode_InternFromString("strides");
};

const Names& names() {
  static const Names all;
  return all;
}

/// A small call makes nine of these, and nanobind's own way costs as much again as the function.
template <class... Handles>
nb::object ask(nb::handle function, Handles... arguments) {
  const std::array<PyObject*, sizeof...(Handles)> list{arguments.ptr()...};
  PyObject* const answer = PyObject_Vectorcall(function.ptr(), list.data(), list.size(), nullptr);
  if (answer == nullptr) throw nb::python_error();
  return nb::steal(answer);
}

bool is_true(const nb::object& answer) { return answer.is(Py_True); }

void read_numpy(Operand& operand) {
  const Library& library = *operand.library;
  if (!library.stored.is_none()) operand.object = library.stored(operand.object);
  nb::object dtype = operand.object.attr(names().dtype);
  const auto code = nb::cast<std::uint8_t>(ask(library.type_code, nb::handle(dtype)));
  read_buffer(operand, operand.object, code, operand.role);
  if (operand.array.dtype == Dtype::opaque) operand.numpy_dtype = std::move(dtype);
}

/// What PyTorch keeps beside a tensor's memory.
void read_hidden_state(Operand& operand) {
  const nb::handle tensor = operand.object;
  Array& array = operand.array;
  // Half-precision complex numbers are opaque, and can be conjugated too.
  const bool complex =
      operand.dtype.code == static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex);
  array.conjugate = complex && is_true(ask(torch->is_conj, tensor));
  if (is_true(ask(torch->is_neg, tensor))) array.factor = -1;
  if ((array.conjugate || array.factor != 1.0) && !detail::is_floating(array.dtype)) {
    fail(operand.type_phrase(), ", lazily conjugated or negated; pass its ",
         "resolve_conj().resolve_neg()");
  }
}

std::uintptr_t stream_of(const Library& library, int device) {
  const std::uintptr_t handle = library.exchange != nullptr
                                    ? current_stream(*library.exchange, device)
                                    : nb::cast<std::uintptr_t>(library.current_stream(device));
  return handle == 0 ? legacy_stream : handle;
}

/// The producer makes `stream` wait for its own current stream, where the two differ.
nb::object capsule_of(const nb::object& array, const Library& library, const nb::object& stream) {
  const nb::object source = library.stored.is_none() ? array : library.stored(array);
  const nb::object dlpack = source.attr("__dlpack__");
  // Only these read DLPack 1.0's capsule, which alone can hold a read-only array.
  if constexpr (NB_VERSION_MAJOR > 2 || NB_VERSION_MINOR >= 10) {
    try {
      return dlpack("stream"_a = stream, "max_version"_a = nb::make_tuple(1, 0));
    } catch (const nb::python_error& error) {
      // This is how DLPack tells a producer from before version 1.0.
      if (!error.matches(PyExc_TypeError)) throw;
    }
  }
  return dlpack("stream"_a = stream);
}

void export_to(Operand& operand, const nb::object& stream) {
  const Library& library = *operand.library;
  read_capsule(operand, capsule_of(operand.object, library, stream), operand.role);
  if (library.byte_strides) {
    read_strides(operand, nb::cast<nb::tuple>(operand.object.attr(names().strides)));
  }
}

}  // namespace

std::string Operand::type_phrase() const {
  if (array.dtype != Dtype::opaque) return text(role, " is ", name_of(array.dtype));
  if (numpy_dtype.is_valid()) return text(role, " is ", nb::str(numpy_dtype).c_str());
  return text(role, " is a ", 8 * array.element_size, "-bit type with DLPack code ",
              static_cast<int>(dtype.code));
}

Promotion Operand::promotion() const {
  return {library->is_torch ? torch->default_float : nb::handle()};
}

void Operand::raise_version() const {
  if (library->is_torch) ask(torch->raise_versions, nb::handle(nb::make_tuple(object)));
}

bool Operands::is_followed(nb::handle object) { return is_followed(object, library_of(object)); }

bool Operands::is_followed(nb::handle object, const Library& library) {
  if (!library.is_torch || !watchful_) return false;
  if (library.dispatches) return true;
  const auto is_quiet = [](const auto& sign) { return ask(sign.first).is(sign.second); };
  torch_is_idle_ = torch_is_idle_ || std::ranges::all_of(torch->signs, is_quiet) ||
                   !is_true(ask(torch->is_busy));
  return !torch_is_idle_ ||
         (is_true(object.attr(torch->requires_grad)) && is_true(ask(torch->grad_enabled)));
}

void Operands::read_by_dlpack(Operand& operand) {
  const Library& library = *operand.library;
  if (library.exchange != nullptr) {
    read_directly(operand, *library.exchange, operand.object, operand.role);
  } else {
    const nb::object where = operand.object.attr("__dlpack_device__")();
    operand.array.memory = memory_of(nb::cast<std::int32_t>(nb::int_(where[0])), operand.role);
    if (on_gpu(operand.array.memory)) operand.device = nb::cast<int>(where[1]);
  }
  if (!on_gpu(operand.array.memory)) {
    if (library.exchange == nullptr) export_to(operand, nb::none());
    return;
  }
  if (!stream_) {
    stream_ = Stream{operand.device, stream_of(library, operand.device)};
    leader_ = &library;
    leading_array_ = operand.object;
  }
  if (operand.device != stream_->device) {
    fail("the arrays are on GPUs ", stream_->device, " and ", operand.device,
         ", and must be on one");
  }
  if (library.exchange == nullptr || library.exchange != leader_->exchange) {
    export_to(operand, nb::int_(stream_->handle));
  }
  // Only those that can be written name their streams.
  if (&library != leader_ && library.writable) {
    const std::uintptr_t own = stream_of(library, operand.device);
    if (own != stream_->handle) other_streams_.push_back(own);
  }
}

void Operands::release() const {
  for (const std::uintptr_t other : other_streams_) {
    capsule_of(leading_array_, *leader_, nb::int_(other));
  }
}

void Operands::read(Operand& operand) {
  if (operand.library->type_code.is_none()) return read_by_dlpack(operand);
  read_numpy(operand);
}

bool Operands::input(Operand& operand, const char* role, nb::handle object) {
  const Library& library = library_of(object);
  if (is_followed(object, library)) return false;
  operand.role = role;
  operand.object = nb::borrow(object);
  if (library.scalar) return true;
  operand.library = &library;
  read(operand);
  if (library.is_torch) read_hidden_state(operand);
  return true;
}

bool Operands::output(Operand& operand, const char* role, nb::handle object) {
  if (!input(operand, role, object)) return false;
  if (operand.array.read_only) fail(role, " is read-only");
  if (operand.library == nullptr || !operand.library->writable) {
    fail_on_types(role, " must be a NumPy, PyTorch or CuPy array; others may be immutable");
  }
  if (operand.array.conjugate || operand.array.factor != 1.0) {
    fail(role, " is lazily conjugated or negated, which only an input can be");
  }
  if (operand.numpy_dtype.is_valid()) operand.library->check_record(object);
  return true;
}

void Operands::allocate(Operand& operand, const Operand& like, Dtype dtype, const Array* shape) {
  nb::object extents = nb::none();
  if (shape != nullptr) {
    nb::list list;
    for (int k = 0; k < shape->rank; ++k) list.append(shape->extents[k]);
    extents = std::move(list);
  }
  nb::object name = nb::none();
  if (dtype != like.array.dtype) name = nb::str(name_of(dtype));
  if (operand.role == nullptr) operand.role = "out";
  operand.object = like.library->empty(like.object, extents, name);
  operand.library = &library_of(operand.object);
  read(operand);
}

}  // namespace restride::python
