// The place where a run takes place: its memory, its oracle and its timer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include <native/pattern.hpp>

#include "operands.hpp"

namespace restride::bench {

using restride_native::Pattern;

/// Buffers start on a multiple of this.
inline constexpr std::int64_t page_bytes = 4096;

struct Hardware {
  std::string gpu;  ///< Empty on the host, as are the next three.
  std::string uuid;
  std::string pci_bus_id;
  std::string driver;
  std::optional<double> nominal_gb_per_s;
  std::string cpu = {};  ///< Only on the host, with the number of threads.

  /// Those of one model should be equally fast.
  [[nodiscard]] const std::string& model() const { return gpu.empty() ? cpu : gpu; }
};

struct Claim {
  std::shared_ptr<std::byte> data;
  std::int64_t bytes = 0;
  std::int64_t free_bytes = 0;  ///< What was free before.
};

class Space {
 public:
  virtual ~Space() = default;

  [[nodiscard]] virtual Place place() const = 0;
  [[nodiscard]] virtual Hardware hardware() const = 0;

  /// The one buffer of this kind of memory, with at least this size. It is valid until the next
  /// call for the same kind. Throws `Skip` if there is no room.
  virtual std::byte* buffer(Memory memory, std::int64_t bytes) = 0;

  /// All of the space's own memory that is safe to take, once the cases' buffer is freed. Throws
  /// `Skip` if it can't be had.
  virtual Claim claim_free_memory() = 0;

  /// `bytes` is a multiple of 8.
  virtual void fill(std::byte* data, std::int64_t bytes, const Pattern& pattern) = 0;
  virtual void set(std::byte* data, std::byte value, std::int64_t bytes) = 0;
  /// The plain copy that everything is compared with. Either side may be host memory.
  virtual void copy(std::byte* dst, const std::byte* src, std::int64_t bytes) = 0;
  virtual bool equal(const std::byte* a, const std::byte* b, std::int64_t bytes) = 0;

  /// Does the operation in the plainest way, with no code of the library.
  virtual void oracle(const Operands& operands) = 0;

  /// Keeps the place busy this long. Throws `UsageError` if it has no clock to wait on.
  virtual void wait(double seconds) = 0;
  /// Throws if the device has faulted.
  virtual void fence() = 0;

  /// Leaves nothing of the operands in the last-level cache.
  virtual void flush_cache() = 0;
  /// Whether `time` reads a clock on the device. If not, it is wall time up to a fence.
  [[nodiscard]] virtual bool has_own_clock() const = 0;
  /// The seconds that the task's work takes.
  virtual double time(const Task& task, bool cold) = 0;
};

/// `sharers` is the number of ranks on this node, which divide its memory.
std::unique_ptr<Space> make_host_space(int sharers);

/// The most cache that the host's threads can use between them, if `sharers` ranks run at once.
std::int64_t host_cache_bytes(int sharers);

/// Fences, runs the task and fences again, and returns the seconds of the last two steps.
double wall_time(Space& space, const Task& task);

/// The first byte at which two buffers of the space differ.
std::optional<std::int64_t> first_difference(Space& space, const std::byte* a, const std::byte* b,
                                             std::int64_t bytes);

/// The steady clock, in seconds.
double now();

}  // namespace restride::bench
