#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace restride::bench {

/// Throws `Skip` unless `bytes` is at most `available`. `kind` is a word such as "host".
void require_memory(std::int64_t bytes, std::int64_t available, const char* kind);

/// The whole pages that may be taken of this much free memory. The rest is for the program itself.
std::int64_t usable_part(std::int64_t free_bytes);

/// What this process may take of the host's memory without swapping or being killed: its part of
/// what the system, and each control group that it is in, had free at the start.
class HostShare {
 public:
  /// `sharers` processes do the same, all before any of them takes its part.
  explicit HostShare(int sharers);

  [[nodiscard]] std::int64_t free_at_start() const { return free_at_start_; }
  [[nodiscard]] std::int64_t available() const;

  /// The bytes count as taken, touched or not, while the result lives. Throws `Skip` without room.
  [[nodiscard]] std::shared_ptr<void> take(std::int64_t bytes, const char* kind) const;

 private:
  std::int64_t free_at_start_;
  std::shared_ptr<std::int64_t> taken_ = std::make_shared<std::int64_t>(0);  ///< Copies share it.
};

/// Ordinary host memory, aligned to a page.
class HostBuffer {
 public:
  explicit HostBuffer(HostShare share) : share_(std::move(share)) {}

  /// A new size gets new pages, so that each lies near the thread that will first touch it.
  /// Throws `Skip` if there is no room.
  std::byte* resize(std::int64_t bytes);

 private:
  struct Free {
    void operator()(std::byte* data) const { std::free(data); }
  };

  HostShare share_;
  std::shared_ptr<void> taken_;
  std::int64_t bytes_ = 0;
  std::unique_ptr<std::byte, Free> data_;
};

}  // namespace restride::bench
