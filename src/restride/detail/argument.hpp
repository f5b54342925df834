// The arrays that stand for others in a batch or an exchange, and those that take their places.
#pragma once

#include <concepts>
#include <initializer_list>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include <restride/array.hpp>

namespace restride {

inline constexpr int max_parameters = 32;

namespace detail {

/// restride/detail/checked_call.hpp defines this for the operands, since that takes Kokkos.
template <class X>
struct AsArgument {};

template <class X>
concept Passable = requires {
  &AsArgument<X>::describe;
};

/// An operand, for the length of one run.
struct Argument : Array {
  template <Passable X>
  Argument(const X& x)
      : Array(AsArgument<X>::describe(x)),
        object(&x),
        label_of(AsArgument<X>::label),
        mark_modified(AsArgument<X>::mark) {}

  [[nodiscard]] std::string label() const { return label_of(object); }

  const void* object;
  std::string (*label_of)(const void* object);
  void (*mark_modified)(const void* object);
};

/// A description that keeps nothing alive.
struct Parameter : Array {
  Parameter(const Array& array, std::string label = {}) : Array(array), label(std::move(label)) {}
  template <Passable X>
  Parameter(const X& x) : Parameter(AsArgument<X>::describe(x), AsArgument<X>::label(&x)) {}

  std::string label;
};

/// A braced list of operands, or any container of them, for the length of one call.
template <class Item>
class ListOf {
 public:
  ListOf(std::initializer_list<Item> list) : items_(list) {}
  template <std::ranges::forward_range Range>
  requires(std::is_lvalue_reference_v<std::ranges::range_reference_t<const Range>>&&
               std::convertible_to<std::ranges::range_reference_t<const Range>, Item>)
      ListOf(const Range& range)
      : own_(std::ranges::begin(range), std::ranges::end(range)), items_(own_) {}
  ListOf(const ListOf&) = delete;
  ListOf& operator=(const ListOf&) = delete;

  [[nodiscard]] std::span<const Item> items() const { return items_; }

 private:
  std::vector<Item> own_;
  std::span<const Item> items_;
};

}  // namespace detail
}  // namespace restride
