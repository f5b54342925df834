// Gathers and scatters through a list of indices.
#pragma once

#include <cstdint>

#include <restride/adaptors.hpp>
#include <restride/detail/checked_call.hpp>

namespace restride {

/// Your promise that no index comes twice, which the list of an output needs.
template <Operand List>
detail::Unique<List> unique(const List& list) {
  return {list};
}

/// As NumPy's `take`: place `i` along `axis` is place `list(i)` of `x`. The list has rank 1, and
/// integers of 32 or 64 bits. It is read when a call runs.
template <Operand X, Operand List>
auto taken(const X& x, int axis, const List& list) {
  const auto whole = detail::holding(x, describe(x));
  return detail::Taken<std::remove_const_t<decltype(whole)>, List, false>{
      whole, detail::list_for(whole, axis, describe(list)), list};
}

template <Operand X, class List>
auto taken(const X& x, int axis, const detail::Unique<List>& promised) {
  const auto plain = taken(x, axis, promised.list);
  return detail::Taken<decltype(plain.whole), List, true>{plain.whole, plain.list, plain.indices};
}

namespace detail {

template <class Space, class X, class Holes, class Fillers>
void fill_holes_on(const Space& exec, const X& x, int axis, std::int64_t kept, const Holes& holes,
                   const Fillers& fillers) {
  const auto head = taken(sliced(x, axis, 0, kept), axis, holes);
  const std::int64_t extent = describe(x).extents[head.list.axis];
  auto tail = taken(sliced(x, axis, kept, extent - kept), axis, fillers);
  tail.list.first = kept;
  copy_on(exec, head, tail, {});
}

}  // namespace detail

/// `x(holes(i)) = x(fillers(i))` along `axis`, after which only the first `kept` places are needed.
/// A hole must be below `kept`, and a filler `kept` or more; any other index is out of range.
template <ExecutionSpace Space, Operand X, class Holes, Operand Fillers>
void fill_holes(const Space& exec, const X& x, int axis, std::int64_t kept, const Holes& holes,
                const Fillers& fillers) {
  detail::fill_holes_on(exec, x, axis, kept, holes, fillers);
}

template <Operand X, class Holes, Operand Fillers>
void fill_holes(const X& x, int axis, std::int64_t kept, const Holes& holes,
                const Fillers& fillers) {
  detail::fill_holes_on(detail::AnySpace{}, x, axis, kept, holes, fillers);
}

}  // namespace restride
