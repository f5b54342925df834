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

enum class Kind { dense, stepped, cropped, channels, flipped, broadcast, windows };

Kind random_kind(Random& random, bool input, int rank) {
  using enum Kind;
  constexpr std::array kinds{dense, dense, stepped, flipped, cropped, channels, broadcast, windows};
  constexpr int of_a_vector = 5;
  constexpr int of_a_destination = 6;
  return kinds[random.below(rank == 1 ? of_a_vector
                            : input   ? std::ssize(kinds)
                                      : of_a_destination)];
}

/// A view of a dense parent, which has this order.
Layout random_operand(Random& random, Kind kind, Dtype dtype, const Extents& shape,
                      const Extents& order) {
  const std::int64_t rank = std::ssize(shape);
  const std::int64_t axis = random.below(rank);
  const std::int64_t shortest = std::min_element(shape.begin(), shape.end()) - shape.begin();
  const std::int64_t other =
      (shortest + 1 + random.below(std::max<std::int64_t>(rank - 1, 1))) % rank;
  Layout parent{dtype, order, shape, Extents(rank)};
  const auto widen = [&](std::int64_t along, std::int64_t most) {
    const std::int64_t more = 1 + random.below(most);
    parent.alloc[along] += more;
    parent.start[along] += random.below(more + 1);
  };
  // The step along the fastest axis is the one that wastes sectors, so it is the most common.
  const std::int64_t along = random.below(2) == 0 ? order[0] : axis;
  const std::int64_t step = kind == Kind::stepped ? 2 + random.below(3) : 1;
  parent.alloc[along] *= step;
  if (kind == Kind::cropped) {
    widen(order[0], 4);
    widen(axis, 4);
  } else if (kind == Kind::channels) {
    if (random.below(2) == 0) {
      std::erase(parent.order, shortest);
      parent.order.insert(parent.order.begin(), shortest);
    }
    widen(parent.order[0], 2 * shape[parent.order[0]]);
  } else if (kind == Kind::broadcast) {
    parent.alloc[axis] = 1;
  } else if (kind == Kind::windows) {
    parent.alloc[shortest] = 1;
    parent.alloc[other] += shape[shortest] - 1;
  }

  Extents strides = parent.strides();
  strides[along] *= kind == Kind::flipped ? -1 : step;
  if (kind == Kind::broadcast) strides[axis] = 0;
  if (kind == Kind::windows) strides[shortest] = strides[other];
  Layout view = strided_layout(dtype, shape, strides);
  view.offset = parent.first_byte() / static_cast<std::int64_t>(size_of(dtype));
  return view;
}

Case random_strided_case(Random& random, Operation operation) {
  constexpr std::array copied{Dtype::u8, Dtype::f16, Dtype::f32, Dtype::f64, Dtype::c128};
  constexpr std::array added{Dtype::f16, Dtype::bf16, Dtype::f32, Dtype::f64, Dtype::c64};
  const bool adds = operation == Operation::add;
  const int rank = 1 + static_cast<int>(random.below(6));
  const Dtype dtype = (adds ? added : copied)[random.below(copied.size())];
  const double bytes = case_bytes / std::pow(1024, random.uniform());
  Case made{{}, operation, random_shape(random, rank, bytes / size_of(dtype)), {}};

  const std::size_t count = adds ? 3 : 2;
  std::vector<Kind> kinds(count, Kind::dense);
  const bool three_layouts = adds && rank > 2 && random.below(4) == 0;
  while (!three_layouts && kinds == std::vector(count, Kind::dense)) {
    for (std::size_t k = 0; k < count; ++k) kinds[k] = random_kind(random, k > 0, rank);
  }
  std::vector<Extents> orders;
  while (orders.size() < count) {
    const bool alike = !three_layouts && !orders.empty() && random.below(2) == 0;
    const Extents order = alike ? orders[0] : random_order(random, rank);
    const auto same_fastest = [&](const Extents& earlier) { return earlier[0] == order[0]; };
    if (three_layouts && std::any_of(orders.begin(), orders.end(), same_fastest)) continue;
    made.layouts.push_back(random_operand(random, kinds[orders.size()], dtype, made.shape, order));
    orders.push_back(order);
  }
  return made;
}

}  // namespace

Extents random_order(Random& random, int rank) {
  Extents order(rank);
  std::iota(order.begin(), order.end(), 0);
  for (int k = rank - 1; k > 0; --k) std::swap(order[k], order[random.below(k + 1)]);
  return order;
}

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

std::vector<Case> random_strided(Operation operation, int count, std::uint64_t seed) {
  Random random(seed);
  std::vector<Case> cases;
  for (int i = 0; i < count; ++i) {
    cases.push_back(random_strided_case(random, operation));
    cases.back().name = fmt::format("strided_{}_{:03}", seed, i);
  }
  return cases;
}

}  // namespace restride::bench
