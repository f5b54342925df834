#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <fstream>

#include "input/text.hpp"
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

/// Linux gives no name for an Arm processor, but a part number.
std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    const std::vector<std::string> parts = split(line, ":");
    if (parts[0] == "model name" || parts[0] == "cpu") return parts.back();
    if (parts[0] == "CPU part") return "CPU part " + parts.back();
  }
  return "CPU";
}

class CpuSpace final : public Space {
 public:
  explicit CpuSpace(int sharers) : share_(sharers) {}

  [[nodiscard]] Place place() const override { return Place::host; }
  [[nodiscard]] Hardware hardware() const override {
    Hardware found;
    found.cpu = fmt::format("{}, {} thread{}", processor_name(), host_threads(),
                            host_threads() == 1 ? "" : "s");
    return found;
  }

  std::byte* buffer(Memory memory, std::int64_t bytes) override {
    return (memory == Memory::device ? arrays_ : twin_).resize(bytes);
  }

  Claim claim_free_memory() override {
    for (HostBuffer* cases : {&arrays_, &twin_}) cases->resize(1);
    const auto buffer = std::make_shared<HostBuffer>(share_);
    // What is available moves a little while other programs run.
    const std::int64_t bytes = share_.available() / 100 * 99;
    return {{buffer, buffer->resize(bytes)}, bytes, share_.free_at_start()};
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
    // The yardstick is the C library's. Given a direct call, icpx would put in a copy of its own.
    void* (*const volatile library_memcpy)(void*, const void*, std::size_t) = std::memcpy;
    split_bytes(bytes, [&](std::int64_t offset, std::size_t size) {
      library_memcpy(dst + offset, src + offset, size);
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
  HostShare share_;
  HostBuffer arrays_{share_};
  HostBuffer twin_{share_};
  HostBuffer eviction_{share_};
  std::int64_t eviction_bytes_ = 2 * host_cache_bytes(1);
  std::byte* other_data_ = nullptr;
};

}  // namespace

std::int64_t host_cache_bytes(int sharers) {
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  std::int64_t largest = std::int64_t{8} << 20;  // For systems that list no caches.
  for (const auto& cache : cpu.caches) {
    const int copies =
        std::clamp(cpu.num_cpus / std::max(cache.num_sharing, 1), 1, host_threads() * sharers);
    largest = std::max(largest, std::int64_t{cache.size} * copies / sharers);
  }
  return largest;
}

std::unique_ptr<Space> make_host_space(int sharers) { return std::make_unique<CpuSpace>(sharers); }

}  // namespace restride::bench
