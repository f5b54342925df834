#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <restride/array.hpp>

namespace restride::test {

/// Raw memory of exactly the size asked for, so that a sanitizer sees any access past its end.
/// A View would pad it. The constructor throws `std::bad_alloc`.
class Allocation {
 public:
  Allocation(Memory memory, std::size_t bytes);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Memory memory() const { return memory_; }

  /// Both are complete on return.
  void write(std::size_t offset, std::span<const std::byte> bytes) const;
  void read(std::size_t offset, std::span<std::byte> bytes) const;

 private:
  Memory memory_;
  std::size_t size_;
  std::byte* data_ = nullptr;
};

/// Bytes that can be allocated and touched now.
std::uint64_t available_bytes(Memory memory);

}  // namespace restride::test
