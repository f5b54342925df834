// Plans a case without arrays, for any machine.
#pragma once

#include <cstdint>
#include <string>

#include "core/simplify.hpp"
#include "dispatch/launch.hpp"
#include "input/case.hpp"
#include "ops/operations.hpp"

namespace restride::bench {

/// The first launch on this GPU or, without one, on two CPU threads.
inline std::string plan_text(const Case& work, const detail::GpuModel* gpu) {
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
  const detail::Request request{
      {}, gpu != nullptr, 2, static_cast<std::int64_t>(operands.dst.element_size), 1, gpu};
  return to_string(plan_launches(make_problem(call, operation_of(call)), request).front());
}

}  // namespace restride::bench
