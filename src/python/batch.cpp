#include "batch.hpp"

#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "batch/parameters.hpp"
#include "calls.hpp"
#include "core/strides.hpp"
#include "core/text.hpp"
#include "runtime/growing_batch.hpp"
#include "stack.hpp"

namespace restride::python {
namespace {

/// Reads a batch's parameters. They need not outlast this.
std::vector<Array> describe(const nb::tuple& parameters) {
  std::vector<Array> arrays(parameters.size());
  Operands reader(false);
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    Operand operand(arrays[k]);
    reader.input(operand, "a parameter", parameters[k]);
    if (operand.library == nullptr) detail::fail_on_types("a parameter must be an array");
  }
  return arrays;
}

class Batch {
 public:
  explicit Batch(const nb::tuple& parameters) : Batch(describe(parameters)) {}

  nb::object append(std::string_view verb, nb::handle out, const nb::tuple& terms) {
    if (out.is_none()) detail::fail_on_types("an entry of a batch needs an output");
    Request request(verb, true, constants_);
    const std::size_t entry = size();
    try {
      if (!request.read(out, terms, nb::none())) return nb::none();
    } catch (const Error& error) {
      throw Error(detail::text(error.what(), " (entry ", entry, " of a batch)"), error.kind());
    }
    entries_.append(request.call());
    nb::list fixed;
    for (const Operand& operand : request.operands()) {
      const bool written = &operand == request.operands().data();
      if (detail::is_empty(operand.array)) continue;
      if (const int found = parameters_.find(operand.array); found != detail::stays) {
        if (written) first_write_[found - 1] = std::min(first_write_[found - 1], entry);
        continue;
      }
      fixed.append(nb::make_tuple(operand.object, written));
      hold(operand, entry);
    }
    return fixed;
  }

  void truncate(std::size_t size) {
    entries_.truncate(size);
    std::ranges::replace_if(
        first_write_, [&](std::size_t entry) { return entry >= size; }, never);
    for (std::vector<Held>* list : {&held_, &samples_}) {
      while (!list->empty() && list->back().entry >= size) list->pop_back();
    }
  }

  bool run(const nb::tuple& given) {
    if (given.size() != first_write_.size()) {
      detail::fail("the batch has ", first_write_.size(), " parameters, but was given ",
                   given.size(), " arguments");
    }
    Operands reader(true);
    std::vector<Array> arguments(given.size());
    std::vector<Operand> operands(arguments.begin(), arguments.end());
    for (std::size_t k = 0; k < given.size(); ++k) {
      const auto read = first_write_[k] == never ? &Operands::input : &Operands::output;
      if (!(reader.*read)(operands[k], "an argument", given[k])) return false;
      if (operands[k].library == nullptr) detail::fail_on_types("an argument must be an array");
    }
    // Reading an array finds its library's current stream, and orders that before the first one's.
    reader.stop_watching();
    for (const Held& sample : samples_) {
      Array array;
      Operand operand(array);
      reader.input(operand, "an array", sample.object);
    }
    {
      const nb::gil_scoped_release unlocked;
      const auto work = [&] { entries_.run(reader.stream(), arguments); };
      with_enough_stack(std::ref(work));
    }
    reader.release();
    for (std::size_t k = 0; k < operands.size(); ++k) {
      if (first_write_[k] != never) operands[k].raise_version();
    }
    return true;
  }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }

 private:
  static constexpr std::size_t never = SIZE_MAX;

  struct Held {
    std::size_t entry;
    nb::object object;
    nb::ndarray<nb::ro> owner;
    const Library* library;
    int device;
  };

  explicit Batch(const std::vector<Array>& parameters)
      : parameters_(std::vector<detail::Parameter>(parameters.begin(), parameters.end())),
        first_write_(parameters.size(), never),
        entries_(parameters) {}

  void hold(const Operand& operand, std::size_t entry) {
    held_.push_back({entry, operand.object, operand.owner, operand.library, operand.device});
    const auto alike = [&](const Held& other) {
      return other.library == operand.library && other.device == operand.device;
    };
    if (on_gpu(operand.array.memory) && std::ranges::none_of(samples_, alike)) {
      samples_.push_back(held_.back());
    }
  }

  detail::Parameters parameters_;
  std::vector<std::size_t> first_write_;  ///< For each parameter, the number of an entry.
  nb::dict constants_;
  std::vector<Held> held_;
  std::vector<Held> samples_;      ///< One of each library and GPU.
  runtime::GrowingBatch entries_;  ///< Destroyed first, which waits for its kernels.
};

}  // namespace

void define_batch(nb::module_& module) {
  nb::class_<Batch>(module, "Batch")
      .def(nb::init<const nb::tuple&>())
      .def("append", &Batch::append, nb::arg(), nb::arg().none(), nb::arg())
      .def("truncate", &Batch::truncate)
      .def("run", &Batch::run)
      .def("__len__", &Batch::size);
}

}  // namespace restride::python
