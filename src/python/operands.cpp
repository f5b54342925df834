#include "operands.hpp"

#include <unordered_map>
#include <utility>

#include "core/text.hpp"
#include "numbers.hpp"

namespace restride::python {

using detail::fail;
using detail::text;

/// A `restride._libraries.Library`, which explains each member, looked up once a type.
struct Library {
  nb::object type;
  nb::object empty;
  nb::object current_stream;
  nb::object type_code;
  nb::object check_record;
  nb::object grad_enabled;
  nb::object stored;
  bool byte_strides;
  bool writable;
  const ExchangeApi* exchange;
};

namespace {

using namespace nb::literals;

constexpr std::uintptr_t legacy_stream = 1;

const Library& library_of(nb::handle array) {
  // Never destroyed: static destructors run when the interpreter is gone.
  static auto& libraries = *new std::unordered_map<PyObject*, Library>;
  const nb::handle type = array.type();
  if (const auto found = libraries.find(type.ptr()); found != libraries.end()) return found->second;
  const nb::object from = nb::module_::import_("restride._libraries").attr("library_of")(type);
  Library library{nb::borrow(type),
                  from.attr("empty"),
                  from.attr("current_stream"),
                  from.attr("type_code"),
                  from.attr("check_record"),
                  from.attr("grad_enabled"),
                  from.attr("stored"),
                  nb::cast<bool>(from.attr("byte_strides")),
                  nb::cast<bool>(from.attr("writable")),
                  nb::cast<bool>(from.attr("direct")) ? exchange_api_of(type) : nullptr};
  return libraries.emplace(type.ptr(), std::move(library)).first->second;
}

/// The attributes that every call reads. Making each name anew would double the cost of that.
struct Names {
  nb::handle dtype = PyUnicode_InternFromString("dtype");
  nb::handle strides = PyUnicode_InternFromString("strides");
  nb::handle requires_grad = PyUnicode_InternFromString("requires_grad");
  nb::handle is_conj = PyUnicode_InternFromString("is_conj");
  nb::handle is_neg = PyUnicode_InternFromString("is_neg");
};

const Names& names() {
  static const Names all;
  return all;
}

bool is_true(const nb::object& answer) { return answer.is(Py_True); }

void read_numpy(Operand& operand) {
  nb::object dtype = operand.object.attr(names().dtype);
  const auto code = nb::cast<std::uint8_t>(operand.library->type_code(dtype));
  read_buffer(operand, operand.object, code, operand.role);
  if (operand.array.dtype == Dtype::opaque) operand.numpy_dtype = std::move(dtype);
}

/// What PyTorch keeps beside a tensor's memory.
void read_hidden_state(Operand& operand) {
  const nb::handle tensor = operand.object;
  Array& array = operand.array;
  operand.tracked =
      is_true(tensor.attr(names().requires_grad)) && is_true(operand.library->grad_enabled());
  // Half-precision complex numbers are opaque, and can be conjugated too.
  const bool complex =
      operand.dtype.code == static_cast<std::uint8_t>(nb::dlpack::dtype_code::Complex);
  array.conjugate = complex && is_true(tensor.attr(names().is_conj)());
  if (is_true(tensor.attr(names().is_neg)())) array.factor = -1;
  const bool floating = detail::is_real(array.dtype) || detail::is_complex(array.dtype);
  if ((array.conjugate || array.factor != 1.0) && !floating) {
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

nb::object capsule_of(nb::handle array, const nb::object& stream) {
  const nb::object dlpack = array.attr("__dlpack__");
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

/// The producer makes `stream` wait for its own current stream, where the two differ.
void export_to(Operand& operand, const nb::object& stream) {
  const Library& library = *operand.library;
  const nb::object source =
      library.stored.is_none() ? operand.object : library.stored(operand.object);
  read_capsule(operand, capsule_of(source, stream), operand.role);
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

nb::object Operand::lasting_alias() const {
  return library->grad_enabled.is_none() ? object : object.attr("detach")();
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
  }
  if (operand.device != stream_->device) {
    fail("the arrays are on GPUs ", stream_->device, " and ", operand.device,
         ", and must be on one");
  }
  if (library.exchange == nullptr || library.exchange != leader_->exchange) {
    export_to(operand, nb::int_(stream_->handle));
  }
}

Operand Operands::input(const char* role, nb::handle object) {
  Operand operand;
  operand.role = role;
  operand.object = nb::borrow(object);
  operand.library = &library_of(object);
  if (operand.library->type_code.is_none()) {
    read_by_dlpack(operand);
  } else {
    read_numpy(operand);
  }
  if (!operand.library->grad_enabled.is_none()) read_hidden_state(operand);
  return operand;
}

Operand Operands::output(const char* role, nb::handle object) {
  Operand operand = input(role, object);
  if (operand.array.read_only) fail(role, " is read-only");
  if (!operand.library->writable) {
    throw nb::type_error(
        text("restride: ", role, " must be a NumPy, PyTorch or CuPy array; others may be immutable")
            .c_str());
  }
  if (operand.array.conjugate || operand.array.factor != 1.0) {
    fail(role, " is lazily conjugated or negated, which only an input can be");
  }
  if (operand.numpy_dtype.is_valid()) operand.library->check_record(object);
  return operand;
}

Operand Operands::allocate(const Operand& like, Dtype dtype, const Array* shape) {
  nb::object extents = nb::none();
  if (shape != nullptr) {
    nb::list list;
    for (int k = 0; k < shape->rank; ++k) list.append(shape->extents[k]);
    extents = std::move(list);
  }
  nb::object name = nb::none();
  if (dtype != like.array.dtype) name = nb::str(name_of(dtype));
  return input("out", like.library->empty(like.object, extents, name));
}

}  // namespace restride::python
