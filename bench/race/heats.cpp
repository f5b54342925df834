#include <Kokkos_Core.hpp>

#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include <restride/restride.hpp>

#include "race/race.hpp"

namespace restride::bench {
namespace {

using detail::DeviceExec;
using detail::HostExec;
using Kokkos::ALL;
using Left = Kokkos::LayoutLeft;
using Right = Kokkos::LayoutRight;

template <class Space>
using Bytes = Kokkos::View<char*, Space>;

template <class V>
Bytes<typename V::memory_space> bytes_of(const V& view) {
  return Bytes<typename V::memory_space>(reinterpret_cast<char*>(view.data()),
                                         view.span() * sizeof(*view.data()));
}

/// With a different number in each element.
template <class V, class... Extents>
V numbered(Extents... extents) {
  V view("numbered", extents...);
  const auto host = Kokkos::create_mirror_view(view);
  std::iota(host.data(), host.data() + host.span(), 1);
  Kokkos::deep_copy(bytes_of(view), bytes_of(host));
  return view;
}

template <class Exec, class Call>
Repeat repeated(const Exec& exec, const Call& call) {
  return [=](int count) {
    for (int k = 0; k < count; ++k) call();
    exec.fence();
  };
}

template <class Exec>
class Heats {
 public:
  Heats(int side, const Judge& judge) : n_(side), judge_(judge) {}

  void within_one_memory() const {
    using Memory = typename Exec::memory_space;
    using Cube = Kokkos::View<double***, Right, Memory>;
    using Face = Kokkos::View<double**, Right, Memory>;
    const auto cube = numbered<Cube>(n_, n_, n_);
    const auto grid = numbered<Cube>(n_ + 4, n_ + 4, n_ + 4);
    const Cube dense("dense", n_, n_, n_);
    const Face face("face", n_, n_);
    const std::pair inside(2, n_ + 2);
    race("dense", dense, cube);
    race("turned", Kokkos::View<double***, Left, Memory>("turned", n_, n_, n_), cube);
    race("to f32", Kokkos::View<float***, Right, Memory>("narrow", n_, n_, n_), cube);
    race("interior", dense, Kokkos::subview(grid, inside, inside, inside));
    race("dense face", face, Kokkos::subview(cube, 0, ALL, ALL));
    race("face of rows", face, Kokkos::subview(cube, ALL, 0, ALL));
    race("stepped face", face, Kokkos::subview(cube, ALL, ALL, 0));
    race("face to face", Kokkos::subview(grid, ALL, ALL, 0), Kokkos::subview(grid, ALL, ALL, n_));
    race("fill 0", dense, 0.0);
    race("fill 1", dense, 1.0);
#if KOKKOS_VERSION >= 40000  // Before that, Kokkos has no such call.
    race("fill a face", Kokkos::subview(grid, ALL, ALL, 1), 0.0);
#endif
    race("one element", Kokkos::subview(dense, 0, 0, 0), Kokkos::subview(cube, 0, 0, 0));
    race("bytes, misaligned", Kokkos::subview(bytes_of(dense), std::pair(1, n_ * n_ * n_ + 1)),
         Kokkos::subview(bytes_of(cube), std::pair(4, n_ * n_ * n_ + 4)));
    race("rank 5, turned", Kokkos::View<double*****, Left, Memory>("turned", 3, n_, 2, n_, 5),
         numbered<Kokkos::View<double*****, Right, Memory>>(3, n_, 2, n_, 5));
  }

  template <class Host>
  void across(const std::string& kind) const {
    const auto device = numbered<Kokkos::View<double*, typename Exec::memory_space>>(n_ * n_ * n_);
    const auto host = numbered<Kokkos::View<double*, Host>>(n_ * n_ * n_);
    race("upload, " + kind, device, host);
    race("download, " + kind, host, device);
  }

 private:
  template <class Dst, class Src>
  void race(const std::string& kind, const Dst& dst, const Src& src) const {
    const Exec exec;
    const auto run = [&](const char* how, const auto& rival, const auto& ours) {
      const auto after = [&](const auto& call) {
        restride::fill(dst, -1);
        call();
        Kokkos::fence();
        const auto all = bytes_of(dst);
        Bytes<Kokkos::HostSpace> copy("copy", all.size());
        Kokkos::deep_copy(copy, all);
        return copy;
      };
      const auto agree = [&] {
        const auto expected = after(rival);
        return std::memcmp(expected.data(), after(ours).data(), expected.size()) == 0;
      };
      judge_({std::string(Exec::name()) + " " + how + " " + kind + " " + std::to_string(n_),
              repeated(exec, rival), repeated(exec, ours), agree});
    };
    run(
        "queued", [&] { Kokkos::deep_copy(exec, dst, src); },
        [&] { restride::deep_copy(exec, dst, src); });
    run(
        "blocking", [&] { Kokkos::deep_copy(dst, src); }, [&] { restride::deep_copy(dst, src); });
  }

  int n_;
  const Judge& judge_;
};

}  // namespace

void deep_copy_heats(int side, const Judge& judge) {
  const Heats<DeviceExec> heats(side, judge);
  heats.within_one_memory();
  if constexpr (detail::has_device) {
    heats.across<Kokkos::HostSpace>("pageable");
    heats.across<detail::PinnedSpace>("pinned");
    Heats<HostExec>(side, judge).within_one_memory();
  }
}

void verb_heats(double bytes, const Judge& judge) {
  using enum Dtype;
  const DeviceExec exec;
  const Kokkos::View<char**, Right> memory("operands", 3,
                                           (static_cast<std::size_t>(bytes) / 256 + 1) * 256);
  for (const Dtype type : {u8, f16, f32, i64, f64, c128}) {
    const auto side =
        static_cast<std::int64_t>(std::sqrt(bytes / static_cast<double>(size_of(type))));
    const std::array extents{side, side};
    const std::array<std::int64_t, 2> strides{side, 1};
    const auto matrix = [&](int k) {
      return make_array(memory.data() + k * memory.extent(1), type, describe(memory).memory,
                        extents, strides);
    };
    fill(matrix(1), 3);
    fill(matrix(2), 5);
    for (const bool turned : {false, true}) {
      const Array c = matrix(0);
      const Array a = matrix(1);
      const Array b = turned ? transposed(matrix(2)) : matrix(2);
      const auto beside_add = [&](const char* verb, const auto& call) {
        judge({std::string(verb) + " " + std::string(to_string(type)) +
                   (turned ? " turned " : " dense ") + std::to_string(side),
               repeated(exec, [&] { add(exec, c, a, b); }), repeated(exec, call)});
      };
      beside_add("multiply", [&] { multiply(exec, c, a, b); });
      beside_add("minimum", [&] { minimum(exec, c, a, b); });
      beside_add("maximum", [&] { maximum(exec, c, a, b); });
    }
  }
}

void with_kokkos(int& argc, char** argv, const std::function<void()>& work) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  work();
}

}  // namespace restride::bench
