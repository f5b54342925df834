#include "support/trial.hpp"

#include <algorithm>
#include <cstring>
#include <ostream>
#include <sstream>
#include <utility>

#include "support/numbers.hpp"
#include "support/reference.hpp"

namespace restride::test {
namespace {

using Bytes = std::vector<std::byte>;

/// A multiple of every alignment that a kernel cares for, so that the guard changes none.
constexpr std::int64_t guard_bytes = 256;

bool computes(const Case& spec) {
  return spec.addend || spec.dst.element.dtype != spec.src.element.dtype ||
         spec.src.factor != 1.0 || spec.src.conjugate;
}

Bytes make_bytes(Random& random, Dtype dtype, std::int64_t count,
                 const std::vector<std::uint64_t>& values) {
  Bytes bytes(count);
  if (values.empty()) {
    fill_random(random, dtype, bytes);
  } else {
    const std::size_t size = size_of(scalar_of(dtype));
    for (std::size_t i = 0; i < bytes.size() / size; ++i) {
      store_bits(&bytes[i * size], size, values[i % values.size()]);
    }
  }
  return bytes;
}

void run_reference(const Case& spec, Bytes& dst, const Bytes& a, const Bytes& b) {
  const Layout from = spec.axes ? spec.src.transposed(*spec.axes) : spec.src;
  if (!computes(spec)) {
    for_each_element(std::array{&spec.dst, &from},
                     [&](auto at) { std::memcpy(&dst[at[0]], &a[at[1]], from.element.size); });
    return;
  }
  const std::array inputs{&from, spec.addend ? &*spec.addend : &from};
  const Reference reference(spec.verb, spec.dst.element.dtype,
                            std::span(inputs).first(spec.addend ? 2 : 1));
  for_each_element(std::array{&spec.dst, inputs[0], inputs[1]}, [&](auto at) {
    reference.compute(&dst[at[0]], std::array{&a[at[1]], &b[at[2]]});
  });
}

/// Names the element that holds a byte of the allocation.
std::string locate(const Layout& layout, std::int64_t byte) {
  std::int64_t position = 0;
  std::int64_t found = -1;
  for_each_element(std::array{&layout}, [&](auto at) {
    if (at[0] <= byte && byte < at[0] + layout.element.size) found = position;
    ++position;
  });
  if (found < 0) return "outside the destination's elements";
  Extents index(layout.rank());
  for (int axis = layout.rank() - 1; axis >= 0; --axis) {
    index[axis] = found % layout.extents[axis];
    found /= layout.extents[axis];
  }
  return "in element " + testing::PrintToString(index);
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Case& spec) {
  out << "\n  dst: " << spec.dst << "\n  src: " << spec.src;
  if (spec.src_with_dst) out << " of dst's allocation";
  if (spec.addend)
    out << "\n  verb " << static_cast<int>(spec.verb) << ", addend: " << *spec.addend;
  if (spec.addend_with_dst) out << " of dst's allocation";
  if (spec.axes) out << "\n  axes: " << testing::PrintToString(*spec.axes);
  return out;
}

Trial::Trial(const Case& spec, Memory dst_memory, Memory src_memory) : spec_(spec) {
  // An allocation that also holds an input has no guard at its end, as that would hide stray reads.
  const bool shared = spec.src_with_dst || spec.addend_with_dst;
  spec_.dst.start += guard_bytes;
  std::int64_t size = spec_.dst.end() + (shared ? 0 : guard_bytes);
  const auto share = [&](Layout& input) {
    input.start += guard_bytes;
    size = std::max(size, input.end());
  };
  if (spec.src_with_dst) share(spec_.src);
  if (spec_.addend && spec.addend_with_dst) share(*spec_.addend);

  Random random(size);
  initial_ = make_bytes(random, shared ? spec.dst.element.dtype : Dtype::opaque, size, {});
  call_.dst = place(spec_.dst, dst_memory, initial_);
  const auto add_input = [&](const Layout& layout, bool with_dst, const auto& values,
                             Array& array) {
    if (with_dst) {
      array = layout.at(allocations_.front().data(), dst_memory);
      return initial_;
    }
    Bytes bytes = make_bytes(random, layout.element.dtype, layout.end(), values);
    array = place(layout, src_memory, bytes);
    return bytes;
  };

  expected_ = initial_;
  const Bytes src = add_input(spec_.src, spec.src_with_dst, spec.src_values, call_.src);
  if (spec_.addend) {
    const Bytes addend =
        add_input(*spec_.addend, spec.addend_with_dst, spec.addend_values, call_.addend.emplace());
    run_reference(spec_, expected_, src, addend);
  } else {
    run_reference(spec_, expected_, src, src);
  }
  call_.verb = spec.verb;
  if (spec.axes) call_.axes = *spec.axes;
  actual_.resize(size);
}

Array Trial::place(const Layout& layout, Memory memory, const Bytes& bytes) {
  const Allocation& allocation = allocations_.emplace_back(memory, bytes.size());
  allocation.write(0, bytes);
  return layout.at(allocation.data(), memory);
}

testing::AssertionResult Trial::holds(const Bytes& wanted) {
  allocations_.front().read(0, actual_);
  allocations_.front().write(0, initial_);

  const auto agree = [&] {
    return wanted.empty() || std::memcmp(actual_.data(), wanted.data(), wanted.size()) == 0;
  };
  if (agree()) return testing::AssertionSuccess();
  if (&wanted == &expected_ && computes(spec_)) {
    const Dtype scalar = scalar_of(spec_.dst.element.dtype);
    const auto size = static_cast<std::int64_t>(size_of(scalar));
    for_each_element(std::array{&std::as_const(spec_.dst)}, [&](auto element) {
      for (std::int64_t at = element[0]; at < element[0] + spec_.dst.element.size; at += size) {
        if (is_nan(scalar, load_bits(&wanted[at], size)) &&
            is_nan(scalar, load_bits(&actual_[at], size))) {
          std::memcpy(&actual_[at], &wanted[at], size);
        }
      }
    });
    if (agree()) return testing::AssertionSuccess();
  }
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    if (actual_[at] != wanted[at] && wrong++ == 0) first = at;
  }
  const std::size_t word = std::min<std::size_t>(8, wanted.size() - first);
  std::ostringstream message;
  message << wrong << " wrong bytes, the first at " << first << ", "
          << locate(spec_.dst, static_cast<std::int64_t>(first)) << std::hex << ": 0x"
          << load_bits(&actual_[first], word) << " instead of 0x" << load_bits(&wanted[first], word)
          << " (0x" << load_bits(&initial_[first], word) << " before the call)" << std::dec
          << spec_;
  return testing::AssertionFailure() << message.str();
}

}  // namespace restride::test
