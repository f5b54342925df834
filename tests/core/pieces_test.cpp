// Calls too large for one launch are cut into pieces. A small limit shows that without gigabytes.
#include "core/pieces.hpp"

#include <gtest/gtest.h>

#include "support/cases.hpp"
#include "support/lowered.hpp"

namespace restride::test {
namespace {

/// One operand of a piece, as an array of words.
Array words_of(const detail::Problem& piece, const detail::Pointers& pointers, int operand) {
  const int word = piece.word(operand);
  const Dtype dtype = piece.operation.types[operand];
  Array array{pointers[operand], dtype, static_cast<std::size_t>(word)};
  array.rank = piece.rank;
  for (int k = 0; k < piece.rank; ++k) {
    array.extents[k] = piece.axes[k].extent;
    array.strides[k] = piece.axes[k].stride[operand] / word;
  }
  return array;
}

TEST(Pieces, StayWithinTheLimitAndCoverTheCallOnce) {
  Random random(121);
  for (int i = 0; i < cases(200); ++i) {
    Case spec = random_case(random, small_count(random));
    if (spec.addend) {
      // In place, a word that two pieces cover is added to twice.
      spec.src = spec.dst;
      spec.src_with_dst = true;
    }
    Trial trial(spec, Memory::host);
    const detail::Problem whole = problem_of(trial.call());
    const std::int64_t limit = whole.words() / random.between(1, 20) + 1;
    detail::for_each_piece(whole, limit, [&](const detail::Problem& piece) {
      const detail::Pointers at = pointers_of(piece, arguments_of(trial.call()).data);
      EXPECT_LE(piece.words(), limit);
      Call call{words_of(piece, at, detail::dst_operand), words_of(piece, at, detail::src_operand)};
      if (spec.addend) {
        call.addend = words_of(piece, at, detail::addend_operand);
      }
      run_blocking(call);
    });
    ASSERT_TRUE(trial.holds_result()) << "pieces of " << limit << " words";
  }
}

}  // namespace
}  // namespace restride::test
