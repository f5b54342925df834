// What one rank's patches mean in one direction, before any message or batch is laid out.
#pragma once

#include <cstddef>
#include <vector>

#include <restride/batch_plan.hpp>

#include "batch/parameters.hpp"
#include "exchange/patches.hpp"

namespace restride::detail::exchange {

inline constexpr std::size_t direction_count = static_cast<std::size_t>(Direction::fold_max) + 1;

/// One rank's part in an exchange.
struct Share {
  int rank = 0;
  Pieces pieces;
  std::vector<Parameter> parameters = {};
  std::vector<Patch> patches = {};

  /// Lets go of the pieces that lie in parameters. Since their memory may then come to hold
  /// anything, even the exchange's own buffers, they move to addresses that nothing else has.
  void detach_parameters();

  /// The patch's other rank, or this one if it has no other.
  [[nodiscard]] int peer_of(const Patch& patch) const {
    return patch.ranks[patch.ranks[to_side] == rank ? from_side : to_side];
  }
  /// The other ranks of all its patches, in order.
  [[nodiscard]] std::vector<int> peers() const;
};

/// Where a stand-in for an array may start. No memory lies there.
inline std::byte* nowhere() { return reinterpret_cast<std::byte*>(std::uintptr_t{1} << 60U); }

/// The strides, in bytes, of a dense box whose axes are in the order of these.
Words dense_like(Indices strides, Indices extents, std::int64_t element);

/// The same elements, dense at that address.
Array dense_at(std::byte* data, Array array);

class Moves {
 public:
  Moves(const Share& share, Direction direction);

  [[nodiscard]] Side source() const { return source_; }
  [[nodiscard]] Side target() const { return source_ == to_side ? from_side : to_side; }
  [[nodiscard]] bool folds() const { return verb_ != Verb::copy; }

  /// Throws `Error` unless the target can be written, and each field's source can go into it.
  void check_sides(const Directory& directory) const;

  /// Whether this rank reads memory that it writes. Throws `Error` if it writes some twice.
  [[nodiscard]] bool reads_what_it_writes() const;

  /// With what is read and written in each, and outside of them.
  [[nodiscard]] Parameters parameters() const;

  /// The patch's elements in one of this rank's pieces.
  [[nodiscard]] Array part_of(const Patch& patch, Side side) const;

  /// Whether its two sides are the very same elements.
  [[nodiscard]] bool stays_put(const Patch& patch) const;

  /// Lists a copy on the patch's way, and the step that ends in its target.
  void pass(BatchList& batch, const Patch& patch, const Array& dst, const Array& src) const;
  void deliver(BatchList& batch, const Patch& patch, const Array& src) const;

 private:
  [[nodiscard]] std::string name_in(const Patch& patch, Side side) const;
  void append(BatchList& batch, const Patch& patch, const Call& call) const;

  const Share& share_;
  Side source_;
  Verb verb_;
};

/// The array's elements, without a factor or a conjugate.
Array unscaled(Array array);

}  // namespace restride::detail::exchange
