#include "measure/soak.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "measure/progress.hpp"

namespace restride::bench {
namespace {

constexpr double least_share = 0.9;

/// No two chunks hold the same, so addresses that alias show. Every other pass inverts the one
/// before it, so each bit has to hold both values.
Pattern pattern_of(std::uint64_t pass, std::uint64_t chunk) {
  return {.seed = Pattern{Pattern{}.word(pass / 2)}.word(chunk), .flip = 0 - pass % 2};
}

std::string describe_mismatch(Space& space, const std::byte* got, const std::byte* wanted) {
  std::byte found{};
  std::byte right{};
  space.copy(&found, got, 1);
  space.copy(&right, wanted, 1);
  space.fence();
  return fmt::format("is {:#04x} and should be {:#04x}", static_cast<int>(found),
                     static_cast<int>(right));
}

/// The memory in chunks, of which the last holds what another should.
class Chunks {
 public:
  Chunks(Space& space, const Claim& memory)
      : space_(&space),
        data_(memory.data.get()),
        size_(std::clamp(memory.bytes / 128 / page_bytes * page_bytes, page_bytes,
                         std::int64_t{256} << 20)),
        count_(std::max<std::int64_t>(memory.bytes / size_ - 1, 0)) {}

  [[nodiscard]] std::int64_t bytes() const { return size_ * count_; }

  /// All is written before any is read, so that no cache can answer. Returns what is wrong.
  std::string pass(std::uint64_t number, const std::function<bool()>& going) const {
    for (std::int64_t i = 0; i < count_ && going(); ++i)
      space_->fill(data_ + i * size_, size_, pattern_of(number, i));
    std::byte* wanted = data_ + bytes();
    for (std::int64_t i = 0; i < count_ && going(); ++i) {
      const std::byte* got = data_ + i * size_;
      space_->fill(wanted, size_, pattern_of(number, i));
      if (const auto at = first_difference(*space_, got, wanted, size_)) {
        return fmt::format("in pass {}, byte {} of {} {}", number + 1, i * size_ + *at, bytes(),
                           describe_mismatch(*space_, got + *at, wanted + *at));
      }
    }
    return {};
  }

 private:
  Space* space_;
  std::byte* data_;
  std::int64_t size_;
  std::int64_t count_;
};

}  // namespace

void test_memory(Row& row, Space& space, const Claim& memory, const Nvml& nvml,
                 const MemoryTest& test, const std::function<bool()>& going) {
  std::set<std::string> faults;
  double next_look = 0;
  const auto watching = [&] {
    note_progress();
    if (now() < next_look) return going();
    next_look = now() + 0.1;
    for (const std::string& cause : nvml.throttling()) {
      if (cause != Nvml::power_cap || !test.allows_power_cap)
        faults.insert("throttled by " + cause);
    }
    return going();
  };
  const Chunks chunks(space, memory);
  std::vector<double> passes;
  const double end = now() + test.duration;
  do {
    const double start = now();
    row.error = chunks.pass(passes.size(), watching);
    passes.push_back(now() - start);
  } while (row.error.empty() && going() && (passes.size() < 2 || now() < end));

  const double share = static_cast<double>(chunks.bytes()) /
                       static_cast<double>(std::max<std::int64_t>(memory.free_bytes, 1));
  if (share < least_share)
    faults.insert(fmt::format("only {:.0f}% of the free memory could be tested", share * 100));
  const auto errors = nvml.uncorrected_errors();
  if (errors > 0U) faults.insert(fmt::format("uncorrected ECC errors: {}", errors.value_or(0)));
  if (errors) row.counters["ecc_errors"] = static_cast<double>(*errors);
  row.counters["of_free"] = share;
  row.fault = fmt::format("{}", fmt::join(faults, "; "));
  row.timing = summarize(passes);
  row.elements = row.bytes_read = row.bytes_written = chunks.bytes();
  row.label = fmt::format("{:.2f} GB, {:.1f}% of the free memory, {} passes; {}",
                          chunks.bytes() / 1e9, share * 100, passes.size(),
                          errors ? "ECC errors were read from NVML" : "no ECC count from NVML");
}

}  // namespace restride::bench
