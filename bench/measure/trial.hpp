// A case's arrays, filled, with the answer that every implementation must give.
#pragma once

#include <cstdint>
#include <string>

#include "input/case.hpp"
#include "measure/arena.hpp"

namespace restride::bench {

inline constexpr std::byte memset_byte{0x5A};

class Trial final : public Arena {
 public:
  /// Throws `Skip` if the case doesn't fit in memory.
  Trial(Space& space, const Case& work, std::uint64_t seed);

  [[nodiscard]] Space& space() const override { return *space_; }
  [[nodiscard]] std::int64_t plain_bytes() const override { return plain_bytes_; }
  [[nodiscard]] bool needs_wall_time() const override { return work_.crosses_spaces(); }
  [[nodiscard]] const Operands& operands() const { return operands_; }

  /// A dense copy of bytes that moves as much as the case does, between the same kinds of memory.
  [[nodiscard]] Operands plain_copy() const;

  void poison() override;

  /// It names the first wrong index and the largest difference.
  std::string verify(Expect expect) override;

 private:
  [[nodiscard]] Operands operands_at(std::byte* output, std::byte* inputs) const;
  [[nodiscard]] std::string explain(const std::byte* expected, std::int64_t bytes,
                                    const Array& array, std::int64_t first_byte) const;

  Space* space_;
  Case work_;
  std::int64_t plain_bytes_;
  std::int64_t output_bytes_;
  // All three are in the space's own memory.
  std::byte* inputs_ = nullptr;
  std::byte* output_ = nullptr;
  std::byte* expected_ = nullptr;
  // The same as the first two, unless that side of the case is on the host.
  std::byte* source_ = nullptr;
  std::byte* target_ = nullptr;
  Operands operands_;
};

}  // namespace restride::bench
