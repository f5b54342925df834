// Plans a case without arrays, for any machine.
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

/// The first launch on this GPU or, without one, on two CPU threads with AVX2.
inline std::string plan_text(const Case& work, const detail::GpuModel* gpu) {
  const auto element = static_cast<std::int64_t>(work.operands().dst.element_size);
  detail::Launch launch =
      plan_launches(problem_of(work), {{}, gpu != nullptr, 2, element, 1, gpu}).front();
  if (gpu == nullptr)
    launch.on_cpu = plan_blocking(launch.problem, 2, {}, 1, reference_cpu(detail::cpu::Isa::avx2));
  return to_string(launch);
}

}  // namespace restride::bench
