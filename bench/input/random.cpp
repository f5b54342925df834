#include "input/random.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace restride::bench {
namespace {

constexpr double case_bytes = 256e6;

/// Every axis starts at 2, and the rest of the size is dealt out in very uneven shares.
Extents random_shape(Random& random, int rank, double elements) {
  std::vector<double> shares(rank);
  for (double& share : shares) share = -std::log(random.uniform());
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  const double rest = elements / std::pow(2, rank);
  Extents shape(rank);
  for (int k = 0; k < rank; ++k) shape[k] = std::llround(2 * std::pow(rest, shares[k] / total));

  // The longest axis makes up for the rounding of the short ones.
  std::int64_t& longest = *std::max_element(shape.begin(), shape.end());
  longest = 1;
  const double others = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
  longest = std::max<std::int64_t>(std::llround(elements / others), 2);
  return shape;
}

Extents random_order(Random& random, int rank) {
  Extents order(rank);
  std::iota(order.begin(), order.end(), 0);
  for (int k = rank - 1; k > 0; --k) std::swap(order[k], order[random.below(k + 1)]);
  return order;
}

}  // namespace

std::int64_t Random::below(std::int64_t count) {
  return static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(count));
}

double Random::uniform() { return static_cast<double>((engine_() >> 11U) + 1) * 0x1p-53; }

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

std::vector<Case> random_copies(int count, std::uint64_t seed) {
  constexpr std::array dtypes{Dtype::u8, Dtype::f16, Dtype::f32, Dtype::f64, Dtype::c128};
  Random random(seed);
  std::vector<Case> cases;
  for (int i = 0; i < count; ++i) {
    const int rank = 2 + static_cast<int>(random.below(7));
    const Dtype dtype = dtypes[random.below(dtypes.size())];
    const Extents shape = random_shape(random, rank, case_bytes / size_of(dtype));
    const Layout src{dtype, random_order(random, rank), shape, Extents(rank)};
    Layout dst = src;
    while (dst.order == src.order) dst.order = random_order(random, rank);
    cases.push_back({fmt::format("random_{}_{:03}", seed, i), Operation::copy, shape, {dst, src}});
  }
  return cases;
}

}  // namespace restride::bench
