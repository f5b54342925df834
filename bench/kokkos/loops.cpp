#include <restride/compat.hpp>

#include "kokkos/dispatch.hpp"
#include "kokkos/rivals.hpp"

namespace restride::bench {
namespace {

template <class T>
constexpr bool can_add = !std::is_same_v<T, HalfBits> && !std::is_same_v<T, BhalfBits>;

template <class T>
struct CopyElement {
  T* dst;
  const T* src;

  KOKKOS_FUNCTION void operator()(std::int64_t to, std::int64_t from,
                                  std::int64_t /*unused*/) const {
    dst[to] = src[from];
  }
};

template <class T>
struct AddElement {
  T* c;
  const T* a;
  const T* b;

  KOKKOS_FUNCTION void operator()(std::int64_t to, std::int64_t first, std::int64_t second) const {
    c[to] = a[first] + b[second];
  }
};

/// Calls `body` with the functor that does the operation on one element.
template <class Body>
Task with_element(const Operands& operands, const Body& body) {
  if (!operands.addend) {
    return with_word(operands.dst.element_size, [&](auto word) {
      using T = decltype(word);
      return body(CopyElement<T>{static_cast<T*>(operands.dst.data),
                                 static_cast<const T*>(operands.src.data)});
    });
  }
  const auto add = [&](auto value) -> Task {
    using T = decltype(value);
    if constexpr (can_add<T>) {
      return body(AddElement<T>{static_cast<T*>(operands.dst.data),
                                static_cast<const T*>(operands.src.data),
                                static_cast<const T*>(operands.addend->data)});
    } else {
      return {};
    }
  };
  const Dtype dtype = operands.dst.dtype;
  if (dtype == Dtype::f16) return add(half_t{});
  if (dtype == Dtype::bf16) return add(bhalf_t{});
  if (dtype == Dtype::i32) return add(std::uint32_t{});
  if (dtype == Dtype::i64) return add(std::uint64_t{});
  if (dtype == Dtype::f32) return add(float{});
  if (dtype == Dtype::f64) return add(double{});
  if (dtype == Dtype::c64) return add(Kokkos::complex<float>{});
  return add(Kokkos::complex<double>{});
}

template <class Element>
struct FlatLoop {
  Element element;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { element(i, i, i); }
};

template <class Element>
struct NestLoop {
  Element element;
  Nest nest;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    std::int64_t dst = 0;
    std::int64_t src = 0;
    std::int64_t addend = 0;
    for (int k = 0; k < nest.rank; ++k) {
      const std::int64_t i = index % nest.extent[k];
      index /= nest.extent[k];
      dst += i * nest.dst[k];
      src += i * nest.src[k];
      addend += i * nest.addend[k];
    }
    element(dst, src, addend);
  }
};

template <class Space, class Element>
struct GridStrideLoop {
  static constexpr bool on_host = std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>;

  Element element;
  std::int64_t count;
  std::int64_t threads;

  KOKKOS_FUNCTION void operator()(
      const typename Kokkos::TeamPolicy<Space>::member_type& team) const {
    const std::int64_t step = team.league_size() * threads;
    for (std::int64_t i = team.league_rank() * threads + team.team_rank(); i < count; i += step) {
      if constexpr (on_host) {
        // A CPU's team is one thread, which does the work of all.
        for (std::int64_t j = i; j < i + threads && j < count; ++j) element(j, j, j);
      } else {
        element(i, i, i);
      }
    }
  }
};

template <class Policy, class Functor>
Task launcher(const char* label, const Policy& policy, const Functor& functor) {
  return [=, name = std::string(label)] { Kokkos::parallel_for(name, policy, functor); };
}

template <class Space, class Element>
Task range_task(const Space& exec, const Element& element, const Operands& operands) {
  const Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>> policy(
      exec, 0, element_count(operands.dst));
  if (is_flat(operands))
    return launcher("restride-bench::flat", policy, FlatLoop<Element>{element});
  return launcher("restride-bench::nest", policy, NestLoop<Element>{element, nest_of(operands)});
}

template <class Space, class Element>
Task team_task(const Space& exec, const Element& element, std::int64_t count, LaunchShape launch) {
  using Loop = GridStrideLoop<Space, Element>;
  const Kokkos::TeamPolicy<Space> policy(exec, launch.blocks, Loop::on_host ? 1 : launch.threads);
  return launcher("restride-bench::grid_stride", policy, Loop{element, count, launch.threads});
}

}  // namespace

bool loops_can_add(Dtype dtype) {
  if (dtype == Dtype::f16) return can_add<half_t>;
  return dtype == Dtype::bf16 ? can_add<bhalf_t> : has_native_type(dtype);
}

Task plain_loop(Place place, const Operands& operands) {
  return with_space(place, [&](const auto& exec) {
    return with_element(operands,
                        [&](const auto& element) { return range_task(exec, element, operands); });
  });
}

Task grid_stride_loop(Place place, const Operands& operands, LaunchShape launch) {
  return with_space(place, [&](const auto& exec) {
    return with_element(operands, [&](const auto& element) {
      return team_task(exec, element, element_count(operands.dst), launch);
    });
  });
}

}  // namespace restride::bench
