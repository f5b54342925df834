// The words of an exchange that need neither Kokkos nor MPI.
#pragma once

#include <memory>

#include <restride/array.hpp>
#include <restride/axes.hpp>

namespace restride {

enum class Direction {
  forward,   ///< Each wanted element takes its owner's value.
  backward,  ///< Each owned element takes the value of the one that wants it.
  fold,      ///< Each owned element has the values of all that want it added to it.
};

/// Where a GPU's messages lie.
enum class Buffers {
  automatic,  ///< On the device if the MPI says that it takes that, and otherwise pinned.
  device,
  pinned,
};

struct ExchangeOptions {
  Axes period = {};  ///< For each axis, or for none. An axis whose period is 0 doesn't wrap.
  Buffers buffers = Buffers::automatic;
};

namespace detail {

struct HeldPiece {
  Array array;
  Axes first;
  std::shared_ptr<const void> owner = {};
};

}  // namespace detail
}  // namespace restride
