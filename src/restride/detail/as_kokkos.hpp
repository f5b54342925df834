// A copy or fill that does as `Kokkos::deep_copy` does where `copy` would refuse: with unallocated
// operands, unequal extents and overlap. Calling Kokkos for these would compile its kernels.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include <restride/describe.hpp>
#include <restride/detail/checked_call.hpp>
#include <restride/error.hpp>

namespace restride::detail {

/// Submits nothing, but blocks if the call would have.
template <class Space>
void skip(const Space& exec) {
  if constexpr (!ExecutionSpace<Space>) {
    const Array empty{nullptr, Dtype::u8, 1, Memory::host, false, 1};
    submit_on(exec, {Verb::copy, 2, {empty, empty}}, {});
  }
}

/// Takes a destination that overlaps itself, in slices that don't.
template <class Space>
void submit_in_slices(const Space& exec, const Call& call) {
  try {
    submit_on(exec, call, {});
  } catch (const Error&) {
    const Array dst = call.dst();
    // Along a stride of 0 the last write stands. Otherwise the shortest axis makes fewest slices.
    const auto slices = [&](int k) { return dst.strides[k] == 0 ? 1 : dst.extents[k]; };
    int axis = -1;
    for (int k = 0; k < dst.rank; ++k) {
      if (dst.extents[k] > 1 && (axis < 0 || slices(k) < slices(axis))) axis = k;
    }
    if (axis < 0) throw;
    for (auto index = dst.extents[axis] - slices(axis); index < dst.extents[axis]; ++index) {
      Call slice = call;
      for (int k = 0; k < call.count; ++k) {
        Array& array = slice.arrays[k];
        array.extents[axis] = 1;
        array.data = static_cast<std::byte*>(array.data) +
                     index * array.strides[axis] * static_cast<std::int64_t>(array.element_size);
      }
      submit_in_slices(exec, slice);
    }
  }
}

/// Reads all of the source before it writes.
template <class MemorySpace, class Space>
void copy_through_temporary(const Space& exec, const Array& dst, const Array& src) {
  Array temporary = src;
  std::int64_t count = 1;
  for (int k = src.rank - 1; k >= 0; --k) {
    temporary.strides[k] = count;
    count *= src.extents[k];
  }
  const auto release = [&](void* data) {
    if constexpr (ExecutionSpace<Space>) exec.fence();
    Kokkos::kokkos_free<MemorySpace>(data);
  };
  const std::unique_ptr<void, decltype(release)> memory(
      Kokkos::kokkos_malloc<MemorySpace>("restride::deep_copy",
                                         static_cast<std::size_t>(count) * src.element_size),
      release);
  temporary.data = memory.get();
  temporary.memory = memory_of<MemorySpace>();
  temporary.read_only = false;
  submit_on(exec, {Verb::copy, 2, {temporary, src}}, {});
  submit_in_slices(exec, {Verb::copy, 2, {dst, temporary}});
}

/// The addresses that a View spans.
struct Span {
  std::uintptr_t begin;
  std::uintptr_t end;

  template <class V>
  explicit Span(const V& view)
      : begin(reinterpret_cast<std::uintptr_t>(view.data())),
        end(begin + view.span() * sizeof(ValueOf<V>)) {}

  bool operator==(const Span&) const = default;
};

/// As "label(2,3)".
inline std::string with_extents(std::string label, const Array& array) {
  label += '(';
  for (int k = 0; k < array.rank; ++k) {
    if (k > 0) label += ',';
    label += std::to_string(array.extents[k]);
  }
  return label += ')';
}

/// Shows the call to Kokkos Tools as a deep copy, for as long as it lives.
class DeepCopyEvent {
 public:
  template <class Dst, class Src>
  DeepCopyEvent(const Dst& dst, const Src& src) : shown_(Kokkos::Tools::profileLibraryLoaded()) {
    if (!shown_) return;
    const auto begin = [&](const char* space, const std::string& label, const void* data) {
      using Kokkos::Tools::make_space_handle;
      Kokkos::Tools::beginDeepCopy(make_space_handle(Dst::memory_space::name()), dst.label(),
                                   dst.data(), make_space_handle(space), label, data,
                                   dst.span() * sizeof(ValueOf<Dst>));
    };
    if constexpr (ViewLike<Src>) {
      begin(Src::memory_space::name(), src.label(), src.data());
    } else {
      begin(Kokkos::HostSpace::name(), "Scalar", std::addressof(src));
    }
  }
  DeepCopyEvent(const DeepCopyEvent&) = delete;
  DeepCopyEvent& operator=(const DeepCopyEvent&) = delete;
  ~DeepCopyEvent() {
    if (shown_) Kokkos::Tools::endDeepCopy();
  }

 private:
  bool shown_;
};

/// The cases come in Kokkos's order, and the errors have its type.
template <class Space, class Dst, class Src>
void copy_edge_case(const Space& exec, const Dst& dst, const Src& src, const Call& call) {
  const Array& to = call.dst();
  const Array& from = call.arrays[src_operand];
  const auto refuse = [&](const char* why) {
    throw std::runtime_error(why + with_extents(dst.label(), to) + " " +
                             with_extents(src.label(), from));
  };

  const Span written(dst);
  const Span read(src);
  const bool allocated = to.data != nullptr && from.data != nullptr;
  const bool contiguous = dst.span_is_contiguous() && src.span_is_contiguous();
  const bool same = written == read && (contiguous || ExecutionSpace<Space>);
  if (allocated && same && !ExecutionSpace<Space>) return skip(exec);
  if (to.rank != from.rank || to.extents != from.extents) {
    refuse("restride::deep_copy extents of views don't match: ");
  }
  if (!allocated || same) return skip(exec);
  if (written.begin >= read.end || read.begin >= written.end) return submit_in_slices(exec, call);
  if (contiguous) refuse("restride::deep_copy of overlapping views: ");
  try {
    submit_on(exec, call, {});
  } catch (const Error&) {
    if (!Kokkos::is_initialized()) throw;
    constexpr bool host = on_host(memory_of<typename Src::memory_space>());
    using MemorySpace = std::conditional_t<host, Kokkos::HostSpace, DeviceExec::memory_space>;
    copy_through_temporary<MemorySpace>(exec, to, from);
  }
}

template <class Space, class Dst, class Src>
void copy_as_kokkos(const Space& exec, const Dst& dst, const Src& src) {
  const DeepCopyEvent event(dst, src);
  Call call = copy_call<Space>(dst, src);
  call.waits_as_kokkos = true;
  // Kokkos skips a copy within one span, even where `copy` could do it.
  if (call.dst().data == call.arrays[src_operand].data) return copy_edge_case(exec, dst, src, call);
  try {
    submit_on(exec, call, {});
  } catch (const Error&) {
    copy_edge_case(exec, dst, src, call);
  }
}

template <class Space, class Dst>
void fill_as_kokkos(const Space& exec, const Dst& dst, const ValueOf<Dst>& value) {
  check_destination<Dst>();
  const DeepCopyEvent event(dst, value);
  if (dst.data() != nullptr) {
    submit_in_slices(exec, {Verb::fill, 1, {describe(dst), describe_value(value)}});
  } else if constexpr (ExecutionSpace<Space>) {
    exec.fence();
  } else {
    skip(exec);
  }
}

}  // namespace restride::detail
