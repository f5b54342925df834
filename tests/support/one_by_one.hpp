// A host execution space that needs no Kokkos, for tests below the public interface.
#pragma once

#include <cstdint>
#include <functional>

#include <restride/detail/executor.hpp>

#include "gpu/common/model.hpp"

namespace restride::test {

/// Runs a launch's blocks one after another, last first, and calls `after` between them.
struct OneByOne {
  using execution_space = OneByOne;
  std::function<void(std::int64_t)> after;
};

}  // namespace restride::test

template <>
inline const restride::detail::SpaceTable&
restride::detail::space_table<restride::test::OneByOne>() {
  static const SpaceTable table = [] {
    SpaceTable result{};
    result.gpu = [](const void* /*space*/) -> const GpuModel& { return reference_gpu(); };
    result.concurrency = [](const void* /*space*/) { return 1; };
    result.for_blocks = [](const void* space, const char* /*label*/, std::int64_t count,
                           BlockFunction function, const void* context) {
      const auto& after = static_cast<const test::OneByOne*>(space)->after;
      while (count-- > 0) {
        function(context, count);
        if (after) after(count);
      }
    };
    return result;
  }();
  return table;
}
