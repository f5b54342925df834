// The GPU of a HIP or SYCL build, through Kokkos alone.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <stdexcept>

#include "errors.hpp"
#include "kokkos/device.hpp"
#include "kokkos/oracle.hpp"
#include "measure/gpu.hpp"
#include "measure/host_memory.hpp"
#include "measure/implementations.hpp"

namespace restride::bench {
namespace {

/// Device or pinned memory, aligned to a page. It only grows, since allocating is slow.
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  /// Of pinned memory.
  explicit DeviceBuffer(const HostShare& share) : pinned_(share) {}

  std::byte* reserve(std::int64_t bytes) {
    if (bytes > bytes_) {
      release();
      const char* kind = pinned_ ? "pinned" : "device";
      if (pinned_) {
        taken_ = pinned_->take(bytes + page_bytes, kind);
      } else {
        require_memory(bytes + page_bytes, device::facts().available_bytes, kind);
      }
      try {
        data_ = device::allocate(pinned_ ? Memory::pinned : Memory::device, bytes + page_bytes);
      } catch (const std::runtime_error&) {
        throw Skip(fmt::format("can't allocate {:.2f} GB of {} memory", bytes / 1e9, kind));
      }
      bytes_ = bytes;
    }
    return data_.get() + -reinterpret_cast<std::uintptr_t>(data_.get()) % page_bytes;
  }

  void release() {
    data_.reset();
    bytes_ = 0;
    taken_.reset();
  }

 private:
  std::optional<HostShare> pinned_;
  std::shared_ptr<void> taken_;
  std::shared_ptr<std::byte> data_;
  std::int64_t bytes_ = 0;
};

class KokkosSpace final : public Space {
 public:
  explicit KokkosSpace(int sharers) : share_(sharers) {
    zeros_ = scratch_.reserve(flush_bytes_ + 1);
    set(zeros_, std::byte{0}, flush_bytes_);
    // An idle GPU has lowered its clocks.
    for (const double end = now() + 0.05; now() < end; fence()) flush_cache();
  }

  [[nodiscard]] Place place() const override { return Place::device; }

  [[nodiscard]] Hardware hardware() const override {
    const device::Facts facts = device::facts();
    return {facts.name, fmt::format("{:02x}", fmt::join(facts.uuid, "")), {}, facts.driver, {}};
  }

  std::byte* buffer(Memory memory, std::int64_t bytes) override {
    fence();
    if (memory == Memory::host) return pageable_.resize(bytes);
    return (memory == Memory::pinned ? pinned_ : arrays_).reserve(bytes);
  }

  Claim claim_free_memory() override {
    arrays_.release();
    const auto buffer = std::make_shared<DeviceBuffer>();
    const std::int64_t free = device::facts().available_bytes;
    return {{buffer, buffer->reserve(usable_part(free))}, usable_part(free), free};
  }

  void fill(std::byte* data, std::int64_t bytes, const Pattern& pattern) override {
    device::fill(data, bytes, pattern);
  }

  void set(std::byte* data, std::byte value, std::int64_t bytes) override {
    device::set(data, value, bytes);
  }

  void copy(std::byte* dst, const std::byte* src, std::int64_t bytes) override {
    device::copy(dst, src, bytes);
  }

  bool equal(const std::byte* a, const std::byte* b, std::int64_t bytes) override {
    set(flag(), std::byte{0}, 1);
    device::flag_difference(a, b, bytes, flag());
    std::byte differs{1};
    copy(&differs, flag(), 1);
    fence();
    return differs == std::byte{0};
  }

  void oracle(const Operands& operands) override { kokkos_oracle(Place::device, operands); }

  void wait(double /*seconds*/) override {
    throw UsageError(
        "a wait needs a clock on the device, which Kokkos doesn't offer; with HIP or SYCL, use "
        "--space host");
  }

  void fence() override { device::fence(); }

  // Comparing the two halves reads all and writes nothing, so it leaves no dirty line.
  void flush_cache() override {
    device::flag_difference(zeros_, zeros_ + flush_bytes_ / 2, flush_bytes_ / 2, flag());
  }

  [[nodiscard]] bool has_own_clock() const override { return false; }

  double time(const Task& task, bool cold) override {
    if (cold) flush_cache();
    return wall_time(*this, task);
  }

 private:
  [[nodiscard]] std::byte* flag() const { return zeros_ + flush_bytes_; }

  HostShare share_;
  DeviceBuffer arrays_;
  DeviceBuffer scratch_;
  DeviceBuffer pinned_{share_};
  HostBuffer pageable_{share_};
  // A cache does not replace strictly the oldest line, so reading its size once would leave some.
  std::int64_t flush_bytes_ = 3 * (device::facts().cache_bytes / page_bytes + 1) * page_bytes;
  std::byte* zeros_ = nullptr;
};

}  // namespace

bool built_for_gpu() { return true; }

int gpu_count() { return device::count(); }

std::optional<int> choose_gpu(std::optional<int> wanted, int local_rank) {
  const int count = device::count();
  if (count == 0) {
    throw std::runtime_error(
        "no usable GPU. This build needs one even for --space host. Run it on a GPU node (with "
        "Slurm, ask for --gpus=1), and check that rocminfo or sycl-ls lists one; or build against "
        "a CPU-only Kokkos");
  }
  return pick_gpu(wanted, local_rank, count);
}

PeerAllocator peer_allocator() { return device::peer_allocator(); }

std::unique_ptr<Space> make_gpu_space(int sharers) {
  return std::make_unique<KokkosSpace>(sharers);
}

std::vector<Implementation> gpu_implementations() { return {}; }

std::function<Task(const Boxes&, std::byte*)> native_box_copier() { return {}; }

}  // namespace restride::bench
