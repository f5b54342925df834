#pragma once

#include <gmock/gmock.h>

#include <string>

#include "errors.hpp"

namespace restride::bench {

/// Matches a function that throws `UsageError` with this in its message.
inline auto IsRefusedWith(const std::string& part) {
  return testing::ThrowsMessage<UsageError>(testing::HasSubstr(part));
}

}  // namespace restride::bench
