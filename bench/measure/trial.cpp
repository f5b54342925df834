#include "measure/trial.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <optional>

#include "kokkos/oracle.hpp"
#include "measure/patterns.hpp"

namespace restride::bench {
namespace {

/// A NaN in every floating-point type.
constexpr std::byte poison_byte{0xFF};

/// Lies on each side of the output, to catch stray writes.
constexpr std::int64_t guard_bytes = page_bytes;

std::int64_t whole_pages(std::int64_t bytes) {
  return (bytes + page_bytes - 1) / page_bytes * page_bytes;
}

std::int64_t plain_bytes_of(const Case& work) {
  if (work.operation == Operation::fill) return work.bytes_written();
  if (!work.crosses_spaces()) return (work.bytes_read() + work.bytes_written()) / 2;
  return work.src().memory == Memory::device ? work.bytes_written() : work.bytes_read();
}

/// The index of the element that lies this many elements after the array's first, if there is one.
std::optional<Extents> index_at(const Array& array, std::int64_t offset) {
  std::vector<int> axes(array.rank);
  std::iota(axes.begin(), axes.end(), 0);
  std::erase_if(axes, [&](int axis) { return array.extents[axis] == 1; });
  std::sort(axes.begin(), axes.end(),
            [&](int a, int b) { return std::abs(array.strides[a]) > std::abs(array.strides[b]); });
  for (const int axis : axes) {
    if (array.strides[axis] < 0) offset -= array.strides[axis] * (array.extents[axis] - 1);
  }
  Extents index(array.rank);
  for (const int axis : axes) {
    const std::int64_t stride = std::abs(array.strides[axis]);
    const std::int64_t last = array.extents[axis] - 1;
    const std::int64_t steps = std::clamp<std::int64_t>(offset / stride, 0, last);
    index[axis] = array.strides[axis] < 0 ? last - steps : steps;
    offset -= steps * stride;
  }
  if (offset != 0) return {};
  return index;
}

/// NaN if either is.
double difference(Dtype dtype, const std::byte* a, const std::byte* b) {
  const double real = load_number(dtype, a) - load_number(dtype, b);
  if (dtype != Dtype::c64 && dtype != Dtype::c128) return std::fabs(real);
  const std::size_t half = size_of(dtype) / 2;
  return std::hypot(real, load_number(dtype, a + half) - load_number(dtype, b + half));
}

}  // namespace

Trial::Trial(Space& space, const Case& work, std::uint64_t seed)
    : space_(&space),
      work_(work),
      plain_bytes_(plain_bytes_of(work)),
      output_bytes_(whole_pages(work.dst().bytes()) + 2 * guard_bytes) {
  std::int64_t input_bytes = whole_pages(work.src().bytes());
  if (work.operation == Operation::add) input_bytes += whole_pages(work.layouts[2].bytes());
  input_bytes = std::max(input_bytes, whole_pages(plain_bytes_));
  const std::int64_t output_room = std::max(output_bytes_, whole_pages(plain_bytes_));

  source_ = inputs_ = space.buffer(Memory::device, input_bytes + output_room + output_bytes_);
  target_ = output_ = inputs_ + input_bytes;
  expected_ = output_ + output_room;
  if (work.src().memory != Memory::device) source_ = space.buffer(work.src().memory, input_bytes);
  if (work.dst().memory != Memory::device) target_ = space.buffer(work.dst().memory, output_room);
  operands_ = operands_at(target_, source_);

  if (work.operation == Operation::fill) {
    space.set(inputs_, memset_byte, input_bytes);
  } else {
    space.fill(inputs_, input_bytes, pattern_for(work.src().dtype, work.dst().dtype, seed));
  }
  if (work.operation == Operation::add) {
    const Layout& addend = work.layouts[2];
    space.fill(inputs_ + whole_pages(work.src().bytes()), whole_pages(addend.bytes()),
               pattern_for(addend.dtype, work.dst().dtype, ~seed));
  }
  if (source_ != inputs_) space.copy(source_, inputs_, input_bytes);
  space.set(expected_, poison_byte, output_bytes_);
  space.oracle(operands_at(expected_, inputs_));
  space.fence();
}

Operands Trial::operands_at(std::byte* output, std::byte* inputs) const {
  Operands operands = work_.operands();
  const auto place = [&](Array& array, std::byte* base, const Layout& layout) {
    array.data = base + layout.first_byte();
    if (space_->place() == Place::host) array.memory = Memory::host;
  };
  place(operands.dst, output + guard_bytes, work_.dst());
  place(operands.src, inputs, work_.src());
  if (operands.addend) {
    place(*operands.addend, inputs + whole_pages(work_.src().bytes()), work_.layouts[2]);
  }
  return operands;
}

Operands Trial::plain_copy() const {
  const auto bytes = [&](std::byte* data, const Array& like) {
    return make_array(data, Dtype::u8, like.memory, std::array{plain_bytes_},
                      std::array<std::int64_t, 1>{1});
  };
  return {bytes(target_, operands_.dst), bytes(source_, operands_.src)};
}

void Trial::poison() {
  const std::int64_t bytes = std::max(output_bytes_, plain_bytes_);
  space_->set(output_, poison_byte, bytes);
  if (target_ != output_) space_->copy(target_, output_, bytes);
  space_->fence();
}

std::string Trial::verify(Expect expect) {
  const bool result = expect == Expect::result;
  const std::byte* expected = result ? expected_ : inputs_;
  const std::int64_t bytes = result ? output_bytes_ : plain_bytes_;
  if (target_ != output_) space_->copy(output_, target_, bytes);
  if (space_->equal(output_, expected, bytes)) return {};
  return result ? explain(expected, bytes, operands_.dst, guard_bytes + work_.dst().first_byte())
                : explain(expected, bytes, plain_copy().dst, 0);
}

std::string Trial::explain(const std::byte* expected, std::int64_t bytes, const Array& array,
                           std::int64_t first_byte) const {
  constexpr std::int64_t chunk = std::int64_t{2} << 20;
  const auto size = static_cast<std::int64_t>(array.element_size);
  std::vector<std::byte> got(std::min(chunk, bytes));
  std::vector<std::byte> wanted(got.size());
  std::string first;
  std::int64_t count = 0;
  double largest = 0;
  for (std::int64_t done = 0; done < bytes; done += chunk) {
    const std::int64_t length = std::min(chunk, bytes - done);
    if (space_->equal(output_ + done, expected + done, length)) continue;
    space_->copy(got.data(), output_ + done, length);
    space_->copy(wanted.data(), expected + done, length);
    space_->fence();
    for (std::int64_t at = 0; at < length; at += size) {
      if (std::memcmp(&got[at], &wanted[at], size) == 0) continue;
      // NaN counts only until there is a number to report.
      const double gap = difference(array.dtype, &got[at], &wanted[at]);
      largest = count == 0 ? gap : std::fmax(largest, gap);
      if (count++ > 0) continue;
      const std::int64_t offset = (done + at - first_byte) / size;
      const auto index = index_at(array, offset);
      first = index ? fmt::format("at index ({}), which is {} and should be {}",
                                  fmt::join(*index, ", "), load_number(array.dtype, &got[at]),
                                  load_number(array.dtype, &wanted[at]))
                    : fmt::format("outside the array, {} elements from its start", offset);
    }
  }
  return fmt::format("{} wrong element{}, the first {}; largest difference {}", count,
                     count == 1 ? "" : "s", first, largest);
}

}  // namespace restride::bench
