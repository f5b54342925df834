// The words of an exchange that need neither Kokkos nor MPI.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <restride/array.hpp>
#include <restride/axes.hpp>
#include <restride/detail/argument.hpp>

namespace restride {

enum class Direction {
  forward,   ///< Each wanted element takes its owner's value.
  backward,  ///< Each owned element takes the value of the one that wants it.
  fold,      ///< Each owned element has the values of all that want it added to it.
  fold_min,  ///< Each owned element becomes the least of itself and all that want it.
  fold_max,  ///< The same, with the greatest.
};

/// Where a GPU's messages lie.
enum class Buffers {
  automatic,  ///< On the device if the MPI says that it takes that, and otherwise pinned.
  device,
  pinned,
};

/// Who owns an element that several pieces of `from` have.
enum class Owner {
  sole,   ///< That is an error.
  first,  ///< The lowest rank's first piece.
};

struct ExchangeOptions {
  Axes period = {};  ///< For each axis, or for none. An axis whose period is 0 doesn't wrap.
  Buffers buffers = Buffers::automatic;
  Owner owner = Owner::sole;
  /// Every piece that lies in one of these moves with it, to the array that a run is given in its
  /// place. The exchange doesn't keep them alive.
  std::vector<detail::Parameter> parameters = {};
};

namespace detail {

/// Keeps an operand's memory alive.
struct Hold {
  std::shared_ptr<const void> owner = {};
  /// Only for a DualView: whether the side in use needs a sync, and how to mark it as modified.
  bool (*is_stale)(const void* owner) = nullptr;
  void (*mark_modified)(const void* owner) = nullptr;
};

/// restride/exchange.hpp defines this, since that takes Kokkos.
template <class X>
Hold hold_of(const X& x);

struct HeldPiece {
  Array array;
  Axes first;
  int field = 0;
  std::string label = {};
  Hold hold = {};
};

/// An argument that an exchange needs until it finishes.
struct HeldArgument : Argument {
  template <Passable X>
  HeldArgument(const X& x) : Argument(x), hold(hold_of(x)) {}

  Hold hold;
};

}  // namespace detail
}  // namespace restride
