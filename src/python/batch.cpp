#include "batch.hpp"

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "calls.hpp"
#include "runtime/growing_batch.hpp"
#include "stack.hpp"

namespace restride::python {
namespace {

class Batch {
 public:
  void copy(nb::handle destination, nb::handle source, nb::handle scale, bool conj) {
    Operands operands;
    const Operand dst = operands.output("dst", destination);
    Operand src = operands.input("src", source);
    append(copy_call(dst, src, Factor(scale), conj), {&dst, &src});
  }

  void add(nb::handle left, nb::handle right, nb::handle given, nb::handle scale_a,
           nb::handle scale_b, bool conj_a, bool conj_b) {
    Operands operands;
    const Operand out = operands.output("out", given);
    Operand a = operands.input("a", left);
    Operand b = operands.input("b", right);
    adapt(a, Factor(scale_a), conj_a, out);
    adapt(b, Factor(scale_b), conj_b, out);
    for (Operand* input : {&a, &b}) {
      require_number(*input, "added");
      broadcast(input->array, out.array);
    }
    append({detail::Verb::add, 3, {out.array, a.array, b.array}}, {&out, &a, &b});
  }

  void run() {
    // Reading an array finds its library's current stream, and orders that before the first one's.
    Operands operands;
    for (const Operand& sample : samples_) operands.input("an array", sample.object);
    const nb::gil_scoped_release unlocked;
    with_enough_stack([&] { entries_.run(operands.stream()); });
  }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }

 private:
  void append(const detail::Call& call, std::initializer_list<const Operand*> operands) {
    entries_.append(call);
    for (const Operand* operand : operands) {
      held_.push_back({operand->lasting_alias(), operand->owner});
      const auto alike = [&](const Operand& other) {
        return other.library == operand->library && other.device == operand->device;
      };
      if (on_gpu(operand->array.memory) && std::none_of(samples_.begin(), samples_.end(), alike)) {
        samples_.emplace_back(*operand).object = held_.back().object;
      }
    }
  }

  struct Held {
    nb::object object;
    nb::ndarray<nb::ro> owner;
  };

  std::vector<Held> held_;
  std::vector<Operand> samples_;   ///< One of each library and GPU.
  runtime::GrowingBatch entries_;  ///< Destroyed first, which waits for its kernels.
};

}  // namespace

void define_batch(nb::module_& module) {
  const auto any = nb::arg().none();
  const nb::arg typed;
  nb::class_<Batch>(module, "Batch")
      .def(nb::init<>())
      .def("copy", &Batch::copy, any, any, any, typed)
      .def("add", &Batch::add, any, any, any, any, any, typed, typed)
      .def("run", &Batch::run)
      .def("__len__", &Batch::size);
}

}  // namespace restride::python
