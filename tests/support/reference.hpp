// What an operation gives for one element, by the rules of docs/api.md. It shares nothing with the
// library.
#pragma once

#include <cstddef>
#include <span>

#include <restride/detail/call.hpp>

#include "support/layout.hpp"

namespace restride::test {

/// The verb of two inputs' values, or the one value, as an element of `dst`.
class Reference {
 public:
  Reference(detail::Verb verb, Dtype dst, std::span<const Layout* const> inputs);

  void compute(std::byte* dst, std::span<const std::byte* const> elements) const;

 private:
  detail::Verb verb_;
  Dtype dst_;
  std::span<const Layout* const> inputs_;
  Dtype work_;
};

}  // namespace restride::test
