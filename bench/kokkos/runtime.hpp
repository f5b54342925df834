// Kokkos's lifetime and services, for code that includes none of its headers.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace restride::bench {

class KokkosRuntime {
 public:
  /// `arguments` are Kokkos's own, such as `--kokkos-num-threads=4`.
  explicit KokkosRuntime(std::vector<std::string> arguments);
  /// Leaves Kokkos running if an exception is in flight: after a device fault, finalizing would
  /// abort before the error could be told. The process must then end by `std::_Exit`.
  ~KokkosRuntime();
  KokkosRuntime(const KokkosRuntime&) = delete;
  KokkosRuntime& operator=(const KokkosRuntime&) = delete;
};

std::string kokkos_version();
std::string kokkos_configuration();

int host_threads();

/// Splits `count` items evenly over the host's threads, and returns when all are done.
void host_parallel(std::int64_t count,
                   const std::function<void(std::int64_t begin, std::int64_t end)>& body);

/// The `cudaStream_t` of Kokkos's default instance; null in a build without CUDA.
void* device_stream();

}  // namespace restride::bench
