#include "take.hpp"

#include <restride/detail/adapt.hpp>
#include <restride/detail/lists.hpp>

#include "calls.hpp"
#include "core/text.hpp"
#include "stack.hpp"

namespace restride::python {

nb::object take(bool puts, nb::handle out, nb::handle source, nb::handle indices, std::int64_t axis,
                bool verifies) {
  using namespace detail;
  Call call{Verb::copy, 2, {}};
  Array list_array;
  Operand dst(call.arrays[dst_operand]);
  Operand src(call.arrays[src_operand]);
  Operand list(list_array);
  Operands reader(true);
  const bool is_new = out.is_none() && !puts;
  if ((!is_new && !reader.output(dst, puts ? "dst" : "out", out)) ||
      !reader.input(src, "src", source) || !reader.input(list, "indices", indices)) {
    return nb::none();
  }
  for (const Operand* input : {&src, &list}) {
    if (input->library == nullptr) fail_on_types(input->role, " must be an array");
  }

  Lists lists;
  IndexList& own = lists[puts ? dst_operand : src_operand];
  own = list_for(puts ? dst.array : src.array, axis, list.array);
  own.from_end = true;
  const Array outline = unfold(puts ? dst.array : src.array, own).rest;
  if (is_new) reader.allocate(dst, src, src.array.dtype, &outline);
  if (puts) src.array = stretch(src.array, shape_of(outline));
  require_convertible(dst, src);
  {
    const nb::gil_scoped_release unlocked;
    const runtime::Job job{
        .work = [&](const Executor& exec) { submit(exec, call, lists, {}, verifies); },
        .listed = memories_of(call, lists)};
    with_enough_stack([&] { runtime::run(job, reader.stream()); });
  }
  reader.release();
  if (!is_new) dst.raise_version();
  return dst.object;
}

}  // namespace restride::python
