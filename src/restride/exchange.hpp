// Moves a global array between two ways of sharing it out among MPI ranks.
#pragma once

#include <mpi.h>

#include <memory>
#include <vector>

#include <restride/block.hpp>
#include <restride/describe.hpp>
#include <restride/detail/exchange_base.hpp>
#include <restride/detail/owner.hpp>

namespace restride {

/// An operand, and the global index of its first element.
struct Piece : detail::HeldPiece {
  template <Operand X>
  Piece(const X& x, const Axes& first) : HeldPiece{describe(x), first, detail::owner_of(x)} {}
};

/// Each rank says which pieces it wants (`to`) and which it has (`from`). It keeps managed Views
/// alive, and must be destroyed before Kokkos ends.
class Exchange : public detail::ExchangeBase {
 public:
  /// All ranks of `comm` call this together. A mistake on any throws the same `Error` on all.
  template <ExecutionSpace Space>
  Exchange(const Space& exec, MPI_Comm comm, const std::vector<Piece>& to,
           const std::vector<Piece>& from, const ExchangeOptions& options = {})
      : Exchange(std::make_shared<const Space>(exec), comm, to, from, options) {}

 private:
  template <class Space>
  Exchange(const std::shared_ptr<const Space>& exec, MPI_Comm comm, const std::vector<Piece>& to,
           const std::vector<Piece>& from, const ExchangeOptions& options)
      : ExchangeBase(exec, detail::Executor(*exec), comm, {to.begin(), to.end()},
                     {from.begin(), from.end()}, options) {}
};

}  // namespace restride
