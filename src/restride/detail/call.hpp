// The boundary between the header templates and the compiled library.
#pragma once

#include <optional>

#include <restride/array.hpp>
#include <restride/axes.hpp>
#include <restride/detail/executor.hpp>
#include <restride/options.hpp>

namespace restride::detail {

/// A copy has one input and an add has two. A permute is a copy with axes.
struct Call {
  Array dst;
  Array src;
  std::optional<Array> addend = {};
  std::optional<Axes> axes = {};
};

void run(const Executor& exec, const Call& call, const Options& options);

/// Fences, runs on the default instance of the space that suits the operands, and fences again.
void run_blocking(const Call& call, const Options& options);

}  // namespace restride::detail
