// Writes and reads the memory that an operand spans, which takes no kernel to compile.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <type_traits>
#include <vector>

namespace restride::test {

template <class To, class From>
void move_bytes(void* to, const void* from, std::size_t bytes) {
  Kokkos::fence();
  Kokkos::Impl::DeepCopy<To, From>(to, from, bytes);
  Kokkos::fence();
}

template <class V>
auto stored(const V& view) {
  std::vector<std::remove_const_t<typename V::value_type>> values(view.span());
  move_bytes<Kokkos::HostSpace, typename V::memory_space>(values.data(), view.data(),
                                                          values.size() * sizeof(values[0]));
  return values;
}

/// Each element holds its place in memory.
template <class V>
V numbered(const V& view) {
  std::vector<typename V::value_type> values(view.span());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int>(i);
  move_bytes<typename V::memory_space, Kokkos::HostSpace>(view.data(), values.data(),
                                                          values.size() * sizeof(values[0]));
  return view;
}

/// Zeroed memory for unmanaged Views, which compile much faster than those that allocate.
template <class MemorySpace>
class Arena {
 public:
  Arena() {
    move_bytes<MemorySpace, Kokkos::HostSpace>(data_, std::vector<char>(size).data(), size);
  }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { Kokkos::kokkos_free<MemorySpace>(data_); }

  /// A View of up to 512 bytes.
  template <class V, class... Extents>
  V make(Extents... extents) {
    used_ += 512;
    return V(reinterpret_cast<typename V::value_type*>(data_ + used_), extents...);
  }

 private:
  static constexpr std::size_t size = 1U << 14U;
  char* data_ = static_cast<char*>(Kokkos::kokkos_malloc<MemorySpace>("arena", size));
  std::size_t used_ = 0;
};

}  // namespace restride::test
