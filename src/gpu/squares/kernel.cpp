#include "gpu/common/team.hpp"
#include "gpu/planner/kernels.hpp"
#include "ops/visit.hpp"

namespace restride::detail {
namespace {

template <int WordBytes>
struct SquaresKernel {
  static constexpr bool uses_scratch = true;
  static constexpr int resident_threads = WordBytes == 2 ? 768 : WordBytes == 4 ? 1024 : 2048;
  static constexpr int width = pack_bytes / WordBytes;

  std::byte* dst;
  const std::byte* src;
  Squares plan;

  /// An odd number of packs between rows keeps both phases free of bank conflicts.
  [[nodiscard]] RESTRIDE_FUNCTION int in_scratch(int i, int j, int row) const {
    return (i * ((plan.j.count.value() * width) | 1) + row * plan.j.count.value() + j) * pack_bytes;
  }

  static RESTRIDE_FUNCTION Pack column(const Pack (&rows)[width], int index) {
    Pack pack;
    if constexpr (WordBytes == 2) {
      RESTRIDE_UNROLL
      for (int k = 0; k < Pack::size; ++k) {
        pack.at[k] =
            pair_halves(rows[2 * k].at[index / 2], rows[2 * k + 1].at[index / 2], index % 2 == 1);
      }
    } else {
      RESTRIDE_UNROLL
      for (int k = 0; k < width; ++k) set(pack, k, get<Word<WordBytes>>(rows[k], index));
    }
    return pack;
  }

  template <class Team>
  RESTRIDE_FUNCTION void operator()(const Team& team, int group) const {
    const int first_j = plan.j.tiles.take(group) * plan.j.count.value();
    const int first_i = plan.i.tiles.take(group) * plan.i.count.value();
    const auto outer = plan.outer.decode(group);
    const auto exists = [&](int i, int j) {
      return first_i + i < plan.i.extent && first_j + j < plan.j.extent;
    };

    team.each([&](int j) {
      const int i = plan.i.count.take(j);
      if (!exists(i, j)) return;
      std::int64_t at = outer.of[src_operand] + plan.j.packs.decode(first_j + j).of[0] +
                        std::int64_t{first_i + i} * plan.src_step;
      Pack rows[width];
      RESTRIDE_UNROLL
      for (int k = 0; k < width; ++k, at += plan.j.word_stride) rows[k] = load<Pack>(src + at);
      RESTRIDE_UNROLL
      for (int k = 0; k < width; ++k) store(team.scratch + in_scratch(i, j, k), column(rows, k));
    });
    team.barrier();
    team.each([&](int i) {
      const int j = plan.j.count.take(i);
      if (!exists(i, j)) return;
      std::int64_t at = outer.of[dst_operand] + plan.i.packs.decode(first_i + i).of[0] +
                        std::int64_t{first_j + j} * pack_bytes;
      RESTRIDE_UNROLL
      for (int k = 0; k < width; ++k, at += plan.i.word_stride) {
        store(dst + at, load<Pack>(team.scratch + in_scratch(i, j, k)));
      }
    });
  }
};

}  // namespace

void launch(const Work& work, const Squares& plan) {
  with_constant<2, 4, 8>(work.problem.dst_word, [&](auto bytes) {
    launch_teams(work.exec, "restride::tiled", work.grid,
                 SquaresKernel<decltype(bytes)::value>{
                     work.pointers[dst_operand] + plan.origin[dst_operand],
                     work.pointers[src_operand] + plan.origin[src_operand], plan});
  });
}

}  // namespace restride::detail
