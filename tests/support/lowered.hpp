// A test's call as the library's inside sees it.
#pragma once

#include <cstdint>

#include "core/simplify.hpp"
#include "ops/operations.hpp"
#include "support/trial.hpp"

namespace restride::test {

inline detail::Call lowered(const Call& call) {
  if (call.addend) return {call.verb, 3, {call.dst, call.src, *call.addend}};
  return {detail::Verb::copy, 2, {call.dst, call.src}};
}

inline detail::Arguments arguments_of(const Call& call) {
  return arguments_of(lowered(call), operation_of(lowered(call)));
}

inline detail::Problem problem_of(const Call& call) {
  return make_problem(lowered(call), operation_of(lowered(call)));
}

/// Planning touches no element, so these arrays may have any size.
inline detail::Problem problem_of(const Case& spec) {
  const auto place = [](const Layout& layout) {
    return layout.at(reinterpret_cast<std::byte*>(std::intptr_t{1} << 40), Memory::device);
  };
  Call call{place(spec.dst), place(spec.src)};
  call.verb = spec.verb;
  if (spec.addend) call.addend = place(*spec.addend);
  return problem_of(call);
}

}  // namespace restride::test
