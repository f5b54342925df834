#include "exchange.hpp"

#include <nanobind/stl/complex.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include <restride/block.hpp>

#include "core/strides.hpp"
#include "exchange/foreign.hpp"
#include "operands.hpp"
#include "stack.hpp"

namespace restride::python {
namespace {

namespace exchange = detail::exchange;
using exchange::Words;

/// Some arrays, which it keeps alive.
class Held {
 public:
  /// An array that can't be written is marked so, and refused only by a run that would write it.
  Array add(nb::handle object, const char* role) {
    Operands reader(true);
    Operand& operand = operands_.emplace_back(arrays_.emplace_back());
    if (!reader.input(operand, role, object))
      detail::fail("autograd and PyTorch's tracers can't follow an Exchange; pass a detach()");
    if (operand.library == nullptr) detail::fail_on_types(role, " must be an array");
    if (reader.stream()) device = reader.stream()->device;
    try {
      reader.output(operand, role, object);
    } catch (const Error&) {
      operand.array.read_only = true;
    }
    return operand.array;
  }

  void raise_version(std::size_t k) const { operands_[k].raise_version(); }

  int device = Stream::kokkos_device;

 private:
  std::deque<Array> arrays_;
  std::deque<Operand> operands_;
};

template <class Work>
void unlocked(const Work& work) {
  const nb::gil_scoped_release release;
  with_enough_stack(std::ref(work));
}

/// _core.pyi says what these do.
class Exchange {
 public:
  Exchange(MPI_Fint comm, const nb::callable& describe) {
    exchange::Description description;
    description.read([&] { read(description, nb::tuple(describe())); });
    unlocked([&] { foreign_.emplace(exchange::communicator_of(comm), std::move(description)); });
  }

  void start(int direction, const nb::callable& arguments, bool finishes) {
    Held held;
    const exchange::Given given([&] {
      std::vector<Array> arrays;
      for (const nb::handle object : arguments()) arrays.push_back(held.add(object, "an argument"));
      return arrays;
    });
    in_turn([&] { foreign_->start(Direction{direction}, given, finishes); });
    for (int k = 0; k < std::ssize(given.arrays); ++k) {
      if (foreign_->state().parameters().is_written(k)) held.raise_version(k);
    }
    if (!finishes) std::swap(arguments_, held);
  }

  bool test() {
    bool arrived = false;
    in_turn([&] { arrived = foreign_->test(); });
    return arrived;
  }

  void finish() {
    in_turn([&] { foreign_->finish(); });
    arguments_ = Held();
  }

  [[nodiscard]] nb::list fixed() const { return fixed_; }
  [[nodiscard]] std::string describe() const { return foreign_->state().describe(); }

 private:
  void read(exchange::Description& description, const nb::tuple& given) {
    Held parameters;
    for (const nb::handle object : given[2])
      description.options.parameters.emplace_back(parameters.add(object, "a parameter"));
    const detail::Parameters known(description.options.parameters);
    for (const exchange::Side side : {exchange::to_side, exchange::from_side}) {
      for (const nb::handle piece : given[static_cast<int>(side)]) {
        auto held = std::make_unique<Held>();
        Array array = held->add(piece[0], "a piece");
        array.factor *= nb::cast<std::complex<double>>(piece[3]);
        array.conjugate = array.conjugate != nb::cast<bool>(piece[4]);
        description.pieces[side].push_back(
            {array, nb::cast<Words>(piece[1]), nb::cast<int>(piece[2])});
        if (held->device != Stream::kokkos_device) description.device = held->device;
        if (!detail::is_empty(array) && known.find(array) == detail::stays) {
          fixed_.append(nb::make_tuple(piece[0], side == exchange::to_side));
          pieces_.push_back(std::move(held));
        }
      }
    }
    description.options.period = nb::cast<Words>(given[3]);
    description.options.buffers = Buffers{nb::cast<int>(given[4])};
    description.options.owner = Owner{nb::cast<int>(given[5])};
  }

  /// Without the interpreter's lock, another thread could come in.
  template <class Work>
  void in_turn(const Work& work) {
    const std::unique_lock lock(guard_, std::try_to_lock);
    if (!lock) detail::fail("another thread is using the exchange");
    unlocked(work);
  }

  nb::list fixed_;
  std::mutex guard_;
  std::vector<std::unique_ptr<Held>> pieces_;
  Held arguments_;
  std::optional<exchange::Foreign> foreign_;  ///< Destroyed first, which waits for its messages.
};

}  // namespace

void define_exchange(nb::module_& module) {
  nb::class_<Exchange>(module, "Exchange")
      .def(nb::init<MPI_Fint, const nb::callable&>())
      .def_prop_ro("fixed", &Exchange::fixed)
      .def("start", &Exchange::start)
      .def("test", &Exchange::test)
      .def("finish", &Exchange::finish)
      .def("__str__", &Exchange::describe);
  module.def("block_of", [](const Words& extents, const Words& grid, std::int64_t rank) {
    Block block = block_of(extents, grid, rank);
    return std::pair(std::move(block.first), std::move(block.extents));
  });
}

}  // namespace restride::python
