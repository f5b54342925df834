#include <benchmark/benchmark.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "kokkos/oracle.hpp"
#include "kokkos/runtime.hpp"
#include "measure/host_memory.hpp"
#include "measure/space.hpp"

namespace restride::bench {
namespace {

constexpr std::int64_t line_bytes = 64;

/// Gives each thread a range of bytes that shares no cache line with another's.
void split_bytes(std::int64_t bytes,
                 const std::function<void(std::int64_t offset, std::size_t size)>& body) {
  host_parallel((bytes + line_bytes - 1) / line_bytes, [&](std::int64_t begin, std::int64_t end) {
    body(begin * line_bytes, std::min(end * line_bytes, bytes) - begin * line_bytes);
  });
}

/// The most cache that the host's threads can use between them.
std::int64_t cache_bytes() {
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  std::int64_t largest = std::int64_t{8} << 20;  // For systems that list no caches.
  for (const auto& cache : cpu.caches) {
    const int copies = std::clamp(cpu.num_cpus / std::max(cache.num_sharing, 1), 1, host_threads());
    largest = std::max(largest, std::int64_t{cache.size} * copies);
  }
  return largest;
}

class CpuSpace final : public Space {
 public:
  explicit CpuSpace(int sharers) : arrays_(sharers), twin_(sharers), eviction_(sharers) {}

  [[nodiscard]] Place place() const override { return Place::host; }
  [[nodiscard]] Hardware hardware() const override { return {}; }

  std::byte* buffer(Memory memory, std::int64_t bytes) override {
    return (memory == Memory::device ? arrays_ : twin_).resize(bytes);
  }

  void fill(std::byte* data, std::int64_t bytes, const Pattern& pattern) override {
    host_parallel(bytes / 8, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) {
        const std::uint64_t word = pattern.word(i);
        std::memcpy(data + 8 * i, &word, sizeof(word));
      }
    });
  }

  void set(std::byte* data, std::byte value, std::int64_t bytes) override {
    split_bytes(bytes, [&](std::int64_t offset, std::size_t size) {
      std::memset(data + offset, static_cast<int>(value), size);
    });
  }

  void copy(std::byte* dst, const std::byte* src, std::int64_t bytes) override {
    split_bytes(bytes, [&](std::int64_t offset, std::size_t size) {
      std::memcpy(dst + offset, src + offset, size);
    });
  }

  bool equal(const std::byte* a, const std::byte* b, std::int64_t bytes) override {
    std::atomic<bool> same = true;
    split_bytes(bytes, [&](std::int64_t offset, std::size_t size) {
      if (std::memcmp(a + offset, b + offset, size) != 0) same = false;
    });
    return same;
  }

  void oracle(const Operands& operands) override { kokkos_oracle(Place::host, operands); }

  void wait(double seconds) override {
    for (const double end = now() + seconds; now() < end;) {
    }
  }

  // Serial and OpenMP have finished a kernel when its launch returns.
  void fence() override {}

  void flush_cache() override {
    if (other_data_ == nullptr) {
      other_data_ = eviction_.resize(eviction_bytes_);
      // Pages that were never written would all be one page of zeros.
      set(other_data_, std::byte{1}, eviction_bytes_);
    }
    split_bytes(eviction_bytes_, [&](std::int64_t offset, std::size_t size) {
      std::byte seen{};
      for (std::size_t i = 0; i < size; i += line_bytes) seen |= other_data_[offset + i];
      benchmark::DoNotOptimize(seen);
    });
  }

  [[nodiscard]] bool has_own_clock() const override { return false; }

  double time(const Task& task, bool cold) override {
    if (cold) flush_cache();
    return wall_time(*this, task);
  }

 private:
  HostBuffer arrays_;
  HostBuffer twin_;
  HostBuffer eviction_;
  std::int64_t eviction_bytes_ = 2 * cache_bytes();
  std::byte* other_data_ = nullptr;
};

}  // namespace

std::unique_ptr<Space> make_host_space(int sharers) { return std::make_unique<CpuSpace>(sharers); }

}  // namespace restride::bench
