#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>

#include <restride/error.hpp>

namespace restride::test {

/// Whether `action` throws an `Error` whose message has all the words or numbers, in this order.
template <class Action>
testing::AssertionResult throws_naming(std::initializer_list<std::string> values,
                                       const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    std::size_t from = 0;
    for (const std::string& value : values) {
      from = message.find(value, from);
      if (from == std::string::npos) {
        return testing::AssertionFailure() << "'" << value << "' is missing from: " << message;
      }
      from += value.size();
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace restride::test
