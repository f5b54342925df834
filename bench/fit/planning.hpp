// Plans a case without arrays, for any GPU.
#pragma once

#include <cstdint>
#include <string>

#include "core/simplify.hpp"
#include "dispatch/launch.hpp"
#include "input/case.hpp"
#include "ops/operations.hpp"

namespace restride::bench {

inline detail::Problem problem_of(const Case& work) {
  Operands operands = work.operands();
  // Planning looks at addresses and never through them.
  const auto place = [](Array& array, const Layout& layout) {
    array.data = reinterpret_cast<void*>((std::intptr_t{1} << 40) + layout.first_byte());
    return array;
  };
  detail::Call call{detail::Verb::copy,
                    2,
                    {place(operands.dst, work.layouts[0]), place(operands.src, work.layouts[1])}};
  if (operands.addend) {
    call = {detail::Verb::add,
            3,
            {operands.dst, operands.src, place(*operands.addend, work.layouts[2])}};
  }
  return make_problem(call, operation_of(call));
}

inline detail::Launch first_launch(const Case& work, const detail::GpuModel& gpu) {
  const auto element = static_cast<std::int64_t>(work.operands().dst.element_size);
  return plan_launches(problem_of(work), {{}, true, 2, element, 1, &gpu}).front();
}

inline std::string plan_text(const Case& work, const detail::GpuModel& gpu) {
  return to_string(first_launch(work, gpu));
}

}  // namespace restride::bench
