#pragma once

#include <stdexcept>

namespace restride {

/// Bad input. Thrown before anything is written, with the offending values in the message.
class Error : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace restride
