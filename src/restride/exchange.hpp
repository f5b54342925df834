// Moves global arrays between two ways of sharing them out among MPI ranks.
#pragma once

#include <mpi.h>

#include <type_traits>
#include <vector>

#include <restride/block.hpp>
#include <restride/detail/checked_call.hpp>
#include <restride/detail/exchange_base.hpp>
#include <restride/detail/owner.hpp>

namespace restride {
namespace detail {

template <bool host, DualView Dual>
Hold hold_side(const Dual& dual) {
  return {owner_of(dual),
          [](const void* owner) {
            const auto& held = *static_cast<const Dual*>(owner);
            return host ? held.need_sync_host() : held.need_sync_device();
          },
          [](const void* owner) {
            Dual handle = *static_cast<const Dual*>(owner);  // Copies share their flags.
            if constexpr (!std::is_const_v<typename Known<Dual>::Element>)
              host ? handle.modify_host() : handle.modify_device();
          }};
}

template <class X>
Hold hold_of(const X& x) {
  if constexpr (IsAdapted<X>) {
    return hold_of(x.container);
  } else if constexpr (DualView<X>) {
    return uses_host_side<AnySpace>(x) ? hold_side<true>(x) : hold_side<false>(x);
  } else {
    return {owner_of(x)};
  }
}

}  // namespace detail

/// An operand, the global index of its first element, and which global array it is a part of.
struct Piece : detail::HeldPiece {
  template <Operand X>
  Piece(const X& x, const Axes& first, int field = 0)
      : HeldPiece{detail::operand<detail::AnySpace>(x), first, field, detail::label_of(x),
                  detail::hold_of(x)} {}
};

/// Each rank says which pieces it wants (`to`) and which it has (`from`). It keeps the managed
/// Views of those that lie in no parameter alive, and must be destroyed before Kokkos ends.
class Exchange : public detail::ExchangeBase {
 public:
  /// All ranks of `comm` call this together. A mistake on any throws the same `Error` on all.
  template <ExecutionSpace Space>
  Exchange(const Space& exec, MPI_Comm comm, const std::vector<Piece>& to,
           const std::vector<Piece>& from, const ExchangeOptions& options = {})
      : ExchangeBase(
            detail::Instance(exec), [] { return Kokkos::is_initialized(); }, comm,
            {to.begin(), to.end()}, {from.begin(), from.end()}, options) {}
};

}  // namespace restride
