#include "kokkos/box_loops.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "kokkos/dispatch.hpp"

namespace restride::bench {
namespace {

template <class T>
struct Slab {
  T* dst;
  const T* src;
  int extent[3];
  std::int64_t dst_stride[3];
  std::int64_t src_stride[3];

  KOKKOS_FUNCTION void copy_row(int y, int z, int first, int end) const {
    T* to = dst + y * dst_stride[1] + z * dst_stride[2];
    const T* from = src + y * src_stride[1] + z * src_stride[2];
    if (dst_stride[0] == 1 && src_stride[0] == 1) {
      for (int x = first; x < end; ++x) to[x] = from[x];
    } else {
      for (int x = first; x < end; ++x) to[x * dst_stride[0]] = from[x * src_stride[0]];
    }
  }
};

template <class T>
Slab<T> slab_of(const Box& box, std::int64_t field, std::byte* base) {
  const Nest& nest = box.nest;
  Slab<T> slab{reinterpret_cast<T*>(base + box.dst) + field * nest.dst[3],
               reinterpret_cast<T*>(base + box.src) + field * nest.src[3],
               {},
               {},
               {}};
  for (int k = 0; k < 3; ++k) {
    slab.extent[k] = static_cast<int>(std::max<std::int64_t>(nest.extent[k], 1));
    slab.dst_stride[k] = nest.dst[k];
    slab.src_stride[k] = nest.src[k];
  }
  return slab;
}

template <class T, class Space>
struct TeamCopy {
  Kokkos::View<const Slab<T>*, typename Space::memory_space> slabs;

  KOKKOS_FUNCTION void operator()(
      const typename Kokkos::TeamPolicy<Space>::member_type& team) const {
    const Slab<T> slab = slabs(team.league_rank());
    const int width = slab.extent[0];
    const int height = slab.extent[1];
    // A CPU's thread takes whole rows, and a GPU's single elements.
    const int run = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace> ? width : 1;
    const int runs = width / run;
    for (int at = team.team_rank(); at < runs * height * slab.extent[2]; at += team.team_size()) {
      const int row = at / runs;
      slab.copy_row(row % height, row / height, at % runs, at % runs + run);
    }
  }
};

}  // namespace

Task team_a_box(Place place, const Boxes& boxes, std::byte* base) {
  return with_word(size_of(boxes.dst_type), [&]<class T>(T /*word*/) -> Task {
    std::vector<Slab<T>> list;
    for (const Box& box : boxes.list) {
      for (std::int64_t field = 0; field < std::max<std::int64_t>(box.nest.extent[3], 1); ++field) {
        list.push_back(slab_of<T>(box, field, base));
      }
    }
    return with_space(place, [&]<class Space>(const Space& exec) -> Task {
      const Kokkos::View<Slab<T>*, typename Space::memory_space> slabs("slabs", list.size());
      Kokkos::deep_copy(slabs, Kokkos::View<Slab<T>*, Kokkos::HostSpace>(list.data(), list.size()));
      const Kokkos::TeamPolicy<Space> policy(exec, static_cast<int>(list.size()), Kokkos::AUTO);
      return
          [=] { Kokkos::parallel_for("restride-bench::teams", policy, TeamCopy<T, Space>{slabs}); };
    });
  });
}

Task rows_in_order(const Boxes& boxes, std::byte* base) {
  return with_word(size_of(boxes.dst_type), [&]<class T>(T /*word*/) -> Task {
    // A block's 26 boxes come in nine runs along x. The middle one lacks the block's own cells.
    std::vector<std::vector<Slab<T>>> runs;
    for (std::size_t block = 0; block < boxes.list.size(); block += 26) {
      for (std::int64_t field = 0; field < boxes.list[block].nest.extent[3]; ++field) {
        for (std::size_t k = 0; k < 26; ++k) {
          if ((k < 13 ? k : k + 1) % 3 == 0) runs.emplace_back();
          runs.back().push_back(slab_of<T>(boxes.list[block + k], field, base));
        }
      }
    }
    return [runs = std::move(runs)] {
      using Policy = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>;
      Kokkos::parallel_for("restride-bench::loop", Policy(0, runs.size()), [&](std::size_t k) {
        for (int z = 0; z < runs[k][0].extent[2]; ++z) {
          for (int y = 0; y < runs[k][0].extent[1]; ++y) {
            for (const Slab<T>& slab : runs[k]) slab.copy_row(y, z, 0, slab.extent[0]);
          }
        }
      });
    };
  });
}

}  // namespace restride::bench
