// The device of a HIP or SYCL build, for code that includes none of Kokkos's headers. Work is
// queued on the default instance.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <native/pattern.hpp>
#include <restride/array.hpp>

namespace restride::bench::device {

/// May be called before Kokkos starts.
int count();

struct Facts {
  std::string name;
  std::string driver;
  std::vector<unsigned char> uuid;  ///< Empty if the back end doesn't say.
  std::int64_t cache_bytes = 0;     ///< The last level, or more.
  std::int64_t available_bytes = 0;
};

Facts facts();

/// Of `device` or `pinned` memory. Throws `std::runtime_error` if there is no room.
std::shared_ptr<std::byte> allocate(Memory memory, std::int64_t bytes);

/// Allocates on the GPU that is `step` places after this one, or throws `Skip`. Empty with SYCL,
/// whose devices share no context.
std::function<std::shared_ptr<std::byte>(int step, std::int64_t bytes)> peer_allocator();

/// Either side may be any kind of memory.
void copy(std::byte* dst, const std::byte* src, std::int64_t bytes);
void set(std::byte* data, std::byte value, std::int64_t bytes);
/// `bytes` is a multiple of 8.
void fill(std::byte* data, std::int64_t bytes, const restride_native::Pattern& pattern);
/// Sets `*flag` to 1 if the buffers differ, and leaves it alone otherwise.
void flag_difference(const std::byte* a, const std::byte* b, std::int64_t bytes, std::byte* flag);
void fence();

}  // namespace restride::bench::device
