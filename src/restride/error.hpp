#pragma once

#include <stdexcept>
#include <string>

namespace restride {

/// Bad input. Thrown before anything is written, with the offending values in the message.
class Error : public std::invalid_argument {
 public:
  enum class Kind {
    value,  ///< Shapes, addresses, memories, options and all else.
    type,   ///< Element types that the call does not take.
  };

  explicit Error(const std::string& message, Kind kind = Kind::value)
      : std::invalid_argument(message), kind_(kind) {}

  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace restride
