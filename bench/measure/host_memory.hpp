#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace restride::bench {

/// Throws `Skip` unless `bytes` is at most `available`. `kind` is a word such as "host".
void require_memory(std::int64_t bytes, std::int64_t available, const char* kind);

/// What this process can take without swapping or being killed, if `sharers` processes do the same.
std::int64_t available_host_bytes(int sharers);

/// Ordinary host memory, aligned to a page.
class HostBuffer {
 public:
  explicit HostBuffer(int sharers) : sharers_(sharers) {}

  /// A new size gets new pages, so that each lies near the thread that will first touch it.
  /// Throws `Skip` if there is no room.
  std::byte* resize(std::int64_t bytes);

 private:
  struct Free {
    void operator()(std::byte* data) const { std::free(data); }
  };

  int sharers_;
  std::int64_t bytes_ = 0;
  std::unique_ptr<std::byte, Free> data_;
};

}  // namespace restride::bench
