// Which operands move with a parameter, and whether some arguments can take the parameters' places.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <restride/detail/argument.hpp>

#include "core/overlap.hpp"
#include "core/tasks.hpp"

namespace restride::detail {

class Parameters {
 public:
  Parameters() = default;
  /// Throws `Error` if they are too many, or one shares an element with itself or another.
  explicit Parameters(std::span<const Parameter> given);

  [[nodiscard]] int size() const { return static_cast<int>(list_.size()); }
  [[nodiscard]] bool is_written(int parameter) const { return list_[parameter].written; }

  /// The `Shifts` entry of an operand that is valid and not empty: its parameter's, or `stays`.
  /// Throws `Error` if it lies in a parameter only in part.
  [[nodiscard]] std::uint8_t find(const Array& operand) const;

  /// Tells of an operand, with what `find` gave. After the last comes `finish`.
  void use(std::uint8_t found, const ElementSet& elements, bool written);
  void finish();

  /// Throws `Error` unless the arguments are like the parameters, and apart as those are. Any
  /// number of threads may call it at once. `Item` is `Array` or `Argument`.
  template <class Item>
  [[nodiscard]] Shifts shifts_for(std::span<const Item> arguments) const;

 private:
  struct Range {
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;

    Range() = default;
    explicit Range(const ElementSet& set)
        : begin(set.lowest), end(begin + set.last + set.element) {}
    [[nodiscard]] bool meets(const Range& other, std::int64_t shift = 0) const {
      return begin + shift < other.end && other.begin < end + shift;
    }
  };

  struct Known {
    Parameter parameter;
    Range range = {};                   ///< Empty if it is.
    std::vector<ElementSet> gaps = {};  ///< All else in that range.
    bool written = false;
    ClearedDistances cleared = {};  ///< Shifts at which it meets no fixed operand.
  };

  /// An `ElementSet` in less room.
  struct Fixed {
    Range range;
    std::uintptr_t reach;  ///< The last end of its range and those before it.
    std::int64_t element;
    std::vector<ElementSet::Step> steps;
  };

  [[nodiscard]] bool meets_fixed(const Known& known, const Array& argument,
                                 std::int64_t shift) const;

  std::vector<Known> list_;
  std::array<std::vector<Fixed>, 2>
      fixed_;  ///< Those that are read and written, by their addresses.
};

}  // namespace restride::detail
