#include "support/trial.hpp"

#include <algorithm>
#include <cstring>
#include <ostream>
#include <sstream>

#include "support/numbers.hpp"

namespace restride::test {
namespace {

using Bytes = std::vector<std::byte>;

/// A multiple of every alignment that a kernel cares for, so that the guard changes none.
constexpr std::int64_t guard_bytes = 256;

bool converts(const Case& spec) { return spec.dst.element.dtype != spec.src.element.dtype; }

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

void reference_copy(const Case& spec, Bytes& dst, const Bytes& src) {
  const Layout from = spec.axes ? spec.src.transposed(*spec.axes) : spec.src;
  const Element to = spec.dst.element;
  if (to.dtype == from.element.dtype) {
    for_each_element(std::array{&spec.dst, &from},
                     [&](auto at) { std::memcpy(&dst[at[0]], &src[at[1]], to.size); });
    return;
  }
  for_each_element(std::array{&spec.dst, &from}, [&](auto at) {
    const double value = decode(from.element.dtype, load_bits(&src[at[1]], from.element.size));
    store_bits(&dst[at[0]], to.size, encode(to.dtype, value));
  });
}

void reference_add(const Case& spec, const Layout& addend, Bytes& c, const Bytes& a,
                   const Bytes& b) {
  const Dtype scalar = scalar_of(spec.dst.element.dtype);
  const auto size = static_cast<std::int64_t>(size_of(scalar));
  for_each_element(std::array{&spec.dst, &spec.src, &addend}, [&](auto at) {
    for (std::int64_t part = 0; part < spec.dst.element.size; part += size) {
      store_bits(
          &c[at[0] + part], size,
          add_bits(scalar, load_bits(&a[at[1] + part], size), load_bits(&b[at[2] + part], size)));
    }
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
  if (spec.addend) out << "\n  addend: " << *spec.addend;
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
    reference_add(spec_, *spec_.addend, expected_, src, addend);
  } else {
    reference_copy(spec_, expected_, src);
  }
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

  const Dtype scalar = scalar_of(spec_.dst.element.dtype);
  const bool computed = &wanted == &expected_ && (spec_.addend || converts(spec_));
  const std::size_t word = computed ? size_of(scalar) : 1;
  constexpr std::size_t block = 256;
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t begin = 0; begin < wanted.size(); begin += block) {
    const std::size_t end = std::min(begin + block, wanted.size());
    if (std::memcmp(&actual_[begin], &wanted[begin], end - begin) == 0) continue;
    for (std::size_t at = begin; at + word <= end; at += word) {
      const std::uint64_t got = load_bits(&actual_[at], word);
      const std::uint64_t want = load_bits(&wanted[at], word);
      if (got == want || (computed && is_nan(scalar, got) && is_nan(scalar, want))) continue;
      if (wrong++ == 0) first = at;
    }
  }
  if (wrong == 0) return testing::AssertionSuccess();

  std::ostringstream message;
  message << wrong * word << " wrong bytes, the first at " << first << ", "
          << locate(spec_.dst, static_cast<std::int64_t>(first)) << std::hex << ": 0x"
          << load_bits(&actual_[first], word) << " instead of 0x" << load_bits(&wanted[first], word)
          << " (0x" << load_bits(&initial_[first], word) << " before the call)" << std::dec
          << spec_;
  return testing::AssertionFailure() << message.str();
}

}  // namespace restride::test
